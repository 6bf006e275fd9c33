"""Checks that can pass having examined nothing."""
