"""A lesson as data: its schema, its builders and its matcher."""
