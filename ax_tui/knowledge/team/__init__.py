"""Knowledge that people state, and that a repository keeps: reviews, incidents and records."""
