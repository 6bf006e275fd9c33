"""Traces shell, jq and Python into the graph."""
