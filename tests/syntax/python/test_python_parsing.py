"""Text that does not parse, what a parse loads and prints, and the outline."""

import ast
import dataclasses
import inspect
import io
import shlex
import subprocess
import sys
import textwrap
import tokenize

import pytest

from lintrules.syntax.python.outline import outline
from lintrules.syntax.python.positions import Lines
from lintrules.syntax.python.tree import NOT_TEXT, TOO_DEEP, parse


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("a = '\0'", NOT_TEXT),
        ("a = '\ud800'", NOT_TEXT),
        ("a = " + "-" * 100_000 + "1", TOO_DEEP),
        ("a = b'a' 'b'", "Python syntax error"),
        ("a = " + "1" * 5000, "Python syntax error"),
    ],
    ids=["null", "surrogate", "deep", "mixed", "long-number"],
)
def test_text_that_cannot_be_read_says_why(code, reason):
    assert parse(code) == (reason, 0, len(code))


def test_a_syntax_error_after_newer_syntax_is_not_blamed_on_that():
    code = "type T = int\na = 1\nb = 2\nc = = 3"
    assert code[parse(code).start :] == "c = = 3"


def test_ordinary_code_raises_no_warning_and_does_not_load_libcst():
    script = r"""
import sys
from lintrules.frontends.python.module import parse
tree = parse('''a = "\\d" if 1else f"{a}"''')
print(len(tree.module.body), "libcst" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-W", "error", "-c", script], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("1 False\n", "")


@pytest.mark.parametrize("module", [dataclasses, shlex, textwrap], ids=lambda module: module.__name__)
def test_the_outline_has_every_comment_and_function(module):
    code = inspect.getsource(module)
    comments, functions = outline(code)
    tokens, lines = tokenize.generate_tokens(io.StringIO(code).readline), Lines(code)
    assert [code[start:end] for start, end in comments] == [
        one.string for one in tokens if one.type == tokenize.COMMENT
    ]
    assert {(one.name, one.start) for one in functions} == {
        (node.name, lines.stretch(node)[0]) for node in ast.walk(ast.parse(code)) if isinstance(node, ast.FunctionDef)
    }
