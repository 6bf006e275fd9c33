"""Places where a check that did not finish is taken for one that passed."""
