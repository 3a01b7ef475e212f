"""Signed entries that never change, and packs of them to share."""
