"""Records as Rich text and as JSON, for every front end. Nothing here is ever parsed as markup."""
