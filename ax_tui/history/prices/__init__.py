"""What each reply cost at API prices."""
