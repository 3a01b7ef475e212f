"""How a lesson is worked into the files that the user already has."""
