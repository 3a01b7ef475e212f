"""What a user does to a proposal. The CLI and the TUI both call these."""
