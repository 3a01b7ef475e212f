"""One session as it is analysed: its timeline, and why each call failed."""
