"""The token at the start of a command, and what lies between commands."""

from __future__ import annotations

import re

from lintrules.syntax.shell.nodes import Comment
from lintrules.syntax.shell.scanner import SPLICE, WORD_END, Scanner, unspliced
from lintrules.text import HOLE

ARM_ENDS = (";;", ";&", ";;&")
CLOSERS = frozenset({"then", "elif", "else", "fi", "do", "done", "esac", "}", ")", "]]", "in", *ARM_ENDS})
PREFIXES = frozenset({"!", "time", "coproc"})
DECLARATIONS = frozenset({"local", "export", "declare", "readonly", "typeset"})
OPENERS = frozenset({"{", "(", "if", "while", "until", "for", "select", "case", "[[", "function", "@test"})
RESERVED = CLOSERS | PREFIXES | DECLARATIONS | OPENERS

_PLAIN_WORD = rf"""(?:\}}|[^ \t\n;&|()<>'"\\$`\[=}}{HOLE}]++)(?=[ \t\n;&|)])|\[\[?(?=[ \n])"""
_NEXT = re.compile(rf"""[ \t\n]*+(?:(#[^\n]*+)|({_PLAIN_WORD}|[()]|;;(?=\s))|((?=["$]|\w++=))|())""").match
_COMMENT, _TOKEN, _NO_TOKEN = 1, 2, 3
_RESERVED_SHAPE = rf"(?:[a-z{{}}!\[\]@]++{SPLICE})+{WORD_END}|[()]|;{SPLICE}(?:;(?:{SPLICE}&)?|&)"


class TokenReader(Scanner):
    token = ""
    """A reserved word, a word with no quoting, expansion or `=`, or else nothing. It starts at `token_start`."""
    token_start = token_end = -1

    def next_token(self) -> str:
        """Pass blanks, comments, newlines and heredoc bodies, and look at what follows."""
        source = self.source
        if self.heredocs:
            self.skip_lines()
        while True:
            match = _NEXT(source, self.position)
            assert match
            kind = match.lastindex
            assert kind
            start, end = match.span(kind)
            if kind == _COMMENT:
                self.comments.append(Comment(start, end, source[start + 1 : end]))
                self.position = end
                continue
            self.position = start
            if kind <= _NO_TOKEN:
                self.token_start, self.token_end = start, end
                token = self.token = source[start:end]
                return token
            if not source.startswith("\\\n", start):
                return self.peek()
            self.position += 2

    def peek(self) -> str:
        """The reserved word here, if there is one. Does not move."""
        if self.token_start != self.position:
            # The brace that ends `${ command; }` may have more of the word after it.
            match = self.match(r"\}|" + _RESERVED_SHAPE if self.awaited[:2] == ("}", "${") else _RESERVED_SHAPE)
            token = unspliced(match[0]) if match else ""
            self.token = token if token in RESERVED else ""
            self.token_start, self.token_end = self.position, match.end() if match else self.position
        return self.token

    def accept(self, wanted: str) -> bool:
        if self.peek() != wanted:
            return False
        self.position = self.token_end
        return True

    def skip_lines(self) -> str:
        """Pass blanks, comments, newlines and heredoc bodies. Returns the next character, or nothing at the end."""
        while True:
            character = self.skip_blanks()
            start = self.position
            if character == "#":
                self.position = end = self.line_end(start)
                self.comments.append(Comment(start, end, self.source[start + 1 : end]))
            elif character == "\n":
                self.position += 1
                if self.heredocs:
                    self.heredoc_bodies()
            else:
                return character
