"""One kind of friction a file. Each has `NAME`, `detect` and, if it can teach, `draft`."""
