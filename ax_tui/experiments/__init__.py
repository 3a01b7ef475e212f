"""Accepted proposals under observation."""
