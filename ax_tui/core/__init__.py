"""What every package shares: records, settings, paths, text, redaction and git."""
