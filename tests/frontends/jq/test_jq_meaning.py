"""The graph's claims about a filter, held against runs of libjq."""

import random

import jq
import pytest
from support.jq_flow import trace

from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import downstream
from lintrules.ir.evaluation import NOTHING, UNSURE
from lintrules.ir.graph import Act, Op
from lintrules.knowledge.jq import builtins

RUNS = [{"id": number, "ok": number % 3 == 0} for number in range(30)]


def outputs(source, value):
    """None if it fails."""
    program = jq.compile(source)
    try:
        return program.input_value(value).all()
    except ValueError:
        return None


def graph_depends_on_total(source):
    traced = trace(source)
    totals = [field for field in traced.flow.values[Op.FIELD] if field.name == "total_count"]
    affected = {value for total in totals for value in downstream(total)}
    raises = traced.flow.effects[Act.RAISE]
    tests = {guard.test for effect in raises for region in effect.region.outward() for guard in region.guards}
    return traced.output in affected or not affected.isdisjoint(tests)


def run_depends_on_total(source):
    first, second = (outputs(source, {"total_count": total, "runs": RUNS}) for total in (30, 2450))
    assert first is not None
    return first != second


@pytest.mark.parametrize(
    "source",
    [
        ".runs | length",
        ".total_count",
        "{total_count, runs} | .runs | length",
        "{total_count, seen: (.runs | length)}",
        "{total_count, seen: (.runs | length)} | select(.seen > 0) | .seen",
        '"\\(.runs | length) of \\(.total_count)"',
        ".total_count as $total | .runs | length",
        ".total_count as $total | .runs | length | [., $total]",
        ". as {$total_count, $runs} | $runs | length",
        ". as {$total_count, $runs} | $total_count - ($runs | length)",
        "(.runs | length), .total_count",
        "select(.total_count == (.runs | length)) | .runs | length",
        "select(.total_count < 100) | 1",
        'if .total_count > (.runs | length) then error("cut") else .runs | length end',
        'if .total_count > 100 then "many" elif .runs == [] then "none" else "few" end',
        '(.total_count <= 100 or error("cut")) as $whole | .runs | length',
        '(.total_count | select(. < 100)) // error("cut") | 1',
        "def second(f; g): g; second(.total_count; .runs) | length",
        "def both(f; g): [f, g]; both(.total_count; .runs | length)",
        ".total_count as $t | reduce .runs[] as $run (0; . + 1)",
        ".total_count as $t | reduce .runs[] as $run (0; . + 1 / $t)",
        ".total_count as $t | [foreach .runs[] as $run (0; . + 1; . / $t)]",
        ".seen = .total_count | .runs | length",
        ".seen = .total_count | .seen",
        ".total_count = 1 | .total_count",
        "del(.total_count) | .total_count",
        "del(.runs) | .total_count",
        ".total_count += 1 | .total_count",
        ". + {total_count: 1} | .total_count",
        "{(.total_count | tostring): 1}",
    ],
)
def test_dependence_on_the_total(source):
    assert graph_depends_on_total(source) == run_depends_on_total(source)


def generated_number(rng, depth):
    """A filter for a positive number. No form cancels a part that it carries."""
    if depth == 0:
        return rng.choice(["$page.total_count", "($page.runs | length)", "($page.runs | map(.id) | add)", "2"])
    form = rng.choice(
        [
            "(A + B)",
            "({a: A, b: B} | .a)",
            "({a: A} + {a: B} | .a)",
            "(A as $x | B)",
            "(A as $x | B | . * $x)",
            "(def f(g; h): h; f(A; B))",
            "([A, B] | add)",
            "({a: A} | .b = B | .a)",
            "({a: A} | .a += B | .a)",
            "(A | B)",
            "(reduce A as $x (B; . + $x))",
        ]
    )
    return "".join(generated_number(rng, depth - 1) if sign in "AB" else sign for sign in form)


def test_dependence_in_generated_filters():
    rng = random.Random(1)
    sources = [". as $page | " + generated_number(rng, 3) for _ in range(150)]
    verdicts = {source: run_depends_on_total(source) for source in sources}
    assert {source: graph_depends_on_total(source) for source in sources} == verdicts
    assert set(verdicts.values()) == {True, False}


def supposed(source, value):
    """As `outputs`, or UNSURE."""
    traced = trace(source)
    supposition = Supposition({traced.subject: value})
    if any(supposition.reaches(effect) for effect in traced.flow.effects[Act.RAISE]):
        return None
    known = supposition.value(traced.output)
    return known if known is UNSURE else [] if known is NOTHING else [known]


ON_AN_EMPTY_LIST = """
length ¦ add ¦ add // 0 ¦ max ¦ min_by(.a) ¦ any ¦ all ¦ any(.a) ¦ all(.a) ¦ any(.[]; .a) ¦ all(.[]; .a) ¦ first
last.a ¦ nth(2) ¦ first(.[]) ¦ .[0].a // "none" ¦ .[] ¦ .[].a ¦ .[] | 1 ¦ .[] | [.a] ¦ .[] | {a: 1, b: .b}
.[] | 1 + .a ¦ .[] | .a // 0 ¦ .[] | if .a then 1 else 2 end ¦ .[] as $x | 1 ¦ map(1) | length ¦ .[:5] ¦ .[1:]
map(select(.a)) | length ¦ [limit(3; .[])] ¦ sort_by(.a) ¦ unique | length ¦ group_by(.a) ¦ reverse ¦ flatten
keys ¦ to_entries ¦ join(",") ¦ tostring ¦ "\\(length) runs" ¦ length > 0 and all(.a) ¦ length == 0 | not
isempty(.[]) ¦ index("a") ¦ contains(["a"]) ¦ has(0) ¦ arrays ¦ numbers ¦ values ¦ type ¦ max < 1
0 > max ¦ select(length > 0) ¦ select(length == 0) | "none" ¦ if length > 0 then "some" else "none" end
if length > 9 then 2 elif length > 0 then 1 else 0 end ¦ if . then 1 end ¦ reduce .[] as $x (7; . + 1)
foreach .[] as $x (0; 1) ¦ (.[] | select(.a)) // "none" ¦ if length == 0 then error("none") else . end
if length > 0 then error("some") else 1 end ¦ .[0] // error("none") ¦ .[] // error("none") ¦ . // error("none")
.[] | error ¦ .[] as $x | error("x") ¦ .[] | if .a then . else error end ¦ select(length == 0) | error
length > 0 or error("none") ¦ length > 0 and error("some") ¦ . - ["a"] ¦ length % 2 ¦ add + 1
"""


@pytest.mark.parametrize("source", ON_AN_EMPTY_LIST.strip().replace(" ¦ ", "\n").split("\n"))
def test_an_empty_list(source):
    assert supposed(source, []) == outputs(source, [])


@pytest.mark.parametrize(
    "source",
    [
        ".runs | length",
        ".runs // []",
        "[.runs[]?] | length",
        ".a.b // 0",
        ".runs | arrays | length",
        ".n | numbers",
        ".n > 0",
        ".n < 1",
        ".n == 0",
        ".n | values",
        'has("runs")',
        '.runs // error("no runs")',
        '"\\(.n)"',
        '.text // "" | split("\\n") | length',
    ],
)
def test_a_reply_without_the_field(source):
    assert supposed(source, {}) == outputs(source, {})


def test_iterating_over_null_is_not_taken_for_an_empty_list():
    assert outputs("[.runs[]] | length", {}) is None
    assert supposed("[.runs[]] | length", {}) is UNSURE


def test_every_builtin_in_the_table_exists():
    real = set(jq.compile("builtins").input_value(None).first())
    for signature in builtins().keys() - real:
        assert signature.startswith("@")
        assert any(outputs(signature.removesuffix("/0"), value) for value in ("YQ==", ["a"])), signature
