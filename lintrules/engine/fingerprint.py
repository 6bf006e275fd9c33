"""Names a finding by its rule and its code, so that the name survives moved lines, re-indentation and checkouts."""

from __future__ import annotations

from collections import Counter

from lintrules.project import digest
from lintrules.text import Span

CONTEXT_CHARACTERS = 300


class Fingerprints:
    """Hands out one file's fingerprints. Copies of the same code are numbered in the order they are asked for."""

    def __init__(self) -> None:
        self._copies: Counter[str] = Counter()

    def take(self, rule: str, span: Span) -> str:
        content = span.file.content
        before = content[max(0, span.start - CONTEXT_CHARACTERS) : span.start].rpartition("\n")[2]
        after = content[span.end : span.end + CONTEXT_CHARACTERS].partition("\n")[0]
        code = "\0".join("".join(part.split()) for part in (rule, before, span.source, after))
        self._copies[code] += 1
        return digest(f"{code}\0{self._copies[code]}")


def placed(fingerprint: str, relative_path: str) -> str:
    """A fingerprint that tells files apart too."""
    return digest(f"{relative_path}\0{fingerprint}")
