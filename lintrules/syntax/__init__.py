"""Text to tree, for each language. Knows no rule."""
