"""Redirects, and the bodies of heredocs."""

from __future__ import annotations

import re

from lintrules.syntax.shell.excerpt import Excerpt
from lintrules.syntax.shell.expansions import ExpansionReader
from lintrules.syntax.shell.nodes import Part, Redirect, Word
from lintrules.syntax.shell.scanner import SPLICE, Failure, any_of, printable, unspliced
from lintrules.syntax.shell.words import make_word

_OPERATOR = any_of(">> >& >| > <<< <<- << <& <> < &>> &>")
_DESCRIPTOR = rf"(?:[0-9]{SPLICE})+|\{{[A-Za-z_][\w\[\]]*+\}}"
_REDIRECT = re.compile(rf"(?:({_DESCRIPTOR})(?!&))?(?![<>]{SPLICE}\()({_OPERATOR})").match
_QUOTING = r"""\\\n|\\(.)|'([^']*)'|"([^"]*)\""""


class RedirectReader(ExpansionReader):
    def redirect(self) -> Redirect | None:
        start = self.position
        match = _REDIRECT(self.source, start)
        if match is None:
            return None
        operator = unspliced(match[2])
        self.position = match.end()
        target = self.required_word(f"a word after `{operator}`")
        redirect = Redirect(start, target.end, unspliced(match[1] or ""), operator, target)
        if operator in ("<<", "<<-"):
            redirect.body = Word(target.end, target.end, [], "")
            self.heredocs.append(redirect)
        return redirect

    def heredoc_bodies(self) -> None:
        waiting, self.heredocs = self.heredocs, []
        for redirect in waiting:
            written = unspliced(self.source[redirect.target.start : redirect.target.end])
            delimiter = redirect.target.literal
            if delimiter is None:
                delimiter = re.sub(_QUOTING, r"\1\2\3", written)
            expands = not any(quote in written for quote in "'\"\\")
            strips_tabs = redirect.operator == "<<-"
            start = self.position
            end = self._pass_body(delimiter, strips_tabs, expands)
            if end == len(self.source) and self.source[start:].strip():
                # Bash only warns, and takes all the rest for text.
                self.report(
                    redirect.start, f"no line is exactly `{printable(delimiter)}`, so the heredoc never ends", end
                )
            redirect.body = self._body(start, end, strips_tabs, expands)

    def expansions(self) -> Word:
        """The whole source as an unquoted heredoc. What cannot be read is reported, and kept as literal text."""
        parts: list[Part] = []
        try:
            self.heredoc_text(parts)
        except Failure as failure:
            self.report(failure.offset, failure.reason)
            self.move_back(parts[-1].end if parts else 0)
            self.literal(parts, len(self.source), True)
        return make_word(0, len(self.source), parts)

    def _pass_body(self, delimiter: str, strips_tabs: bool, expands: bool) -> int:
        """Move past the closing line and return where it starts; if there is none, where the script ends."""
        source = self.source
        in_substitution = ")" in self.awaited
        while (start := self.position) < len(source):
            end = self.line_end(start)
            line = source[start:end]
            if expands and line.endswith("\\"):
                joined = self.match(r"(?:[^\\\n]++|\\[\s\S]?)*")
                assert joined
                line, end = unspliced(joined[0]), joined.end()
            text = line.lstrip("\t") if strips_tabs else line
            self.position = min(end + 1, len(source))
            if delimiter in (text, line):
                return start
            if in_substitution and text.startswith(delimiter + ")"):
                self.position = start + len(line) - len(text) + len(delimiter)
                return start
        return len(source)

    def _body(self, start: int, end: int, strips_tabs: bool, expands: bool) -> Word:
        excerpt = Excerpt(self.source, start, end, r"(?m)^(\t+)" if strips_tabs else None)
        reader = self.reader_of(excerpt)
        if expands:
            body = reader.expansions()
        else:
            parts: list[Part] = []
            if excerpt.text:
                reader.literal(parts, len(excerpt.text), True)
            body = make_word(0, len(excerpt.text), parts)
        self.adopt(reader, excerpt, [body])
        return body
