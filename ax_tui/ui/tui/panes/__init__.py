"""One pane a file. Each is a list beside a preview."""
