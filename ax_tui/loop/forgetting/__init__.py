"""Removing a session or a repository from everything that ax keeps."""
