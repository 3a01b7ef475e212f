"""An invented project with a history, on which to try ax."""
