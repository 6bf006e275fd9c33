"""What stops an allowed proof from giving an answer."""


class Inconclusive(Exception):
    """The message is the reason that the row is ambiguous."""
