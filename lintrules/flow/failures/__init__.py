"""Failures that the code is in a position to see: a process's status, an exception, a timeout."""
