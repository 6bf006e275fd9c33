"""Markdown: the whole file for its proof tables, and the shell fences of runbooks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from lintrules.findings import NotRead, Unchecked
from lintrules.hosts.fragment import Extraction, Fragment, Shell
from lintrules.hosts.rewrite import line_end, substitute
from lintrules.syntax.shell import parse
from lintrules.text import SourceFile, Text, TextBuilder

if TYPE_CHECKING:
    from markdown_it.token import Token

UNPARSED = "a shell fence that does not parse"
_FENCE = r"(?:```|~~~) *\{?\.?"
_FENCE_SIGN = rf"{_FENCE}(?i:sh|bash|console)"
_OTHER_SHELLS = ("zsh", "fish", "ksh", "powershell", "pwsh", "ps1", "bat", "batch", "cmd")
_SCRIPTS = ("sh", "bash", "shell", "shellscript")
_SESSIONS = ("console", "shell-session", "sh-session", "shellsession")
_PLACEHOLDER = r"(?<![<\\])<[A-Za-z][\w./:|-]*(?: [\w./-]+| \| [\w./-]+)*>|(?<= )\[--?\w[^\]\n]*\]|\$?\{\{[^{}\n]*\}\}"


def extract(file: SourceFile, strict: bool) -> Extraction:
    found = Extraction()
    has_proofs = _may_hold_proofs(file.content)
    has_fences = strict and re.search(f"{_FENCE_SIGN}|{_FENCE}(?i:{'|'.join(_OTHER_SHELLS)})", file.content)
    tokens = _fence_tokens(file) if has_fences or (has_proofs and re.search(_FENCE, file.content)) else []
    if has_proofs:
        found.fragments.append(Fragment("markdown", file.text, "markdown"))
        found.unchecked += _swallowed_tables(file, tokens)
    if has_fences:
        for language, body, comments in _fences(file, tokens):
            if language in _OTHER_SHELLS:
                found.not_read.append(NotRead.at(body.span(), f"a `{language}` fence"))
                continue
            prompted = language in _SESSIONS or re.match(r"(?:\s*#.*\n)*\s*\$ ", body.content)
            text = substitute(_typed_commands(body) if prompted else body, _PLACEHOLDER)
            if parse(text.content).errors:
                found.not_read.append(NotRead.at(text.span(), UNPARSED))
            elif text.content.strip():
                fragment = Fragment("shell", text, "markdown", Shell(), folder=None, strict_only=True)
                fragment.comments = comments
                found.fragments.append(fragment)
    return found


def may_hold_code(content: str, strict: bool) -> bool:
    """Each sign lies within a line, so this can be asked of a file a line at a time."""
    return _may_hold_proofs(content) or bool(strict and re.search(_FENCE_SIGN, content))


def _may_hold_proofs(content: str) -> bool:
    """A table's header with one of the words, or a suppression."""
    lines = content.lower().split("\n") if "|" in content else ()
    return "honestlint:" in content or any("|" in line and ("verify" in line or "proof" in line) for line in lines)


def _fence_tokens(file: SourceFile) -> list[Token]:
    from markdown_it import MarkdownIt  # Slow to import.

    # A lone carriage return would count as a line end there, and not here.
    tokens = MarkdownIt("commonmark").disable("inline").parse(file.content.replace("\r", " "))
    return [token for token in tokens if token.type == "fence"]


def _swallowed_tables(file: SourceFile, tokens: list[Token]) -> Iterator[Unchecked]:
    for token in tokens:
        first, end = token.map or (0, 0)
        is_open = len(token.content.removesuffix("\n").split("\n")) == end - first - 1
        if is_open and re.search(r"(?im)\|[ *]*(?:re-?)?(?:verify|proof)\b.*\n[ |:]*-", token.content):
            yield Unchecked(file.path, first + 1, end, "this fence is never closed, so a proof table reads as its text")


def _fences(file: SourceFile, tokens: list[Token]) -> Iterator[tuple[str, Text, tuple[Text, ...]]]:
    """Each shell fence's language and body, and the HTML comment above it."""
    for token in tokens:
        language = re.match(r"[\s{.]*([\w-]*)", token.info.lower())
        if token.map and language and language[1] in _SCRIPTS + _SESSIONS + _OTHER_SHELLS:
            yield language[1], _body(file, token.map[0] + 1, token.content), _comment_above(file, token.map[0])


def _body(file: SourceFile, first_line: int, content: str) -> Text:
    """Lists and quotes only take characters off the start of a line."""
    builder = TextBuilder(file.text)
    for line, start in zip(content.split("\n")[:-1], file.line_starts[first_line:], strict=False):
        end = line_end(file.content, start)
        kept = len(line if file.content.endswith(line, start, end) else line.lstrip(" "))
        builder.put(line[: len(line) - kept], start, end - kept)
        builder.copy(end - kept, min(end + 1, len(file.content)))
    return builder.build()


def _comment_above(file: SourceFile, line: int) -> tuple[Text, ...]:
    starts = file.line_starts
    comment = re.compile(r"<!--(.*?)-->[\s>]*\Z").search(file.content, starts[max(0, line - 2)], starts[line])
    return (file.text.slice(*comment.span(1)),) if comment else ()


def _typed_commands(session: Text) -> Text:
    """What follows each `$ ` prompt, with its continuation lines and without the output."""
    builder = TextBuilder(session)
    for command in re.finditer(r"(?m)^[ \t]*\$ ((?:.*(?:\\|\||&&)\n)*.*\n?(?:> .*\n?)*)", session.content):
        builder.extend(substitute(session.slice(*command.span(1)), r"(?<=\n)> ", ""))
    return builder.build()
