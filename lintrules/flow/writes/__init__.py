"""Recognises writes that destroy data, the guards on their targets, and the words and searches that excuse them."""
