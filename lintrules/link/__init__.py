"""Joins steps, jobs, targets and scripts into entry points."""
