"""Drives the real `claude` and `codex` against a scripted model, with no account or network."""
