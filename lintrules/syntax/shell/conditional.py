"""`[[ .. ]]`, inside which operators and regular expressions are words."""

from __future__ import annotations

from itertools import dropwhile, groupby

from lintrules.syntax.shell import nodes as sh
from lintrules.syntax.shell.scanner import Failure, any_of
from lintrules.syntax.shell.simple import SimpleReader
from lintrules.syntax.shell.words import make_word

_OPERATOR = any_of("&& || ( )") + r"|[<>](?!\()|!(?=\()"
_CONNECTIVES = ("&&", "||", "(", ")")
_COMPARISONS = ("==", "=", "!=", "=~", "<", ">", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot", "-ef")


class ConditionalReader(SimpleReader):
    def conditional(self, start: int, opener: str) -> sh.Command:
        words: list[sh.Word] = []
        while True:
            character = self.skip_lines()
            if character == "]" and self.accept("]]"):
                if misplaced := _misplaced(words):
                    raise Failure(misplaced.start, "this `[[` test is malformed, or has no closing `]]`")
                return sh.Conditional(start, self.position, [], words)
            word_start = self.position
            parts: list[sh.Part] = []
            if words and words[-1].literal == "=~":
                self._regular_expression(parts)
            elif character in "&|()<>!" and (operator := self.match(_OPERATOR)):
                self._operator(parts, operator.end())
            else:
                self.unquoted(parts)
            if not parts:
                raise self.unclosed(start, opener, "]]")
            words.append(make_word(word_start, self.position, parts))

    def _operator(self, parts: list[sh.Part], end: int) -> None:
        if end - self.position > len("&&"):  # A splice lies between the two characters.
            self.literal(parts, self.position + 1, False)
            self.position = end - 1
        self.literal(parts, end, False)

    def _regular_expression(self, parts: list[sh.Part]) -> None:
        while True:
            self.unquoted(parts)
            if self.source.startswith("(", self.position):
                self.bracketed(parts)
            elif self.source.startswith("|", self.position):
                self.literal(parts, self.position + 1, False)
            else:
                return


def _misplaced(words: list[sh.Word]) -> sh.Word | None:
    """The start of the first test that is none of `word`, `-f word` and `word == word`.

    Without this check, a `[[` that is never closed would silently swallow all up to the next `]]`.
    """
    for is_connective, group in groupby(words, key=lambda word: _bare(word) in _CONNECTIVES):
        test = [] if is_connective else list(dropwhile(lambda word: _bare(word) == "!", group))
        if len(test) == 2:
            valid = _bare(test[0]).startswith("-")
        else:
            valid = len(test) < 2 or (len(test) == 3 and _bare(test[1]) in _COMPARISONS)
        if not valid and not any(isinstance(part, sh.Hole) and not part.quoted for word in test for part in word.parts):
            return test[0]
    return None


def _bare(word: sh.Word) -> str:
    """The word's text if it could be an operator, as it has no quoting."""
    first = word.parts[0]
    return word.literal or "" if isinstance(first, sh.Literal) and not first.quoted else ""
