"""The two SQLite files: `graph.db` for what happened, `ledger.db` for what was decided."""
