"""What a user does. Every front end calls these."""
