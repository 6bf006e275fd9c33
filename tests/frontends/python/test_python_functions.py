"""Calls, objects, changes in place and control flow."""

import pytest
from support.python_flow import named, printed, sketch, trace

from lintrules.ir.graph import Act, Op, Scope
from lintrules.ir.values import alternatives, text_of, upstream
from lintrules.text import HOLE

CARRIES_THE_SOURCE = {
    "default and keyword": "def f(a, b=source, *, c=1): return b\nprint(f(1, c=2))",
    "star arguments": "def f(*a, **k): return g(*a, **k)\ndef g(x, y): return y\nprint(f(1, y=source))",
    "closure": "def make(x):\n def inner(): return x\n return inner\nprint(make(source)())",
    "global": "def f():\n global x\n x = source\nf()\nprint(x)",
    "attribute": "class C:\n def __init__(s, x): s.x = x\n def get(s): return s.x\nprint(C(source).get())",
    "inherited": "class A:\n def f(s): return source\nclass B(A):\n def f(s): return super().f()\nprint(B().f())",
    "property": "class C:\n @property\n def x(s): return source\nprint(C().x)",
    "class method": "class C:\n x: int\n @classmethod\n def of(cls, x): return cls(x)\nprint(C.of(source).x)",
    "dataclass": "class R:\n a: int\n b: int = 0\nprint(R(1, source).b)",
    "method with no caller": "class C:\n def show(s): print(s.x)\n def __init__(s): s.x = source",
    "tuple from either return": "def f(c):\n if c: return 1, s\n return 2, s\ns = source\n_, b = f(q)\nprint(b)",
    "context manager": "@contextmanager\ndef f(): yield source\nwith f() as x: print(x)",
    "partial": "from functools import partial\ndef f(a, b): return a\nprint(partial(f, source)(2))",
    "await": "async def f(): return source\nasync def g(): print(await f())",
    "walrus": "if (x := source): print(x)",
    "set in the try, read in the handler": "try:\n x = source\n f()\nexcept OSError: print(x)",
    "capture pattern": "match source:\n case 1: pass\n case x: print(x)",
}


@pytest.mark.parametrize("name", CARRIES_THE_SOURCE)
def test_a_value_arrives_unchanged(name):
    assert sketch(printed(trace(CARRIES_THE_SOURCE[name]))) == "source"


GATHERS_THE_SOURCE = {
    "append in a loop": "xs = []\nfor x in source: xs.append(x)\nprint(xs)",
    "through a parameter": "def add(to): to.extend(source)\nxs = []\nadd(xs)\nprint(xs)",
    "a global list": "xs = []\ndef add(): xs.append(source)\nadd()\nprint(xs)",
    "a nested list": "r = {'a': []}\nr['a'].append(source)\nprint(r['a'])",
    "setdefault": "r = {}\nr.setdefault(k, []).append(source)\nprint(r)",
    "an attribute": "class C:\n def __init__(s): s.xs = []\nc = C()\nc.xs.append(source)\nprint(c.xs)",
    "a generator": "def f():\n for x in source: yield x\nprint(f())",
    "a file": "with open('a', 'w') as f: f.write(source)\nprint(open('a').read())",
}


@pytest.mark.parametrize("name", GATHERS_THE_SOURCE)
def test_a_change_in_place_is_seen_by_later_reads(name):
    flow = trace(GATHERS_THE_SOURCE[name])
    assert named(flow, "source") in upstream(printed(flow))


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("import subprocess as sp\nsp.getoutput", None),
        ("from boto3 import client as c\nc('iam').list_users()", "boto3.client().list_users"),
        ("import es\ndef f(client: es.Client | None): client.search()", "es.Client().search"),
        ("from pathlib import Path\ndef f(a): (a / 'x').unlink()", "pathlib.Path().unlink"),
        ("def f(a): a.objects.all()", "?.objects.all"),
        ("from os import *\ngetcwd()", "os.getcwd"),
    ],
)
def test_a_call_is_named_by_where_it_came_from(code, name):
    assert [call.name for call in trace(code).calls][-1:] == ([name] if name else [])


def test_only_a_function_that_nothing_calls_is_uncalled():
    flow = trace("def helper(): pass\ndef outer(): helper()\ndef again(): again()")
    assert sorted((one.name, one.called) for one in flow.functions) == [
        ("again", False),
        ("helper", True),
        ("outer", False),
    ]


def test_a_constant_argument_settles_a_wrappers_test():
    flow = trace("def f(loud=False):\n if loud: print('a')\n else: print('b')\nf()\nf(True)")
    assert [effect.value.constant for effect in flow.effects[Act.PRINT]] == ["b", "a"]


def test_calls_that_multiply_stay_within_the_budget():
    levels = "".join(f"def f{n}(x): return f{n + 1}(x) + f{n + 1}(x)\n" for n in range(40))
    assert len(trace(levels + "f0(1)").calls) < 5000


def test_an_abstract_method_does_not_end_its_caller():
    flow = trace("class C:\n def f(s): raise NotImplementedError\n def g(s):\n  s.f()\n  return 1")
    assert next(one for one in flow.functions if one.name == "g").leaves.act is Act.RETURN


def test_a_class_pattern_names_its_class():
    flow = trace("import ast\nmatch node:\n case ast.Call(): pass")
    assert sketch(named(flow, "isinstance")) == "UNKNOWN:isinstance(node, ast.Call)"


@pytest.mark.parametrize(("cases", "calls"), [("load()", ["load", "pytest.mark.parametrize"]), ("[load()]", [])])
def test_only_computed_test_cases_are_traced(cases, calls):
    flow = trace(f"@pytest.mark.parametrize('a', {cases})\ndef test_a(a): pass")
    assert [call.name for call in flow.calls] == calls


def test_a_variable_changed_in_a_loop_is_carried():
    flow = trace("page = 1\nwhile more():\n print(page)\n page += 1")
    assert printed(flow).op is Op.CARRIED


def test_handlers_name_their_exceptions_and_else_runs_outside_the_try():
    flow = trace("import json as j\ntry: f()\nexcept (j.JSONDecodeError, KeyError): x = 1\nelse: print(2)")
    assert flow.values[Op.RAISED][0].keys == ("json.JSONDecodeError", "KeyError")
    assert flow.effects[Act.PRINT][0].region.nearest(Scope.TRY) is None


@pytest.mark.parametrize(
    ("code", "codes"),
    [
        ("sys.exit()", [0]),
        ("sys.exit('no')", [1]),
        ("raise SystemExit(3)", [3]),
        ("raise SystemExit", [0]),
        ("sys.exit(0 if a else 2)", [0, 2]),
    ],
)
def test_an_exit_has_the_code_that_the_process_gives(code, codes):
    (effect,) = trace("import sys\n" + code).effects[Act.EXIT]
    assert [one.constant for one in alternatives(effect.value)] == codes


@pytest.mark.parametrize(("mode", "writes"), [("w", ["replace", "append"]), ("a", ["append"]), ("x", ["append"])])
def test_only_a_truncating_open_replaces(mode, writes):
    flow = trace(f"with open('a.txt', '{mode}') as out: print(1, file=out)")
    assert [(one.name, text_of(one.target)) for one in flow.effects[Act.WRITE]] == [(name, "a.txt") for name in writes]


@pytest.mark.parametrize(
    ("code", "commands"),
    [
        ("subprocess.run([sys.executable, '-m', 'pytest', *extra])", [f"pytest {HOLE}"]),
        ("c = ['gh', 'api']\nif a: c.append('--paginate')\nsubprocess.call(c + ['x'])", ["gh api --paginate x"]),
        ("subprocess.check_call('make all'.split())", ["make all"]),
        ("subprocess.call(shlex.split(f'git tag --format=%(x) \"a {b}\"'))", [f"git tag --format=%(x) a {HOLE}"]),
        ("os.system(f'cd {a} && make | tee log')", [f"cd {HOLE}", "make", "tee log"]),
        ("subprocess.run(['bash', '-c', 'make'])", ["bash -c make", "make"]),
        ("for c in ['make a', 'make b']: os.system(c)", ["make a", "make b"]),
    ],
)
def test_a_process_becomes_commands(code, commands):
    assert [" ".join(one.argv) for one in trace("import os, subprocess, sys\n" + code).commands] == commands


def test_a_chain_of_calls_deeper_than_the_stack_is_all_traced():
    flow = trace("".join(f"def f{n}(x): return f{n + 1}(x)\n" for n in range(1000)))
    assert len({function.name for function in flow.functions}) == 1000
