"""The package's modules as syntax trees, for the tests in tests/layers."""

import ast
from functools import cache
from pathlib import Path

import pytest

import lintrules
from lintrules.rules.catalogue import families

PACKAGE = Path(lintrules.__file__).parent


def file_of(rule):
    return f"rules/{families()[rule]}/{rule.replace('-', '_')}.py"


def each_rule():
    return pytest.mark.parametrize("rule", families())


def modules(*parts):
    """The modules in these parts of the package, but for the rules' own files, which have a test each."""
    paths = {path.relative_to(PACKAGE).as_posix() for path in PACKAGE.rglob("*.py")} - set(map(file_of, families()))
    return sorted(path for path in paths if path.partition("/")[0] in parts)


@cache
def tree_of(path):
    return ast.parse((PACKAGE / path).read_text(encoding="utf-8"))


def breaches(check, *paths):
    """A line for each node that `check` yields."""
    found = ((path, node) for path in paths for node in check(tree_of(path)))
    return "\n".join(
        dict.fromkeys(f"lintrules/{path}:{node.lineno}: {ast.unparse(node)[:100]}" for path, node in found)
    )


def last_name(node):
    """`c` for `c`, `a.b.c`, `a.c(b)` and `a.c[0]`."""
    while isinstance(node, ast.Call | ast.Subscript):
        node = node.func if isinstance(node, ast.Call) else node.value
    return getattr(node, "attr", None) or getattr(node, "id", "")


def imported(node):
    """The dotted names that a statement imports."""
    if isinstance(node, ast.ImportFrom):
        return [f"{'.' * node.level}{node.module or ''}.{alias.name}" for alias in node.names]
    return [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
