"""Turn lessons into proposals: their backtests, their ranking and the files they would write."""
