"""Records as lines of Rich text, for both front ends. Nothing here is ever parsed as markup."""
