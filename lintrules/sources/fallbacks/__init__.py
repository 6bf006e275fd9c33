"""Measurements that can fail, and the zeros that take their place."""
