"""Parses a jq program: directives, pipes, definitions, bindings and control flow."""

from __future__ import annotations

from lintrules.syntax.jq import nodes
from lintrules.syntax.jq.cursor import Refusal
from lintrules.syntax.jq.lexer import tokenize
from lintrules.syntax.jq.nodes import Node
from lintrules.syntax.jq.operators import PRECEDENCE, group
from lintrules.syntax.jq.terms import TermParser, pipe


def parse(source: str) -> nodes.Program:
    """Never raises. As in jq, the first error costs the whole program."""
    tokens, comments = tokenize(source)
    parser = _Parser(tokens)
    try:
        imports = parser.directives()
        return nodes.Program(parser.body(), imports, comments, [])
    except Refusal as refusal:
        return nodes.Program(None, [], comments, [refusal.error])


class _Parser(TermParser):
    def directives(self) -> list[nodes.Import]:
        if self.accept("module"):
            self.query()
            self.expect(";")
        imports = []
        while self.token.kind in ("import", "include"):
            keyword = self.advance()
            self.string()
            if keyword.kind == "import":
                self.expect("as")
                self._parameter()
            if self.token.kind != ";":
                self.query()
            imports.append(nodes.Import(keyword.start, self.expect(";").end))
        return imports

    def body(self) -> Node:
        stages: list[Node] = []
        while self.token.kind == "def":
            stages.append(self._definition())
        stages.append(nodes.Identity(self.end, self.end) if self.token.kind == "eof" else self.query())
        if self.token.kind != "eof":
            raise self.unexpected("an operator or the end of the filter")
        return pipe(stages)

    def query(self, first: Node | None = None) -> Node:
        """`first` is the opening expression, if that has been read already."""
        stages: list[Node] = []
        while True:
            start = self.token.start
            if not first and self.token.kind == "def":
                stages.append(self._definition())
            elif not first and self.accept("label"):
                name = self.expect("variable")
                stages.append(nodes.Label(start, name.end, name.text[1:]))
                self.expect("|")
            else:
                expression, first = first or self.expression(), None
                if self.token.kind == "as":
                    stages.append(self._bind(expression))
                    self.expect("|")
                    continue
                stages.append(self._comma(expression))
                if not self.accept("|"):
                    return pipe(stages)

    def _comma(self, first: Node) -> Node:
        items = [first]
        while self.accept(","):
            item = None if self.token.kind in ("def", "label") else self.expression()
            if item is None or self.token.kind == "as":
                # A definition, label or binding takes in everything to its right.
                self.descend()
                item = self.query(item)
                self.ascend()
            items.append(item)
        return first if len(items) == 1 else nodes.Comma(first.start, self.end, items)

    def expression(self) -> Node:
        operands, operators = [self.term()], []
        while self.token.kind in PRECEDENCE:
            operators.append(self.advance())
            operands.append(self.term())
        return group(operands, operators)

    def _definition(self) -> nodes.Definition:
        self.descend()
        start = self.advance().start
        name = self.expect("name").text
        parameters = []
        if self.accept("("):
            parameters.append(self._parameter())
            while self.accept(";"):
                parameters.append(self._parameter())
            self.expect(")")
        self.expect(":")
        body = self.query()
        self.ascend()
        return nodes.Definition(start, self.expect(";").end, name, parameters, body)

    def _parameter(self) -> str:
        return self.expect("variable" if self.token.kind == "variable" else "name").text

    def _bind(self, source: Node) -> nodes.Bind:
        self.expect("as")
        patterns = [self._pattern()]
        while self.accept("?//"):
            patterns.append(self._pattern())
        return nodes.Bind(source.start, self.end, source, patterns)

    def _pattern(self) -> nodes.Pattern:
        kind, text, start, end = self.token
        if kind not in ("[", "{"):
            self.expect("variable")
            return nodes.Variable(start, end, text[1:])
        self.descend()
        self.advance()
        entries: list[tuple[Node, nodes.Pattern]] = []
        while not entries or self.accept(","):
            if kind == "{":
                entries += self._object_pattern_entry()
            else:
                element = self._pattern()
                entries.append((nodes.Literal(element.start, element.end, len(entries)), element))
        self.ascend()
        return nodes.Destructure(start, self.expect("]" if kind == "[" else "}").end, entries)

    def _object_pattern_entry(self) -> list[tuple[Node, nodes.Pattern]]:
        """`$a: [$b]` binds the field twice, so it gives two entries."""
        kind, text, start, end = self.token
        if kind != "variable":
            key = self.key()
            self.expect(":")
            return [(key, self._pattern())]
        patterns = [self._pattern()]
        if self.accept(":"):
            patterns.append(self._pattern())
        return [(nodes.Literal(start, end, text[1:]), pattern) for pattern in patterns]

    def construct(self) -> Node:
        kind, _, start, _ = self.token
        if kind == "if":
            return self._if()
        if kind in ("reduce", "foreach"):
            return self._fold()
        if self.accept("try"):
            body = self.term()
            handler = self.term() if self.accept("catch") else None
            return nodes.Try(start, self.end, body, handler)
        if self.accept("break"):
            name = self.expect("variable")
            return nodes.Break(start, name.end, name.text[1:])
        raise self.unexpected("a filter")

    def _if(self) -> nodes.If:
        start = self.advance().start
        branches: list[tuple[Node, Node]] = []
        while not branches or self.accept("elif"):
            condition = self.query()
            self.expect("then")
            branches.append((condition, self.query()))
        otherwise = self.query() if self.accept("else") else None
        return nodes.If(start, self.expect("end").end, branches, otherwise)

    def _fold(self) -> nodes.Fold:
        keyword = self.advance()
        bind = self._bind(self.expression())
        self.expect("(")
        initial = self.query()
        self.expect(";")
        update = self.query()
        extract = self.query() if keyword.kind == "foreach" and self.accept(";") else None
        return nodes.Fold(keyword.start, self.expect(")").end, keyword.kind, bind, initial, update, extract)
