"""Questions about what happened, answered as plain frozen records."""
