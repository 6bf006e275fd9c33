"""A parsed Python text: its `ast` tree, and where each node stands in it."""

from __future__ import annotations

import ast
import re
import sys
import warnings
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property

from lintrules.syntax.errors import ParseError
from lintrules.syntax.python.positions import Lines, Stretch
from lintrules.syntax.python.strings import Chunk, Field, parsable, pieces

TOO_DEEP = "Python that is too large, or nested too deeply, for the limits of its parser"
NOT_TEXT = "Python that holds a null byte or half a surrogate pair"

_BLANK = r"(?:[\s\\]|#[^\r\n]*+)"
_BLANKS = re.compile(f"{_BLANK}*+")
_BETWEEN_STATEMENTS = re.compile(f"(?:{_BLANK}|;)*+")
_CLOSING_BRACKETS = re.compile(rf"(?:{_BLANK}*+\))*+")
_TO_COLON = re.compile(r"(?:[^#:]|#[^\r\n]*+)*+:")
_TO_NAME = re.compile(rf"(?:{_BLANK}|\))*+as{_BLANK}*+")
_NAME = re.compile(r"[^\s\\#,:;=()]*")
_SEMICOLON = re.compile(r"[ \t]*;[ \t]*")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Clause(ast.AST):
    """An `else` or a `finally`, of which `ast` keeps only the statements."""

    _fields = ("body",)
    body: list[ast.stmt]


class Tree:
    """`code` is the text as the parser saw it. Nodes that `ast` lacks are made once, so that each has one identity."""

    def __init__(self, code: str, module: ast.Module, *, misplaces_fields: bool = False) -> None:
        self.code = code
        self.module = module
        self._misplaces_fields = misplaces_fields
        self._placed: dict[ast.AST, Stretch] = {}
        self._made: dict[tuple[ast.AST, str], ast.AST] = {}
        self._formatted: dict[ast.JoinedStr, list[tuple[Chunk | Field, ast.expr | None]]] = {}

    def stretch(self, node: ast.AST) -> Stretch:
        """Less the round brackets around it. Of a parameter or an import, only the name."""
        start, end = self._extent(node)
        if isinstance(node, ast.arg | ast.alias):
            return start, self._past(_NAME, start)
        if isinstance(node, ast.Tuple | ast.GeneratorExp | ast.MatchSequence) and self.is_bracketed(node):
            start = self._past(_BLANKS, start + 1)
            last = max(start, self._end_of_parts(node))
            return start, last + len(self.punctuation(last, end - 1).rstrip())
        return start, end

    def is_bracketed(self, node: ast.Tuple | ast.GeneratorExp | ast.MatchSequence) -> bool:
        """It has round brackets of its own, as `(a, b)` has and `(a), (b)` has not."""
        start = self._extent(node)[0]
        first = next(self._parts(node), None)
        if first is None or isinstance(node, ast.GeneratorExp):
            return self.code[start] == "("
        first_start, first_end = self._extent(first)
        closed = self.punctuation(first_end, self._past(_CLOSING_BRACKETS, first_end)).count(")")
        return self.code[start] == "(" and self.punctuation(start, first_start).count("(") > closed

    def punctuation(self, start: int, end: int) -> str:
        """A stretch that holds no string, with spaces for its comments."""
        return re.sub(r"#[^\r\n]*|\\", lambda blank: " " * len(blank[0]), self.code[start:end])

    def chunks(self, node: ast.AST) -> list[Chunk]:
        return [piece for piece in pieces(self.code, *self._extent(node)) if isinstance(piece, Chunk)]

    def formatted(self, node: ast.JoinedStr) -> list[tuple[Chunk | Field, ast.expr | None]]:
        """The pieces of an f-string, each field with its expression."""
        if node not in self._formatted:
            values = (one.value for one in node.values if isinstance(one, ast.FormattedValue))
            self._formatted[node] = [
                (piece, self._placed_in(piece, next(values)) if isinstance(piece, Field) else None)
                for piece in pieces(self.code, *self._extent(node))
            ]
        return self._formatted[node]

    def left_of(self, node: ast.BoolOp) -> ast.expr:
        """`a or b` in `a or b or c`."""
        if len(node.values) == 2:
            return node.values[0]
        left = self._made.get((node, "left"))
        if not isinstance(left, ast.BoolOp):
            left = self._made[node, "left"] = ast.BoolOp(node.op, node.values[:-1])
            self._placed[left] = self._extent(node)[0], self._past(_CLOSING_BRACKETS, self._extent(left.values[-1])[1])
        return left

    def caught_as(self, handler: ast.ExceptHandler) -> ast.AST:
        """The name in `except Error as name`."""
        if (handler, "name") not in self._made:
            name = self._made[handler, "name"] = ast.Name(handler.name or "", ast.Store())
            start = self._past(_TO_NAME, self._end_of_parts(handler))
            self._placed[name] = start, self._past(_NAME, start)
        return self._made[handler, "name"]

    def with_stars(self, parameter: ast.arg) -> ast.AST:
        """`*args` or `**options`."""
        if (parameter, "stars") not in self._made:
            starred = self._made[parameter, "stars"] = ast.Starred(ast.Name(parameter.arg, ast.Store()), ast.Store())
            start, end = self.stretch(parameter)
            last_star = self.code.rindex("*", 0, start)
            self._placed[starred] = last_star - (self.code[last_star - 1] == "*"), end
        return self._made[parameter, "stars"]

    def clause(self, statement: ast.AST, name: str) -> Clause:
        """`name` is orelse or finalbody, and the statement has one."""
        clause = self._made.get((statement, name))
        if not isinstance(clause, Clause):
            clause = self._made[statement, name] = Clause()
            clause.body = getattr(statement, name)
            earlier = ("orelse", "handlers", "body") if name == "finalbody" else ("handlers", "body")
            before = next(found[-1] for field in earlier if (found := getattr(statement, field, None)))
            start = self._past(_BETWEEN_STATEMENTS, self._extent(before)[1])
            self._placed[clause] = start, self._extent(clause.body[-1])[1]
        return clause

    def header(self, statement: ast.AST) -> Stretch:
        """The statement, or up to its colon if a block is indented under it."""
        start, end = self._extent(statement)
        if not hasattr(statement, "body"):
            return start, end
        colon = self._past(_TO_COLON, max(start, self._end_of_parts(statement)))
        return start, colon if re.search("[\r\n]", self.code[colon : self._past(_BLANKS, colon)]) else end

    def statement_for(self, offset: int) -> tuple[Stretch, Stretch] | None:
        """The header and the whole of the statement that a comment at `offset` stands beside, or else of the next."""
        line_start = self.code.rfind("\n", 0, offset) + 1
        statements: Sequence[ast.AST] = self.module.body
        while (index := bisect_right(statements, line_start, key=lambda one: self._extent(one)[1])) < len(statements):
            found = statements[index]
            if not hasattr(found, "body"):
                line = self._with_neighbours(statements, index)
                return line, line
            if (header := self.header(found))[1] > line_start:
                return header, self._extent(found)
            statements = self._inner_statements(found)
        return None

    def statements_within(self, statement: ast.AST) -> Iterator[ast.AST]:
        """The statement and all inside it, in no fixed order, but for the bodies of nested functions and classes."""
        pending = [statement]
        while pending:
            current = pending.pop()
            yield current
            if current is statement or not isinstance(current, _DEFINITIONS):
                pending += self._inner_statements(current)

    @cached_property
    def _lines(self) -> Lines:
        return Lines(self.code)

    def _extent(self, node: ast.AST) -> Stretch:
        return self._placed.get(node) or self._lines.stretch(node)

    def _past(self, pattern: re.Pattern[str], start: int) -> int:
        match = pattern.match(self.code, start)
        return match.end() if match else start

    def _parts(self, node: ast.AST) -> Iterator[ast.AST]:
        """The nearest nodes inside it that have a position, but for those of its blocks."""
        for child in ast.iter_child_nodes(node):
            if not child._attributes:
                yield from self._parts(child)
            elif not isinstance(child, ast.stmt | ast.ExceptHandler):
                yield child

    def _end_of_parts(self, node: ast.AST) -> int:
        return max((self._extent(part)[1] for part in self._parts(node)), default=0)

    def _inner_statements(self, statement: ast.AST) -> list[ast.AST]:
        """The statements and clauses (`else`, `except`, `case`) directly inside a compound statement."""
        if not hasattr(statement, "body"):
            return list(getattr(statement, "cases", ()))
        inner = [*statement.body, *getattr(statement, "handlers", ())]
        for name in ("orelse", "finalbody"):
            if found := getattr(statement, name, None):
                is_elif = isinstance(found[0], ast.If) and self.code.startswith("elif", self._extent(found[0])[0])
                inner.append(found[0] if is_elif else self.clause(statement, name))
        return inner

    def _with_neighbours(self, statements: Sequence[ast.AST], index: int) -> Stretch:
        """The statement, and those that semicolons join to it."""
        start, end = self._extent(statements[index])
        for later in range(index + 1, len(statements)):
            if not _SEMICOLON.fullmatch(self.code, end, self._extent(statements[later])[0]):
                break
            end = self._extent(statements[later])[1]
        for earlier in reversed(range(index)):
            if not _SEMICOLON.fullmatch(self.code, self._extent(statements[earlier])[1], start):
                break
            start = self._extent(statements[earlier])[0]
        return start, end

    def _placed_in(self, field: Field, expression: ast.expr) -> ast.expr:
        """Python 3.11 guesses where a field's expression stands, so it is parsed again on its own."""
        if not self._misplaces_fields:
            return expression
        start, end = field.expression
        code = f"({self.code[start:end]})"
        statement, lines = _parse_quietly(code).body[0], Lines(code)
        assert isinstance(statement, ast.Expr)
        for node in ast.walk(statement.value):
            if node._attributes:
                low, high = lines.stretch(node)
                self._placed[node] = start + max(low, 1) - 1, min(start + high - 1, end)
        return statement.value


def parse(content: str) -> Tree | ParseError:
    code = parsable(content)
    if "\0" in code or (not code.isascii() and re.search(r"[\ud800-\udfff]", code)):
        return ParseError(NOT_TEXT, 0, len(code))
    try:
        return Tree(code, _parse_quietly(code), misplaces_fields=sys.version_info < (3, 12))
    except (RecursionError, MemoryError):  # The second is also how the parser says that its stack is full.
        return ParseError(TOO_DEEP, 0, len(code))
    except SyntaxError as error:
        rejected_line = error.lineno or 1
    from lintrules.syntax.python.converter import convert  # Importing libcst takes 0.3 s.

    module = convert(code, rejected_line)
    return module if isinstance(module, ParseError) else Tree(code, module)


def _parse_quietly(code: str) -> ast.Module:
    """The parser warns of such things as `"\\d"`, which are no concern of ours."""
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(code)
