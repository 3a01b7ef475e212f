"""Which repository each session belongs to."""
