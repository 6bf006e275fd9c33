"""Holds the converter to `ast.parse`: the same nodes at the same positions."""

import ast
import asyncio.tasks
import dataclasses
import inspect
import shlex
import sys

import pytest

from lintrules.syntax.python.converter import convert

SAMPLES = [
    "é = 'ü'; ﬁ = é.à(ü=1)[é]",
    "a = b = (c), *d = [*e, (f, g,), ()]; del (a), b[0]; del (a, b)",
    "x: int; y.z: int = 0x1F + 1_0.5e3 - 2j; x @= -~+y ** 2 // 3",
    "a[1:, ::2, (b):(c):, ...]; a[*b]; a[(1, 2)]; a[1,]",
    "(a or b) or c and d and (e) or not f is not g < h not in i",
    "f(*(a), b, k=(1), **c); (f) (x for x in y); f((x for x in y), 1)",
    "{**a, 1: 2}; {1}; {k: v async for k, v in a if k if v for b in c}; [(y := x) for x in z]",
    "u'a' 'b'; b'\\xe9\\u1234' rb'\\n'; '\\N{DIGIT ONE}\\\n'; True, None",
    "f'{a!r:>{w}.2} {{b}} {c = }' 'd' rf'\\d{e}'",
    "@a.b\n@c()\nasync def f(a, /, b: (int) = 1, *c: int, d, e=2, **g) -> None:\n    yield\n    yield from (await a)",
    "lambda *, a=1: (yield a)\nclass A(B, *c, m=D, **e): pass",
    "import a.b as c, d\nfrom ..e import (f as g, h,)\nfrom . import *\nglobal a, b",
    "if a: pass\nelif b:\n\tpass\nelse:\n\tif c: raise D from e\nwhile a: break\nelse: assert a, b",
    "async def f():\n async for a, b in c: continue\n else: return\n async with (a as b, c): nonlocal d",
    "try: pass\nexcept (A, B) as e  : f(e)\nexcept: pass\nelse: pass\nfinally: pass\ntry: pass\nexcept* A: pass",
    "match a, b:\n case (1 | -2) as c if c: pass\n case [None, *_], (d, *e,): pass\n case {'k': F(g, h=i.j), **k}: 0",
    "a = 1\r\n\x0cif a:\r\n    b = '''é\r\n'''\r\n",
]
NEWER = [
    ((3, 12), "type Pair[T: (int, str), *Ts, **P] = tuple[T, T]", "TypeAlias TypeVar TypeVarTuple ParamSpec"),
    ((3, 12), "def f[T](a: T): pass\nclass A[T](B): pass", "FunctionDef ClassDef"),
    ((3, 12), 'f"é{a["k"] + f"{"\\n".join(b)}"} {c  # why\n}"', "FormattedValue Subscript Call"),
    ((3, 13), "class A[T = int, *Ts = *tuple[int], **P = [int]]: pass", "ClassDef"),
    ((3, 14), "try: pass\nexcept A, B: pass", "ExceptHandler Tuple"),
    ((3, 14), "t'a {b!r:>{c}} {d + 1}'", "TemplateStr Interpolation BinOp"),
]


def described(node, *, in_string=False):
    """Python places the text of an f-string differently in each version, and 3.11 misplaces its fields too."""
    if isinstance(node, list):
        return [described(one, in_string=in_string) for one in node]
    if not isinstance(node, ast.AST):
        return repr(node)
    is_placed = not in_string or (sys.version_info >= (3, 12) and not isinstance(node, ast.Constant | ast.JoinedStr))
    place = [getattr(node, name) for name in node._attributes if is_placed]
    in_string = in_string or type(node).__name__ in ("JoinedStr", "TemplateStr")
    return type(node).__name__, place, [described(getattr(node, name), in_string=in_string) for name in node._fields]


@pytest.mark.filterwarnings("ignore:.*invalid escape sequence")
@pytest.mark.parametrize("code", SAMPLES)
def test_every_kind_of_node_is_converted(code):
    assert described(convert(code)) == described(ast.parse(code))


@pytest.mark.parametrize("module", [asyncio.tasks, dataclasses, shlex], ids=lambda module: module.__name__)
def test_a_module_of_the_standard_library_is_converted(module):
    code = inspect.getsource(module)
    assert described(convert(code)) == described(ast.parse(code))


@pytest.mark.parametrize(("since", "code", "kinds"), NEWER)
def test_newer_syntax_is_converted_on_any_interpreter(since, code, kinds):
    assert set(kinds.split()) <= {type(node).__name__ for node in ast.walk(convert(code))}


@pytest.mark.parametrize(("since", "code", "kinds"), NEWER)
def test_newer_syntax_is_converted_as_a_newer_interpreter_reads_it(since, code, kinds):
    if sys.version_info < since:
        pytest.skip("this interpreter cannot read it")
    assert described(convert(code)) == described(ast.parse(code))
