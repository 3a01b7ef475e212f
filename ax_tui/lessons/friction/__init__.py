"""The costly moments of a session: what happened, and never what to do about it."""
