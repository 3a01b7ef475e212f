"""What happened: sessions, their repositories, activity and commits, and queries on them."""
