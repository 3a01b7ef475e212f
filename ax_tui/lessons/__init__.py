"""Gather friction across sessions into lessons with permanent ids."""
