"""Writes that destroy something, what guards them, and what only vouches for them."""
