"""Recognisers that rules share: what a piece of the graph is, never how much it matters."""
