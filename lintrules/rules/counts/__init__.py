"""A scan that knows one spelling, and other ways to count wrongly."""
