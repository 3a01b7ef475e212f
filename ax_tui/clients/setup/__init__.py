"""What ax knows about each client's own set-up."""
