"""The hot path that the agents call. All that it imports needs only the standard library."""
