"""The front ends. They draw and parse, and hold no logic."""
