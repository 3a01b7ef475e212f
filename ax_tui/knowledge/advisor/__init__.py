"""Cited answers from what ax knows, which improve from feedback."""
