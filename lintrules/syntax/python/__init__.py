"""Python text to an `ast` tree. Only `converter` loads libcst, for text that the running interpreter rejects."""
