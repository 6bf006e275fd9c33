"""Destruction on somebody's word."""
