"""Incremental loading of transcripts into the graph."""
