"""The MCP server: thin calls into the code that the commands use."""
