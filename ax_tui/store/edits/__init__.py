"""File edits that are previewed, journalled and reversible."""
