"""Rules in prose: splitting a guidance file into them, and reading a check from one."""
