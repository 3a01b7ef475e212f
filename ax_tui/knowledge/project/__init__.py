"""What an agent at work needs to know about this checkout, and an audit of its set-up."""
