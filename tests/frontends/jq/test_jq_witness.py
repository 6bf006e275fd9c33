import pytest

from lintrules.frontends.jq import witness
from lintrules.frontends.jq.witness import run
from lintrules.text import HOLE


def test_gives_the_outputs_for_each_input():
    pages = [{"total_count": total, "runs": ["é"] * 30} for total in (30, 2450)]
    assert run("(.runs | length), .total_count + $extra, .runs[0]", pages, {"extra": 1}) == [
        [30, 31, "é"],
        [30, 2451, "é"],
    ]


def test_no_output_is_not_failure():
    assert run("empty", [1], {}) == [[]]


def test_the_environment_is_empty(monkeypatch):
    monkeypatch.setenv("TOKEN", "private")
    monkeypatch.setenv("LD_LIBRARY_PATH", "/private", prepend=":")
    assert run("$ENV, env", [None], {}) == [[{}, {}]]


@pytest.mark.parametrize("source", ["last(repeat(1))", "def f: 1+f; f", "repeat(1)", '"x" * 1e9', '"x" * 2e6'])
def test_a_filter_that_passes_a_limit_gives_nothing(source):
    assert run(source, [None], {}) is None


@pytest.mark.parametrize("source", [".[]", "$missing", "missing", "| |", f'"{HOLE}"', "debug | error"])
def test_a_filter_that_fails_gives_nothing_and_prints_nothing(source, capfd):
    assert run(source, [None], {}) is None
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("directive", ['include "m" {search: "%s"}; f', 'import "m" as m {search: "%s"}; m::f'])
def test_modules_are_never_loaded(directive, tmp_path):
    (tmp_path / "m.jq").write_text("def f: 1;")
    assert run(directive % tmp_path, [None], {}) is None


def test_the_word_import_in_a_string_is_no_directive():
    assert run('"import"', [None], {}) == [["import"]]


SYSTEMS = {
    "windows": "sys.modules['resource'] = None\ndel signal.setitimer",
    "macos": """import resource
def setrlimit(which, limits, real=resource.setrlimit):
    if which == resource.RLIMIT_AS:
        raise ValueError("current limit exceeds maximum limit")
    real(which, limits)
resource.setrlimit = setrlimit""",
}


def start_child_after(prelude, folder, monkeypatch):
    script = f"import os, runpy, signal, sys\n{prelude}\nrunpy.run_path({witness._CHILD!r}, run_name='__main__')\n"
    (folder / "child.py").write_text(script)
    monkeypatch.setattr(witness, "_CHILD", str(folder / "child.py"))


@pytest.fixture(params=SYSTEMS)
def no_memory_limit(request, tmp_path, monkeypatch):
    start_child_after(SYSTEMS[request.param], tmp_path, monkeypatch)


@pytest.mark.parametrize(
    ("source", "output"),
    [
        (".runs | length", 3),
        ('[.runs[] | select(.by.name == $who and (.state | startswith("fail")))] | length', 3),
        ('.runs | map(.size) | add // 0 | "\\(.) bytes"', "6 bytes"),
        (".runs | sort_by(.size) | .[-1:] | {n: length}", {"n": 1}),
        ('any(.runs[]; .state == "queued")', False),
    ],
)
def test_usual_filters_run_where_memory_cannot_be_limited(no_memory_limit, source, output):
    page = {"runs": [{"by": {"name": "x"}, "state": "failed", "size": 2}] * 3}
    assert run(source, [page], {"who": "x"}) == [[output]]


@pytest.mark.parametrize(
    "source",
    [
        '"x" * 9',
        "[range(9)]",
        "def f: 1; f",
        ". as $all | map($all)",
        "[.[] + .[]]",
        "[select(.[])]",
        "[.[.[]]]",
        "reduce .[] as $one (.; . + .)",
        ".[9] = 1",
        " | ".join([". + ."] * 12),
        " | ".join(["[., .]"] * 12),
        " | ".join(["[tostring]"] * 12),
    ],
)
def test_a_filter_that_could_outgrow_memory_runs_only_under_a_limit(source, tmp_path, monkeypatch):
    assert run(source, [[0, 1]], {}) is not None
    start_child_after(SYSTEMS["windows"], tmp_path, monkeypatch)
    assert run(source, [[0, 1]], {}) is None


def test_an_interpreter_that_needs_its_library_path_gets_it(tmp_path, monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", "/moved/lib", prepend=":")
    start_child_after("assert '/moved/lib' in os.environ['LD_LIBRARY_PATH']", tmp_path, monkeypatch)
    assert run("length", [[1]], {}) == [[1]]
