"""What a session did: its commits, edits, commands, skills and diagnostics."""
