"""A check that cannot fail."""
