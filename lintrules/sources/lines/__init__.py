"""Counts of lines, and the idioms that get them wrong."""
