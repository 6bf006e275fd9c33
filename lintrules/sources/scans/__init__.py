"""Searches of source text, and what they miss when the files are counted again."""
