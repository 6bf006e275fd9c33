"""Follows a hazard to the end of the run, and decides whether it shows."""
