"""What every reader needs: finding transcripts, reading lines, and bounding what is kept."""
