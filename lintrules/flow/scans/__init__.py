"""Scans: searches of files for a pattern, the paths they cover, and a second count of what they miss."""
