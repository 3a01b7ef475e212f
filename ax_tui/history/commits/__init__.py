"""Commits: reading them from git, and linking each to the session that made it."""
