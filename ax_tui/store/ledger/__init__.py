"""What was learned and decided: the models of `ledger.db`, and named operations on each table."""
