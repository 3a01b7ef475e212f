"""What each session tried, what worked, what failed, and what to do next."""
