"""Shell lines: parsing them, and what each command is for."""
