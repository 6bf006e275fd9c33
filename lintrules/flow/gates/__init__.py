"""Recognises gates, what they examine, and whether that is there to be examined."""
