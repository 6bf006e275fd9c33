"""A pattern of the user's, in its own dialect, and what a search with it finds."""
