"""Readers that turn the bytes of each client's transcripts into events."""
