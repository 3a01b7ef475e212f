"""The hot path that the agents call. It imports only `rules` and the standard library."""
