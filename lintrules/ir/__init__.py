"""The graph that shell, jq and Python are traced into, and its builder."""
