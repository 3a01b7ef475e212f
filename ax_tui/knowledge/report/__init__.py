"""A period told whole: its work, cost and friction, and what each fix did in it."""
