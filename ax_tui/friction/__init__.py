"""Find the costly moments in a session, and say what would prevent them."""
