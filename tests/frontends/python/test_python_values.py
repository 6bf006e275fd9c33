"""What expressions are lowered to, and that suppositions about them agree with running them."""

import json
import re

import pytest
from support.python_flow import named, printed, sketch, trace

from lintrules.analysis.supposition import Supposition
from lintrules.ir.graph import Act
from lintrules.ir.values import text_of
from lintrules.knowledge.python import library
from lintrules.project import ROOT
from lintrules.text import HOLE

IMPORTS = "import glob, itertools, json, os, re, shlex, shutil\nfrom pathlib import Path\n"


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("len(rows)", "COUNT:len(rows)"),
        ("sum(1 for row in rows if row)", "COUNT:len(FILTER:if(rows, ITEM(rows)))"),
        ("[row.id for row in rows]", "LIST:each(FIELD:id(ITEM(rows)), ITEM(rows))"),
        ("filter(lambda row: row > 1, rows)", "FILTER:if(rows, COMPARE:>(ITEM(rows), 1))"),
        ("max(rows, default=0)", "FALLBACK:get(REDUCE:max(rows), 0)"),
        ("rows[:5]", "CUT:head(rows, 5)"),
        ("rows[-n:]", "CUT:tail(rows, n)"),
        ("rows[:-1]", "MAP:text(rows, -1)"),
        ("itertools.islice(rows, 9)", "CUT:head(rows, 9)"),
        ("rows[-1]", "PICK:last(rows)"),
        ("body.get('items', [])", "FALLBACK:get(FIELD:items(body), LIST())"),
        ("[session.get(path) for session in pool]", "LIST:each(CALL(ITEM(pool), path), ITEM(pool))"),
        ("{'a': 1, **{'a': 2}}['a']", "2"),
        ("text or '[]'", "FALLBACK:or(text, '[]')"),
        ("hmac.compare_digest(a, b)", "COMPARE:==(a, b)"),
        ("filecmp.cmp(a, b)", "COMPARE:==(FILE(a), FILE(b))"),
        ("a.list_queues().get('Urls')", "FIELD:Urls(CALL(a))"),
        ("a not in b", "NOT(COMPARE:in(a, b))"),
        ("os.environ['TOKEN']", "TOKEN"),
        ("os.getenv('N', '5')", "FALLBACK:get(N, '5')"),
        ("re.findall('x', text)", "FILTER:regex(text, 'x')"),
        ("re.compile('x').search(text)", "COMPARE:matches(text, MAP:same('x'))"),
        ("shutil.which('jq')", "EXISTS:program('jq')"),
        ("json.load(open('a.json'))", "MAP:json(FILE('a.json'))"),
    ],
)
def test_an_expression_is_lowered(expression, expected):
    flow = trace(f"{IMPORTS}def f(rows, n, body, path, pool, text, a, b): print({expression})")
    assert sketch(printed(flow)) == expected


@pytest.mark.parametrize(
    "expression",
    [
        r"'a\tb\x41\101\u00e9\N{BULLET}\q'",
        r"r'a\tb' 'c' '''d'e'''",
        "f'{{x}} {word}' rf'\\d{word}'",
        "'{} {name} {{}}'.format(word, name=3)",
        "'{1}{0}'.format('a', 'b')",
        "'%s is 100%% %d' % (word, 3)",
        "'%(key)s' % {'key': word}",
        "' '.join(['git', word] + ['-v'])",
        "shlex.join(['echo', 'a b'])",
        "'a' + word + str(4)",
        "os.path.join('a', word, 'c')",
        "Path('a') / word / '/etc'",
        "Path('a/b/c.txt').parent",
        "Path('a/b.txt').with_name('c')",
    ],
)
def test_a_string_is_what_python_makes_of_it(expression, recwarn):
    setup = IMPORTS + "word = 'w'\n"
    names = {}
    exec(setup, names)
    assert text_of(printed(trace(f"{setup}print({expression})"))) == str(eval(expression, names))


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("Path(__file__).resolve().parents[1] / 'src'", f"{ROOT}/src"),
        ("os.path.join(os.path.dirname(__file__), 'data')", f"{ROOT}/tools/data"),
        ("Path(__file__).parent.parent.parent / 'x'", f"{HOLE}/x"),
    ],
)
def test_a_path_from_the_file_itself_is_anchored_at_the_root(expression, expected):
    assert text_of(printed(trace(f"{IMPORTS}print({expression})"))) == expected


@pytest.mark.parametrize(
    ("expression", "pattern"),
    [("Path('src').rglob('*.rs')", "src/**/*.rs"), ("glob.glob('*.yml')", "*.yml"), ("os.listdir('a')", "a/*")],
)
def test_a_listing_has_its_whole_pattern(expression, pattern):
    assert text_of(printed(trace(f"{IMPORTS}print({expression})")).inputs[0]) == pattern


@pytest.mark.parametrize(
    "expression",
    [
        "len(out.splitlines())",
        "len(out.split('\\n'))",
        "out.strip() == ''",
        "bool(out.split())",
        "json.loads(out or '[]')",
        "all(line.endswith('x') for line in out.splitlines())",
        "any('x' in line for line in out.split())",
        "[line.strip() for line in out.splitlines()]",
        "[line for line in out.split('\\n') if line.strip()]",
        "'x' not in out.lower()",
        "out.count('x') + 1",
        "len(re.findall('x', out))",
        "1 if out else 0",
        "next(iter(out.split()), 'none')",
    ],
)
def test_supposing_empty_text_gives_what_python_gives(expression):
    flow = trace(f"{IMPORTS}def f(out): print({expression})")
    supposed = Supposition({named(flow, "out"): ""}).value(printed(flow))
    assert supposed == eval(expression, {"out": "", "json": json, "re": re})


@pytest.mark.parametrize(
    "expression",
    [
        "json.loads(out)",
        "int(out.strip())",
        "out.split()[0]",
        "max(out.split())",
        "re.search('x', out).group()",
        "json.loads(out or '{}')['key']",
        "out and out.split()[0]",
        "[int(word) for word in out.split()]",
        "max(out.split(), default='')",
    ],
)
def test_an_implicit_assertion_breaks_exactly_when_python_raises(expression):
    flow = trace(f"{IMPORTS}def f(given):\n out = given.strip()\n print({expression})")
    supposition = Supposition({named(flow, "given"): ""})
    try:
        eval(expression, {"out": "", "json": json, "re": re})
        raises = False
    except (ValueError, LookupError, AttributeError):
        raises = True
    assert any(map(supposition.breaks, flow.effects[Act.ASSERT])) == raises


def test_every_row_names_a_model_and_survives_any_arguments():
    calls = [*library().functions, *(f"thing.{method}" for method in library().methods)]
    arguments = ["", "a", "a, b", "a, b, c", "*a, **b", "'', 0, None, []"]
    lines = [f" {call}({given})" for call in calls for given in arguments]
    flow = trace("def f(thing, a, b, c):\n" + "\n".join(lines))
    assert len(flow.calls) >= len(lines)
