"""The operations on `graph.db`, which holds what happened: a module for each table, or each use."""
