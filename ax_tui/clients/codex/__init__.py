"""Codex, from 0.39 on."""
