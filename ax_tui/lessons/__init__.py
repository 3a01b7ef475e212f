"""What went wrong, and what to learn from it: friction, retros and lessons."""
