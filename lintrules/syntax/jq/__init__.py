"""The jq 1.8 language, from text to a tree with positions."""

from lintrules.syntax.jq.parser import parse

__all__ = ["parse"]
