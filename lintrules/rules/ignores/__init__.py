"""Suppressions that have not earned their silence."""
