import pytest
from support.jq_flow import read, trace

from lintrules.analysis.uses import Role, uses
from lintrules.frontends.jq.lowering import MAX_DEPTH, MAX_STEPS
from lintrules.ir.graph import Act, Op
from lintrules.ir.values import embedded, upstream


def spine(value):
    """The ops from the input to the value, along each one's first input."""
    steps = []
    while value.inputs:
        steps.append(f"{value.op.name}:{value.name}".rstrip(":"))
        value = value.inputs[0]
    return " ".join(reversed(steps))


@pytest.mark.parametrize(
    "source",
    [
        ".runs | length",
        '.["runs"]? | length',
        ".[$key] | length",
        "{total_count, runs} | .runs | length",
        "{a: {b: .runs}} | .a.b | length",
        ". + {all: .runs} | .all | length",
        ".a.b = .runs | .a.b | length",
        ".total_count = 0 | .runs | length",
        "del(.total_count, .a.b) | .runs | length",
        "(.a, .b) = .runs | .a | length",
        ".runs |= length | .runs",
        ".runs as $runs | $runs | length",
        ". as {runs: $all} | $all | length",
        "def count(f): f | length; count(.runs)",
        "def count($list): list | length; count(.runs)",
        "def f: .runs; def g: f; def f: .other; g | length",
        "label $out | try (.runs | debug | length)",
    ],
)
def test_every_spelling_of_a_count_gives_the_same_graph(source):
    assert spine(trace(source, key="runs").output) == "FIELD:runs COUNT:length"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("map(select(.a)) | length", "ITEM FILTER:if LIST COUNT:length"),
        ("[.[] | select(.a)] | length", "ITEM FILTER:if LIST COUNT:length"),
        ("map(.size) | add", "ITEM FIELD:size LIST REDUCE:sum"),
        ("any(.ok)", "ITEM FIELD:ok LIST REDUCE:any"),
        ("max_by(.id).id", "REDUCE:max FIELD:id"),
        ("reduce .[] as $x (0; . + 1)", "ITEM LIST REDUCE:fold"),
        ("sort_by(.id) | last", "MAP:sort PICK:last"),
        (".[0].id // 0", "PICK:first FIELD:id FALLBACK://"),
        (".[3]", "PICK:index"),
        (".[:10]", "CUT:head"),
        (".[-10:]", "CUT:tail"),
        (".[-$n:]", "CUT:tail"),
        (".[1:]", "MAP:text"),
        ("limit(5; .[])", "ITEM LIST CUT:head ITEM"),
        ("length > 0", "COUNT:length COMPARE:>"),
        ('"\\(length) runs"', "COUNT:length TEXT"),
        ("{n: length} | select(.n > 1) | .n", "COUNT:length FILTER:if"),
        ("def length: .size; length", "FIELD:size"),
        ("def length: length; length", "UNKNOWN:length"),
        ("1 | input | length", "MAP:same COUNT:length"),
    ],
)
def test_ops(source, expected):
    assert spine(trace(source).output) == expected


@pytest.mark.parametrize(("source", "size"), [(".[:10]", 10), (".[0:10]", 10), (".[-3:]", 3), ("[.[]][:$n]", 7)])
def test_a_cut_knows_its_size(source, size):
    assert trace(source, n=7).output.inputs[1].constant == size


def test_values_point_at_what_the_user_wrote():
    traced = trace(".data.runs[] | first(.id)")
    spans = {value.span.source for value in upstream(traced.output)}
    assert spans == {"", ".data", ".data.runs", ".data.runs[]", ".id", "first(.id)"}


def test_a_string_maps_back_to_the_file():
    text = embedded(trace('1 | "select \\(.a) from\\tt"').output).text
    assert (text.span(0, 6).source, text.span(9, 13).source) == ("select", " from\\tt")


def test_a_binding_lends_its_name():
    assert trace("length as $total | limit($total; 1) | $total").flow.values[Op.COUNT][0].names == ("total",)


def test_a_hole_is_data_as_an_operand_and_code_as_a_stage():
    assert trace("length < §").output.inputs[1].name == "hole"
    assert [used.name for used in trace(".runs | §").output.inputs] == ["runs", "hole"]
    assert spine(trace(".runs_§ | length").output) == "FIELD COUNT:length"


def test_a_broken_filter_is_unchecked_at_the_error():
    traced = trace(".runs\n| map(.a]\n| length")
    (entry,) = traced.flow.unchecked
    assert (entry.line, entry.reason) == (2, "jq syntax: expected `)`, found `]`")
    assert traced.subject in traced.output.inputs


def test_a_filter_that_a_hole_may_mend_is_only_unknown():
    traced = trace(".runs § length")
    assert (traced.flow.unchecked, traced.output.op) == ([], Op.UNKNOWN)
    assert traced.subject in traced.output.inputs


def test_comments_speak_of_the_line_beside_or_below():
    comments = trace("# above\n\n.runs  # beside\n| length\n# last").flow.comments
    assert [(one.text, one.subject and one.subject.line) for one in comments] == [
        (" above", 3),
        (" beside", 3),
        (" last", None),
    ]
    assert (comments[1].subject.source, comments[0].extent.source) == (".runs", ".runs  # beside\n| length")


def test_a_file_prints_its_output():
    (printed,) = read(".runs | length").effects[Act.PRINT]
    assert spine(printed.value) == "FIELD:runs COUNT:length"


def test_a_library_returns_what_nothing_in_it_calls():
    flow = read("def runs: .runs;\ndef count: runs | length;")
    (field,) = flow.values[Op.FIELD]
    assert [(use.role, use.path[-1].op) for use in uses(field)] == [(Role.RETURNED, Op.COUNT)]


def doubling(body):
    return "def f0: .a;" + "".join(f"def f{n + 1}: {body.replace('f', f'f{n}')};" for n in range(150))


@pytest.mark.parametrize(
    ("source", "limit"),
    [
        (doubling("f + f") + "f30", f"{MAX_STEPS} steps"),
        (doubling("{a: f}") + "f150", f"{MAX_DEPTH} levels"),
        ("if . then " * 60 + "map(" * 3 + "." + ")" * 3 + " end" * 60, None),
    ],
    ids=["wide", "deep", "nested"],
)
def test_inlining_has_named_limits(source, limit):
    reasons = [entry.reason for entry in trace(source).flow.unchecked]
    assert reasons == ([f"the jq filter expands past the limit of {limit}"] if limit else [])


@pytest.mark.parametrize("link", [".[] | ", ". + ", "., ", ". // ", ".a", ".[] as $x | ", "def f: 1; "])
def test_long_chains_do_not_overflow_the_stack(link):
    traced = trace(link * 1500 + ".a")
    assert traced.flow.unchecked == []
    assert traced.subject in upstream(traced.output)
