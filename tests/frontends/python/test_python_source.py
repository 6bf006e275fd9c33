"""Positions, comments, holes and text that does not parse."""

import re
import sys

import pytest
from support.python_flow import printed, trace

from lintrules.engine.limits import RECURSION_DEPTH
from lintrules.ir.graph import Op
from lintrules.ir.values import embedded, text_of
from lintrules.text import HOLE


@pytest.mark.parametrize(
    ("code", "written"),
    [
        ("print('é\\t| tail')", "| tail"),
        ("print('a \\x7c tail')", "\\x7c tail"),
        ("print(('a '\n   r'| tail'))", "| tail"),
        ('print("""a\n\\\n| tail""")', "| tail"),
        ("print(f'{{{a}}} | tail')", "| tail"),
        ("t = '{} {{ | tail'\nprint(t.format(a))", "| tail"),
        ("print('%s %% | tail' % a)", "| tail"),
        ("print('a ' + b + '| tail')", "| tail"),
        ("end = '| tail'\nprint(f'a {end}')", "{end}"),
        ("print('§ | tail')", "| tail"),
        ("\fif a:\n\tprint(b'a | tail')", "| tail"),
    ],
)
def test_text_in_a_string_maps_back_to_the_file(code, written):
    text = embedded(printed(trace(code))).text
    start = text.content.index("| tail")
    assert text.span(start, start + len("| tail")).source == written


def test_comments_are_tied_to_their_statements():
    flow = trace('''
        def f(a):  # header
            """Doc."""
            x = "# no comment"
            # above
            if a:
                g(1,  # beside
                  2)
        # last
    ''')
    found = {one.text: (one.span.source, one.subject and one.subject.source.split("\n")[0]) for one in flow.comments}
    assert found == {
        " header": ("# header", "def f(a):"),
        "Doc.": ('"""Doc."""', "def f(a):"),
        " above": ("# above", "if a:"),
        " beside": ("# beside", "g(1,  # beside"),
        " last": ("# last", None),
    }


def test_a_hole_is_unknown_in_code_and_in_strings():
    flow = trace("n = §\nprint('a§b')")
    assert (printed(flow).op, text_of(printed(flow)), flow.unchecked) == (Op.TEXT, f"a{HOLE}b", [])


def test_a_syntax_error_is_unchecked_unless_a_hole_may_cause_it():
    assert [(one.line, one.reason) for one in trace("a = 1\ndef f(:\n    pass\n").unchecked] == [
        (2, "Python syntax error")
    ]
    assert trace("a = 1 §\n").unchecked == []


@pytest.mark.parametrize(
    "script",
    [
        "textwrap.dedent('\\n    a = 1\\n    if a:\\n        print(a)\\n')",
        "f'print({name!r})'",
        "'print(%r)' % name",
        "'print({!r})'.format(name)",
    ],
)
def test_code_that_is_put_together_for_another_python_is_no_syntax_error(script):
    code = f"import subprocess, textwrap\nname = 'two words'\nsubprocess.run(['python3', '-c', {script}])"
    assert trace(code).unchecked == []


@pytest.mark.parametrize(("program", "unchecked"), [("python2.7", 0), ("python3", 1)])
def test_code_for_python_2_is_out_of_scope(program, unchecked):
    assert len(trace(f"import subprocess\nsubprocess.run(['{program}', '-c', 'print a'])").unchecked) == unchecked


def test_text_without_a_sign_is_not_parsed():
    assert trace("def f(:", re.compile("subprocess")).unchecked == []


def test_syntax_newer_than_the_interpreter_is_read():
    flow = trace('type Pair[T] = tuple[T, T]\ndef f[T](a: T): print(f"{a["key"]}")')
    assert (flow.unchecked, printed(flow).inputs[0].name) == ([], "key")


@pytest.mark.parametrize("operator", [" + ", " or ", " "])
def test_a_long_chain_is_traced_and_placed(operator):
    sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_DEPTH))
    chain = operator.join(["'a'"] * 500)
    assert printed(trace(f"print({chain})")).span.source == chain
