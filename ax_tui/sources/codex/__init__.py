"""Codex rollouts, from 0.39 on."""
