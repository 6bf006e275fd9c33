"""Masks the passwords and tokens in URLs. Where a URL can be read in two ways, more is masked rather than less."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from lintrules.text import HOLE

MASK = "***"

_TEMPLATE = r"\$?\{\{[^{}\n]{0,200}\}\}|\$\((?:[^()\n]|\([^()\n]{0,200}\)){0,200}\)|\$?\{[^{}\n]{0,200}\}"
_QUOTED = r"(?<=:)['\"][^'\"\n]{0,200}['\"](?=@)"
_URL = rf"://(?:(?=[${{])(?![^)}}\n]{{0,200}}://)(?:{_TEMPLATE})|{_QUOTED}|(?!://)\S)*"
"""A URL from its `://` to the end of its word, or to the next URL."""
_VARIABLE = (
    r"\$?\{\{[^{}]*\}\}|[\\$]?\$(?:\(.*\)|\{\w+(?::?\?[^{}]*|:?-)?\}|[A-Za-z_]\w*+|[0-9])|`[^`]*`"
    rf"|[#%]?\{{[\w.()\[\]'\"!]*\}}|%(?:\(\w+\))?s|%[A-Za-z_]\w*%|<[\w-]+>|{HOLE}|\.\.\.|…|\*\*\*|\\?['\"]|\+"
)
_PORT = rf":(?:[0-9]{{1,5}}|\$\w+|{HOLE}+)"
_HOST_AND_PORT = rf"(?:localhost|(?=[^:]*[.@${HOLE}])[^:]*){_PORT}[/?#'\",]|[^:]*{_PORT}(?:/@|/[^@]*$)"
"""Tells `example.com:80/a@b` from `user:80/a@host`, whose password starts with digits."""
_CUT = r"(?:\.\.\.|…)(?=[`'\"),.;:]{0,8}$)"
"""Where a message has shortened a URL, perhaps before its `@`."""


def masked(text: str, mask: str = MASK) -> str:
    for start, end in reversed(passwords_in(text)):
        text = text[:start] + mask + text[end:]
    return text


def passwords_in(text: str) -> list[tuple[int, int]]:
    """Where each starts and ends, in order. A variable is no password."""
    found: list[tuple[int, int]] = []
    for url in re.finditer(_URL, text) if "://" in text else ():
        # Blanking keeps the `:`, `/` and `@` inside `${..}` from being taken for the URL's own.
        rest = re.sub(_TEMPLATE, lambda template: HOLE * len(template[0]), url[0][3:])
        scheme = re.split(r"[^a-z0-9]", text[max(0, url.start() - 20) : url.start()].lower())[-1]
        done = 0
        for start, end in (*_in_userinfo(scheme, rest, url[0][3:]), *_in_query(rest)):
            start = max(start, done)
            if not _is_variable(url[0][3 + start : 3 + end]):
                found.append((url.start() + 3 + start, url.start() + 3 + end))
                done = end
    return found


def _is_variable(text: str) -> bool:
    return re.fullmatch(f"(?:{_VARIABLE})*+", text) is not None


def _in_userinfo(scheme: str, rest: str, written: str) -> Iterator[tuple[int, int]]:
    """People leave `/` and `@` in a password unescaped, so it runs to the last `@`."""
    ends = [end.start() for end in re.finditer(rf"@(?!sha256:)|{_CUT}", rest)]
    if not ends or rest.startswith("["):
        return
    urls = _secrets()["urls"]
    slash = len(re.split(r"[/?#]", rest, maxsplit=1)[0])
    colon = rest.find(":", 0, min(slash, ends[-1]))
    user = max((end for end in ends if end < (slash if colon < 0 else colon)), default=0)
    is_host = colon < 0 or (scheme == "ssh" and user > 0) or re.match(_HOST_AND_PORT, rest) is not None
    if is_host:
        if user and (scheme in urls["token_schemes"].split() or re.fullmatch(urls["token"], rest[:user])):
            yield 0, user
        return
    password = written[colon + 1 : next(end for end in ends if end > colon)]
    is_dummy = written[colon + 1 : ends[-1]] in ("", *urls["dummy_passwords"].split())
    is_literal = not is_dummy and not (password and _is_variable(password))
    if is_dummy or (is_literal and re.fullmatch(urls["token"], rest[:colon])):
        yield 0, colon
    if is_literal:
        yield colon + 1, ends[-1]


def _in_query(rest: str) -> Iterator[tuple[int, int]]:
    for parameter in re.finditer(r"[?&;]([\w.-]{1,60})=(['\"]?[^&;'\"`]+)", rest):
        names = _secrets()["names"]["pattern"], _secrets()["urls"]["parameters"]
        if any(re.search(name, parameter[1]) for name in names):
            yield parameter.span(2)


def _secrets() -> Mapping[str, Any]:
    from lintrules.knowledge.tables import table  # The hook pays for tomli only once it checks a command.

    return table("secrets")
