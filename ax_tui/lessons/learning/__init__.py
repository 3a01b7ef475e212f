"""Lessons with permanent ids: the rules writer, the verifier's thresholds, and merging."""
