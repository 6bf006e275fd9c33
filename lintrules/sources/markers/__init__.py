"""Cuts of a text at a marker, and the places where one goes wrong."""
