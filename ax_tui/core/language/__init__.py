"""People's words: comparing wordings, and telling an order from other talk."""
