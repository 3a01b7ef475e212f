"""Checks, shell parsing and the clock: the standard library alone, and cheap to import."""
