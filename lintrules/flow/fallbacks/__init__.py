"""Supposes that a measurement failed, finds the zero that stands in for it, and says what that zero decides."""
