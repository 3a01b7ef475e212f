"""Documents that the repository has left behind. A false alarm is worse than a miss."""
