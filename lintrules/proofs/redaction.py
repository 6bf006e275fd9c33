"""Hides likely secrets. Proofs are judged on the real output, and only the hidden form is kept."""

from __future__ import annotations

import re
from functools import cache

from lintrules.knowledge.passwords import masked
from lintrules.knowledge.tables import table

HIDDEN = "[redacted]"


def redact(text: str) -> str:
    text = masked(text, HIDDEN)
    for pattern in _patterns():
        text = pattern.sub(_hide, text)
    return text


def names_secret(text: str) -> bool:
    return re.search(table("secrets")["names"]["pattern"], text) is not None


@cache
def _patterns() -> list[re.Pattern[str]]:
    secrets = table("secrets")
    # `tokens.py:12` is a count from grep, not a setting. An unquoted value runs to the end of its line.
    setting = (
        rf"""{secrets["names"]["pattern"]}(?![\w-]{{0,40}}\.\w{{1,4}}:[0-9])[\w.-]{{0,40}}["']?[ \t]{{0,40}}[:=]>?"""
        r"""[ \t]*+(?P<secret>"(?:\\.|[^"\\\n])++"|'[^'\n]++'|[^\s'`][^\n`]*)"""
    )
    return [*(re.compile(shape["pattern"]) for shape in secrets["shapes"]), re.compile(setting)]


def _hide(match: re.Match[str]) -> str:
    start, end = match.span("secret" if "secret" in match.re.groupindex else 0)
    return match.string[match.start() : start] + HIDDEN + match.string[end : match.end()]
