"""A count without its denominator."""
