"""What every layer shares: events, redaction, paths, settings and errors."""
