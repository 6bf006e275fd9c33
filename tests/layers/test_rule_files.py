"""A rule is one file, and reads the graph: no source text, no syntax tree and no regular expression."""

import ast

import pytest
from support.layers import breaches, each_rule, file_of, imported, last_name, modules, tree_of

from lintrules.rules.catalogue import families

TEXT_MODULES = ("re", "regex", "fnmatch", "shlex", "ast", "libcst", "tokenize", "lintrules.syntax")
SHARED = {"rules/catalogue.py", "rules/documentation.py", "rules/rule.py"}
TEXT_ATTRIBUTES = {"content", "line_starts", "comments", "read_text", "read_bytes"}
TEXT_OF = {
    "source": ("span", "subject", "extent", "through"),
    "line": ("file",),
    "literal": ("source",),
    "read": ("project",),
    "search": ("project",),
}
"""Attributes that give text only on an object whose name ends so. A hazard's `source` is no text, but a span's is."""


def reads_of_text(tree):
    banned = (*TEXT_MODULES, *(f"lintrules.rules.{family}" for family in families().values()), "")
    for node in ast.walk(tree):
        if any(f"{name}.".startswith(f"{module}.") for name in imported(node) for module in banned):
            yield node
        match node:
            case ast.Attribute(attr=name, value=owner):
                is_syntax = getattr(owner, "attr", "") == "node"
                if is_syntax or name in TEXT_ATTRIBUTES or last_name(owner).endswith(TEXT_OF.get(name, ())):
                    yield node
            case ast.Call(func=ast.Name(id="open" | "__import__" | "import_module")):
                yield node


def is_helper(path, tree):
    holds_code = len(tree.body) > bool(ast.get_docstring(tree))
    return holds_code if path.endswith("/__init__.py") else path not in SHARED


@each_rule()
def test_a_rule_reads_no_text(rule):
    assert not (found := breaches(reads_of_text, file_of(rule))), found


def test_rules_have_no_helper_modules():
    assert set(modules("rules")) > SHARED
    assert [path for path in modules("rules") if is_helper(path, tree_of(path))] == []


@pytest.mark.parametrize(
    "code",
    [
        "import re",
        "def f():\n    from re import search",
        "from lintrules import syntax",
        "from lintrules.syntax.shell import nodes",
        "from lintrules.rules.status.piped_status import lost",
        "from . import _pipes",
        "'|| true' in command.span.source",
        "first.span.through(last.span).source",
        "flow.fragment.text.content",
        "span.file.line(3)",
        "[each.text for each in flow.comments]",
        "command.node.words",
        "flow.project.search(path, 'fetch-depth')",
        "open(path)",
    ],
)
def test_a_read_of_text_is_seen(code):
    assert list(reads_of_text(ast.parse(code)))


def test_a_read_of_the_graph_is_allowed():
    code = "import reprlib\nfrom lintrules.sources import pages\nMark(hazard.source.place.span, f'{command.span.line}')"
    assert not list(reads_of_text(ast.parse(code)))


@pytest.mark.parametrize("path", ["rules/status/_pipes.py", "rules/status/__init__.py", "rules/helpers.py"])
def test_a_helper_module_is_seen(path):
    assert is_helper(path, ast.parse('"""Pipes."""\ndef lost(): ...'))
