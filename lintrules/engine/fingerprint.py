"""Names a finding by its rule and its code, so that the name survives moved lines, re-indentation and checkouts."""

from __future__ import annotations

from collections import Counter

from lintrules.project import digest
from lintrules.text import Span

CONTEXT_CHARACTERS = 300


class Fingerprints:
    """Hands out one file's fingerprints. Copies of the same code are numbered in the order they are asked for."""

    def __init__(self) -> None:
        self._copies: Counter[tuple[str, str]] = Counter()

    def take(self, rule: str, span: Span) -> str:
        code = code_of(span)
        self._copies[rule, code] += 1
        return numbered(rule, code, self._copies[rule, code])


def code_of(span: Span) -> str:
    """The span with the rest of its first and last lines. Stored baselines depend on this, so it may not change."""
    content = span.file.content
    before = content[max(0, span.start - CONTEXT_CHARACTERS) : span.start].rpartition("\n")[2]
    after = content[span.end : span.end + CONTEXT_CHARACTERS].partition("\n")[0]
    return squeezed(f"{before}\0{span.source}\0{after}")


def squeezed(code: str) -> str:
    return "".join(code.split())


def numbered(rule: str, code: str, copy: int) -> str:
    return digest(f"{rule}\0{code}\0{copy}")


def placed(fingerprint: str, relative_path: str) -> str:
    """A fingerprint that tells files apart too."""
    return digest(f"{relative_path}\0{fingerprint}")
