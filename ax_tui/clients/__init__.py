"""The coding agents: a folder for each, and what their transcripts, set-ups and back ends share."""
