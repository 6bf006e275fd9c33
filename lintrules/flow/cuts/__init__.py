"""Finds where code cuts its own input short, and what it then says about the whole."""
