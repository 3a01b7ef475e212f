"""What ax can tell a person or an agent: the team's records, drift, project checks and the advisor."""
