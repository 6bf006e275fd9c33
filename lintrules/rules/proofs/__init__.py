"""Documentation that only looks verified."""
