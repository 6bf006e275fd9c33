"""Reads syntax that is newer than the running interpreter with libcst, and gives the tree that a newer `ast` would.

Kinds of node are looked up by name, because each version of libcst and of `ast` lacks some. libcst's are typed `Any`.
"""

from __future__ import annotations

import ast
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from typing import Any

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

from lintrules.syntax.errors import ParseError
from lintrules.syntax.python.positions import Lines, Stretch
from lintrules.syntax.python.strings import Chunk

_SYNTAX_ERROR = "Python syntax error"
_VISIBLE = r"[^\s\\]"
_TO_BRACKET = re.compile(r"(?:[^#(]|#[^\r\n]*+)*+")
_KEYWORDS = {"True": True, "False": False, "None": None}
_OPERATORS = {
    "Subtract": "Sub",
    "Multiply": "Mult",
    "Divide": "Div",
    "FloorDivide": "FloorDiv",
    "Modulo": "Mod",
    "Power": "Pow",
    "LeftShift": "LShift",
    "RightShift": "RShift",
    "MatrixMultiply": "MatMult",
    "Equal": "Eq",
    "NotEqual": "NotEq",
    "LessThan": "Lt",
    "LessThanEqual": "LtE",
    "GreaterThan": "Gt",
    "GreaterThanEqual": "GtE",
    "Plus": "UAdd",
    "Minus": "USub",
    "BitInvert": "Invert",
}
"""Where the two names differ."""
_WRAPPERS = {
    "Annotation": "annotation",
    "AsName": "name",
    "AssignTarget": "target",
    "CompIf": "test",
    "Decorator": "decorator",
    "Element": "value",
    "From": "item",
    "MatchOrElement": "pattern",
    "MatchSequenceElement": "value",
    "SubscriptElement": "slice",
}
"""Nodes that `ast` does without, and the one field of each that it keeps."""


def convert(code: str, rejected_line: int = 1) -> ast.Module | ParseError:
    """`rejected_line` is where the interpreter gave up."""
    lines = Lines(code)
    try:
        module = cst.parse_module(code)
    except (cst.ParserSyntaxError, cst.CSTValidationError, cst.CSTLogicError) as error:
        own, found = (lines.start_of(line) for line in (rejected_line, getattr(error, "raw_line", 1)))
        # If libcst got no further than the next line of code, both met one error, which the interpreter places better.
        is_later = len(re.findall(r"(?m)^[ \t]*[^\s#]", code[own:found])) > 1
        return ParseError(_SYNTAX_ERROR, found if is_later else own, len(code))
    converter = _Converter(code, lines, module)
    try:
        return ast.Module(converter.block(module), [])
    except SyntaxError:  # Python refuses a number or an escape that libcst lets through.
        return ParseError(_SYNTAX_ERROR, lines.start_of(rejected_line), len(code))
    except NotImplementedError as error:
        return ParseError(f"Python syntax that is too new to read ({error})", 0, len(code))


class _Converter:
    def __init__(self, code: str, lines: Lines, module: cst.Module) -> None:
        self.code, self._lines = code, lines
        self._written = module.code
        self._written_starts = Lines(self._written).starts
        self._ranges = MetadataWrapper(module, unsafe_skip_copy=True).resolve(PositionProvider)

    def __call__(self, node: Any) -> Any:
        """Converts a node, a sequence of them, or the absence of one."""
        if isinstance(node, Sequence):
            return [self(one) for one in node]
        if not isinstance(node, cst.CSTNode):
            return None
        kind = type(node).__name__
        if kind in _WRAPPERS:
            return self(getattr(node, _WRAPPERS[kind]))
        if kind not in _CONVERSIONS:
            raise NotImplementedError(kind)
        made = _CONVERSIONS[kind](self, node)
        return made if hasattr(made, "lineno") or not made._attributes else self.place(made, *self.stretch(node))

    def block(self, node: Any) -> list[Any]:
        """The statements of a module, a body, a line or a clause."""
        if node is None:
            return []
        if isinstance(node, cst.Else | cst.Finally):
            return self.block(node.body)
        if isinstance(node, cst.Module | cst.BaseSuite | cst.SimpleStatementLine):
            return [statement for part in node.body for statement in self.block(part)]
        return [self(node)]

    def target(self, node: Any, context: type[ast.expr_context] = ast.Store) -> Any:
        made = self(node)
        pending = [made] if made else []
        while pending:
            part = pending.pop()
            part.ctx = context()
            pending += [part.value] if isinstance(part, ast.Starred) else getattr(part, "elts", [])
        return made

    def place(self, made: Any, start: int, end: int) -> Any:
        made.lineno, made.col_offset = self._lines.position(start)
        made.end_lineno, made.end_col_offset = self._lines.position(end)
        return made

    def between(self, made: Any, first: Any, last: Any) -> Any:
        """Places it from the start of `first` to the end of `last`, with their brackets."""
        return self.place(made, self.stretch((getattr(first, "lpar", None) or [first])[0])[0], self.end(last))

    def after(self, made: Any, before: Any, whole: Any) -> None:
        """Places it from the bracket that follows `before` to the end of `whole`."""
        gap = _TO_BRACKET.match(self.code, self.end(before))
        self.place(made, gap.end() if gap else self.end(before), self.stretch(whole)[1])

    def bracketed(self, made: Any, node: Any) -> Any:
        """Places it with the nearest of its brackets, which `ast` counts as part of a tuple or a generator."""
        return self.between(made, node.lpar[-1], node.rpar[0]) if node.lpar else made

    def stretch(self, node: cst.CSTNode) -> Stretch:
        place = self._ranges[node]
        start, end = (self._written_starts[at.line - 1] + at.column for at in (place.start, place.end))
        if self._written == self.code:
            return start, end
        written, visible = self._visible
        first, last = (min(bisect_left(written, at), len(visible)) for at in (start, end))
        return visible[min(first, last - 1)], visible[last - 1] + 1

    def end(self, node: Any) -> int:
        return self.stretch((getattr(node, "rpar", None) or [node])[-1])[1]

    @cached_property
    def _visible(self) -> list[list[int]]:
        """libcst counts in the text that it writes back, which may lack some spaces. So count the other characters."""
        return [[one.start() for one in re.finditer(_VISIBLE, text)] for text in (self._written, self.code)]


@cache
def _class(name: str, base: Any, fields: tuple[str, ...]) -> Any:
    return getattr(ast, name, None) or type(name, (base,), {"_fields": fields})


def _recent(name: str, base: Any, /, **fields: Any) -> Any:
    """A node of a kind that this interpreter may lack."""
    return _class(name, base, tuple(fields))(**fields)


def _with(made: Any, **fields: Any) -> Any:
    """Sets fields that this interpreter's class may lack."""
    vars(made).update(fields)
    return made


def _text(node: Any) -> Any:
    """A plain or dotted name, normalised as Python does. None for none."""
    if isinstance(node, cst.Attribute):
        return f"{_text(node.value)}.{_text(node.attr)}"
    return node and unicodedata.normalize("NFKC", node.value)


def _operator(node: cst.CSTNode) -> Any:
    name = type(node).__name__.removesuffix("Assign")
    return getattr(ast, _OPERATORS.get(name, name))()


def _name(c: _Converter, node: cst.Name) -> ast.expr:
    return ast.Constant(_KEYWORDS[node.value]) if node.value in _KEYWORDS else ast.Name(_text(node), ast.Load())


def _number(c: _Converter, node: Any) -> ast.expr:
    return ast.Constant(ast.literal_eval(node.value))


def _boolean(c: _Converter, node: cst.BooleanOperation) -> ast.expr:
    operands, left = [node.right], node.left
    while isinstance(left, cst.BooleanOperation) and type(left.operator) is type(node.operator) and not left.lpar:
        operands.append(left.right)
        left = left.left
    return ast.BoolOp(_operator(node.operator), c([left, *reversed(operands)]))


def _comparison(c: _Converter, node: cst.Comparison) -> ast.expr:
    links = node.comparisons
    return ast.Compare(c(node.left), [_operator(one.operator) for one in links], [c(one.comparator) for one in links])


def _string(c: _Converter, node: Any) -> Any:
    literals: list[Any] = []
    while isinstance(node, cst.ConcatenatedString):
        literals.append(node.left)
        node = node.right
    literals.append(node)
    parts = [(part, one.prefix) for one in literals for part in getattr(one, "parts", [one])]
    if all(isinstance(one, cst.SimpleString) for one in literals):
        text = "".join(_decoded(*part) for part in parts)
        if "b" in node.prefix:
            return ast.Constant(text.encode("latin-1", "replace"))
        return ast.Constant(text, "u" if literals[0].prefix == "u" else None)
    values = _string_parts(c, parts)
    return _recent("TemplateStr", ast.expr, values=values) if "t" in node.prefix else ast.JoinedStr(values)


def _decoded(part: Any, prefix: str) -> str:
    spelling = part.raw_value if isinstance(part, cst.SimpleString) else part.value
    return Chunk((0, 0), 0, re.sub(r"\r\n?", "\n", spelling), prefix).decoded()


def _string_parts(c: _Converter, parts: Sequence[tuple[Any, str]]) -> list[Any]:
    """Runs of text, and the fields between them."""
    values: list[Any] = []
    first = None
    for part, prefix in parts:
        is_field = hasattr(part, "expression")
        if text := _label(c, part) if is_field else _decoded(part, prefix):
            if values and type(values[-1]) is ast.Constant:
                text = values.pop().value + text
            else:
                first = part
            values.append(c.between(ast.Constant(text), first, part))
        if is_field:
            values.append(c.between(_field(c, part, prefix), part, part))
    return values


def _label(c: _Converter, field: Any) -> str:
    """What `{name=}` prints before the value."""
    if field.equal is None:
        return ""
    return c.code[c.stretch(field)[0] + 1 : c.stretch(field.equal.whitespace_after)[1]]


def _field(c: _Converter, part: Any, prefix: str) -> Any:
    spec = None
    if part.format_spec is not None:
        inner = [(one, prefix.replace("t", "f")) for one in part.format_spec]
        spec = c.between(ast.JoinedStr(_string_parts(c, inner)), part, part)
    letter = part.conversion or ("r" if part.equal and spec is None else "")
    conversion = ord(letter) if letter else -1
    value = c(part.expression)
    if "t" not in prefix:
        return ast.FormattedValue(value, conversion, spec)
    source = cst.Module([]).code_for_node(part.expression)
    return _recent("Interpolation", ast.expr, value=value, str=source, conversion=conversion, format_spec=spec)


def _starred(c: _Converter, node: Any) -> Any:
    return c.between(ast.Starred(c(node.value), ast.Load()), node, node.value)


def _subscript(c: _Converter, node: cst.Subscript) -> ast.expr:
    parts, last = c(node.slice), node.slice[-1]
    index = parts[0]
    if len(parts) > 1 or isinstance(last.comma, cst.Comma) or isinstance(index, ast.Starred):
        index = c.between(ast.Tuple(parts, ast.Load()), node.slice[0].slice, _last(last.slice, last.comma))
    return ast.Subscript(c(node.value), index, ast.Load())


def _last(*nodes: Any) -> Any:
    """The last of them that is written."""
    return next(one for one in reversed(nodes) if isinstance(one, cst.CSTNode))


def _slice(c: _Converter, node: cst.Slice) -> Any:
    last = _last(node.first_colon, node.upper, node.second_colon, node.step)
    return c.between(ast.Slice(c(node.lower), c(node.upper), c(node.step)), node, last)


def _arguments(c: _Converter, arguments: Sequence[cst.Arg]) -> tuple[list[Any], list[Any]]:
    positional, keywords = [], []
    for one in arguments:
        if one.keyword or one.star == "**":
            keywords.append(c.between(ast.keyword(_text(one.keyword), c(one.value)), one, one.value))
        else:
            positional.append(_starred(c, one) if one.star else c(one.value))
    return positional, keywords


def _call(c: _Converter, node: cst.Call) -> ast.expr:
    made = ast.Call(c(node.func), *_arguments(c, node.args))
    first = node.args[0].value if node.args else None
    if isinstance(first, cst.GeneratorExp) and not first.lpar:
        c.after(made.args[0], node.func, node)
    return made


def _generators(c: _Converter, clause: cst.CompFor | None) -> Iterator[ast.comprehension]:
    while clause is not None:
        yield ast.comprehension(c.target(clause.target), c(clause.iter), c(clause.ifs), int(bool(clause.asynchronous)))
        clause = clause.inner_for_in


def _dictionary(c: _Converter, node: cst.Dict) -> ast.expr:
    return ast.Dict([c(getattr(one, "key", None)) for one in node.elements], [c(one.value) for one in node.elements])


def _yield(c: _Converter, node: cst.Yield) -> ast.expr:
    return ast.YieldFrom(c(node.value)) if isinstance(node.value, cst.From) else ast.Yield(c(node.value))


def _parameter(c: _Converter, node: cst.Param) -> Any:
    last = node.annotation.annotation if node.annotation else node.name
    return c.between(ast.arg(_text(node.name), c(node.annotation)), node.name, last)


def _parameters(c: _Converter, node: cst.Parameters) -> ast.arguments:
    return ast.arguments(
        c(node.posonly_params),
        c(node.params),
        c(node.star_arg) if isinstance(node.star_arg, cst.Param) else None,
        c(node.kwonly_params),
        [c(one.default) for one in node.kwonly_params],
        c(node.star_kwarg),
        [c(one.default) for one in (*node.posonly_params, *node.params) if one.default],
    )


def _type_parameters(c: _Converter, node: Any) -> list[Any]:
    made = []
    for one in node.type_parameters.params if node.type_parameters else ():
        inner, default = one.param, c(one.default)
        if one.star:
            star = c.code.index("*", c.stretch(one.equal)[0])
            default = c.place(ast.Starred(default, ast.Load()), star, c.end(one.default))
        bound = {"bound": c(inner.bound)} if isinstance(inner, cst.TypeVar) else {}
        base = _class("type_param", ast.expr, ())
        parameter = _recent(type(inner).__name__, base, name=_text(inner.name), **bound)
        made.append(c.between(_with(parameter, default_value=default), inner, _last(inner, one.default)))
    return made


def _compound(name: str, node: Any, *fields: Any) -> Any:
    return getattr(ast, f"Async{name}" if node.asynchronous else name)(*fields)


def _function(c: _Converter, node: cst.FunctionDef) -> Any:
    parts = (c(node.params), c.block(node.body), c(node.decorators), c(node.returns))
    return _with(_compound("FunctionDef", node, _text(node.name), *parts), type_params=_type_parameters(c, node))


def _class_definition(c: _Converter, node: cst.ClassDef) -> Any:
    bases, keywords = _arguments(c, [*node.bases, *node.keywords])
    made = ast.ClassDef(_text(node.name), bases, keywords, c.block(node.body), c(node.decorators))
    return _with(made, type_params=_type_parameters(c, node))


def _type_alias(c: _Converter, node: cst.TypeAlias) -> Any:
    name, parameters = c.target(node.name), _type_parameters(c, node)
    return _recent("TypeAlias", ast.stmt, name=name, type_params=parameters, value=c(node.value))


def _annotated(c: _Converter, node: cst.AnnAssign) -> ast.stmt:
    is_simple = isinstance(node.target, cst.Name) and not node.target.lpar
    return ast.AnnAssign(c.target(node.target), c(node.annotation), c(node.value), int(is_simple))


def _delete(c: _Converter, node: cst.Del) -> ast.stmt:
    target = c.target(node.target, ast.Del)
    return ast.Delete(target.elts if isinstance(node.target, cst.Tuple) and not node.target.lpar else [target])


def _import_from(c: _Converter, node: Any) -> ast.stmt:
    names = [c(node.names)] if isinstance(node.names, cst.ImportStar) else c(node.names)
    return ast.ImportFrom(_text(node.module), names, len(node.relative))


def _alias(c: _Converter, node: cst.ImportAlias) -> Any:
    local = node.asname and node.asname.name
    return c.between(ast.alias(_text(node.name), _text(local)), node.name, local or node.name)


def _try(c: _Converter, node: Any) -> Any:
    kind = ast.TryStar if isinstance(node, cst.TryStar) else ast.Try
    return kind(c.block(node.body), c(node.handlers), c.block(node.orelse), c.block(node.finalbody))


def _handler(c: _Converter, node: Any) -> ast.ExceptHandler:
    return ast.ExceptHandler(c(node.type), _text(node.name and node.name.name), c.block(node.body))


def _match(c: _Converter, node: cst.Match) -> Any:
    return c.between(ast.Match(c(node.subject), c(node.cases)), node, node.cases[-1])


def _class_pattern(c: _Converter, node: cst.MatchClass) -> ast.pattern:
    names, patterns = [_text(one.key) for one in node.kwds], [c(one.pattern) for one in node.kwds]
    return ast.MatchClass(c(node.cls), c(node.patterns), names, patterns)


def _star_pattern(c: _Converter, node: cst.MatchStar) -> Any:
    start = c.stretch(node)[0]
    end = c.stretch(node.name)[1] if node.name else c.code.index("_", start) + 1
    return c.place(ast.MatchStar(_text(node.name)), start, end)


def _mapping_pattern(c: _Converter, node: cst.MatchMapping) -> ast.pattern:
    keys, patterns = [c(one.key) for one in node.elements], [c(one.pattern) for one in node.elements]
    return ast.MatchMapping(keys, patterns, _text(node.rest))


_CONVERSIONS: dict[str, Callable[[_Converter, Any], Any]] = {
    "Name": _name,
    "Ellipsis": lambda c, n: ast.Constant(...),
    **dict.fromkeys(("Integer", "Float", "Imaginary"), _number),
    **dict.fromkeys(("SimpleString", "ConcatenatedString", "FormattedString", "TemplatedString"), _string),
    "Attribute": lambda c, n: ast.Attribute(c(n.value), _text(n.attr), ast.Load()),
    "Subscript": _subscript,
    "Index": lambda c, n: _starred(c, n) if n.star else c(n.value),
    "Slice": _slice,
    "Call": _call,
    "UnaryOperation": lambda c, n: ast.UnaryOp(_operator(n.operator), c(n.expression)),
    "BinaryOperation": lambda c, n: ast.BinOp(c(n.left), _operator(n.operator), c(n.right)),
    "BooleanOperation": _boolean,
    "Comparison": _comparison,
    "IfExp": lambda c, n: ast.IfExp(c(n.test), c(n.body), c(n.orelse)),
    "NamedExpr": lambda c, n: ast.NamedExpr(c.target(n.target), c(n.value)),
    "Await": lambda c, n: ast.Await(c(n.expression)),
    "Yield": _yield,
    "Lambda": lambda c, n: ast.Lambda(c(n.params), c(n.body)),
    "StarredElement": _starred,
    "Tuple": lambda c, n: c.bracketed(ast.Tuple(c(n.elements), ast.Load()), n),
    "List": lambda c, n: ast.List(c(n.elements), ast.Load()),
    "Set": lambda c, n: ast.Set(c(n.elements)),
    "Dict": _dictionary,
    "GeneratorExp": lambda c, n: c.bracketed(ast.GeneratorExp(c(n.elt), [*_generators(c, n.for_in)]), n),
    "ListComp": lambda c, n: ast.ListComp(c(n.elt), [*_generators(c, n.for_in)]),
    "SetComp": lambda c, n: ast.SetComp(c(n.elt), [*_generators(c, n.for_in)]),
    "DictComp": lambda c, n: ast.DictComp(c(n.key), c(n.value), [*_generators(c, n.for_in)]),
    "StarredDictComp": lambda c, n: ast.DictComp(c(n.value), c(None), [*_generators(c, n.for_in)]),
    "Param": _parameter,
    "Parameters": _parameters,
    "FunctionDef": _function,
    "ClassDef": _class_definition,
    "TypeAlias": _type_alias,
    "Expr": lambda c, n: ast.Expr(c(n.value)),
    "Assign": lambda c, n: ast.Assign([c.target(one) for one in n.targets], c(n.value)),
    "AugAssign": lambda c, n: ast.AugAssign(c.target(n.target), _operator(n.operator), c(n.value)),
    "AnnAssign": _annotated,
    "Del": _delete,
    "Pass": lambda c, n: ast.Pass(),
    "Break": lambda c, n: ast.Break(),
    "Continue": lambda c, n: ast.Continue(),
    "Return": lambda c, n: ast.Return(c(n.value)),
    "Raise": lambda c, n: ast.Raise(c(n.exc), c(n.cause)),
    "Assert": lambda c, n: ast.Assert(c(n.test), c(n.msg)),
    "Global": lambda c, n: ast.Global([_text(one.name) for one in n.names]),
    "Nonlocal": lambda c, n: ast.Nonlocal([_text(one.name) for one in n.names]),
    **dict.fromkeys(("Import", "LazyImport"), lambda c, n: ast.Import(c(n.names))),
    **dict.fromkeys(("ImportFrom", "LazyImportFrom"), _import_from),
    "ImportAlias": _alias,
    "ImportStar": lambda c, n: ast.alias("*"),
    "If": lambda c, n: ast.If(c(n.test), c.block(n.body), c.block(n.orelse)),
    "While": lambda c, n: ast.While(c(n.test), c.block(n.body), c.block(n.orelse)),
    "For": lambda c, n: _compound("For", n, c.target(n.target), c(n.iter), c.block(n.body), c.block(n.orelse)),
    "With": lambda c, n: _compound("With", n, c(n.items), c.block(n.body)),
    "WithItem": lambda c, n: ast.withitem(c(n.item), c.target(n.asname)),
    **dict.fromkeys(("Try", "TryStar"), _try),
    **dict.fromkeys(("ExceptHandler", "ExceptStarHandler"), _handler),
    "Match": _match,
    "MatchCase": lambda c, n: ast.match_case(c(n.pattern), c(n.guard), c.block(n.body)),
    "MatchValue": lambda c, n: c.place(ast.MatchValue(c(n.value)), *c.stretch(n.value)),
    "MatchSingleton": lambda c, n: c.place(ast.MatchSingleton(c(n.value).value), *c.stretch(n.value)),
    "MatchList": lambda c, n: ast.MatchSequence(c(n.patterns)),
    "MatchTuple": lambda c, n: c.bracketed(ast.MatchSequence(c(n.patterns)), n),
    "MatchStar": _star_pattern,
    "MatchMapping": _mapping_pattern,
    "MatchClass": _class_pattern,
    "MatchAs": lambda c, n: ast.MatchAs(c(n.pattern), _text(n.name)),
    "MatchOr": lambda c, n: ast.MatchOr(c(n.patterns)),
}
