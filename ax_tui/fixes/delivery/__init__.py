"""What sessions are given: the files that hooks read, and the text at a start."""
