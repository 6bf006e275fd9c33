"""Holds the graph to bash: supposing that `probe` fails and prints nothing must give what a real run gives."""

import pytest
from support.controls import run, stub

from lintrules.analysis.refusal import refusal
from lintrules.analysis.supposition import Supposition
from lintrules.frontends.trace import trace
from lintrules.hosts import command_fragment
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Act
from lintrules.ir.values import likely_text
from lintrules.knowledge.tables import Knowledge
from lintrules.project import Project, Tree
from lintrules.text import HOLE, SourceFile


def traced(tmp_path, code, additions=None):
    fragment = command_fragment(SourceFile(str(tmp_path / "job.sh"), code))
    return trace(fragment, Project(Tree(str(tmp_path), lambda root: [])), Knowledge(additions), None)


def failure_of_probe(flow):
    probe = next(command for command in flow.commands if command.program == "probe")
    return Supposition({probe.ok: Failed(1), probe.reply: ""})


@pytest.mark.parametrize(
    "code",
    [
        "x=$(probe)",
        "x=$(probe | wc -l)",
        'y=$(probe); x=$(echo "$y" | wc -l)',
        'y=$(probe); x=$(printf %s "$y" | wc -l)',
        'y=$(probe); x=$(wc -l <<<"$y")',
        "x=$(probe | grep -c a || echo 0)",
        "x=$(probe || echo none)",
        "x=$(probe) || x=7",
        "y=$(probe); x=${y:-3}",
        "probe > out; x=$(sort out | head -n 1)",
        "probe | tee out >/dev/null; x=$(wc -l < out)",
        "probe; x=$?",
        "probe | cat; x=${PIPESTATUS[0]}",
        "set -o pipefail; probe | cat; x=$?",
        "x=5; for item in $(probe); do x=6; done",
        "x=0; while read -r line; do x=$((x + 1)); done < <(probe)",
        "mapfile -t lines < <(probe); x=${#lines[@]}",
        'n=$(probe); if [ "$n" -eq 0 ] 2>/dev/null; then x=zero; else x=other; fi',
        "n=$(probe); if [[ $n -eq 0 ]]; then x=zero; else x=other; fi",
        "n=$(probe); if ((n > 0)); then x=some; else x=none; fi",
        "case $(probe) in '') x=empty ;; *) x=text ;; esac",
        "f() { probe || return 4; echo on; }; f || x=failed",
        "f() { if probe; then echo yes; else echo no; fi; }; x=$(f)",
        "x=kept; (probe || x=lost)",
        "x=$(bash -c 'probe || echo child')",
    ],
)
def test_a_value_is_what_bash_gives(tmp_path, code):
    script = code + '\necho "[$x]"\n'
    flow = traced(tmp_path, script)
    stub(tmp_path, "probe", "exit 1")
    assert failure_of_probe(flow).value(flow.effects[Act.PRINT][-1].value) == run(tmp_path, "job.sh", script).stdout


@pytest.mark.parametrize(
    "code",
    [
        "set -e; probe; echo on",
        "set -e; x=$(probe); echo on",
        "set -e; export x=$(probe); echo on",
        'set -e; echo "$(probe)"; echo on',
        "set -e; x=$(probe; echo in); echo on",
        "set -e; shopt -s inherit_errexit; x=$(probe; echo in); echo on",
        "set -e; probe && true; echo on",
        "set -e; ! probe; echo on",
        "set -e; probe | cat; echo on",
        "set -eo pipefail; probe | cat; echo on",
        "set -e; f() { probe; echo in; }; f; echo on",
        "set -e; f() { probe; echo in; }; f || exit 1; echo on",
        "set -e; (probe; echo in); echo on",
        "set -e; bash -c 'probe; echo in'; echo on",
        "probe || exit 3; echo on",
        "probe || bad=1; exit ${bad:-0}",
        'x=$(probe); : "${x:?}"; echo on',
        "set -e; probe > out || true; test -s out; echo on",
        "echo first; probe",
    ],
)
def test_a_refusal_is_where_bash_fails(tmp_path, code):
    flow = traced(tmp_path, code)
    stub(tmp_path, "probe", "exit 1")
    refuses = refusal(failure_of_probe(flow)) is not None
    assert refuses == (run(tmp_path, "job.sh", code).returncode != 0)


@pytest.mark.parametrize(
    ("code", "argv"),
    [
        ("sudo -u app env A=1 timeout -k 5 60 npm ci", "npm ci"),
        ("sudo -n nice -n 5 docker ps", "docker ps"),
        ("python3 -m pytest -q", "pytest -q"),
        ("docker run --rm -v a:b image make check", "make check"),
        ('api() { gh api "$@"; }; api repos/x --paginate', "gh api repos/x --paginate"),
        ('run() { local n=$1; shift; "$@"; }; run 3 go test', "go test"),
        ('args=(pr list); args+=(-L 5); gh "${args[@]}"', "gh pr list -L 5"),
        ('tool="cargo test"; $tool --all', "cargo test --all"),
        ('curl "$base/items"', f"curl {HOLE}/items"),
    ],
)
def test_the_command_that_really_runs(tmp_path, code, argv):
    assert " ".join(traced(tmp_path, code).commands[-1].argv) == argv


@pytest.mark.parametrize(
    ("row", "code", "argv"),
    [
        ({"name": "retry", "operands": 1, "takes": ["-d"]}, "retry -d 2 5 npm ci", "npm ci"),
        ({"name": "hub", "runs": "gh api"}, "hub repos/x", "gh api repos/x"),
    ],
)
def test_a_wrapper_from_the_configuration(tmp_path, row, code, argv):
    assert " ".join(traced(tmp_path, code, {"wrappers": [row]}).commands[-1].argv) == argv


def test_a_default_is_the_likely_text(tmp_path):
    (command,) = traced(tmp_path, 'curl "${API:-https://example.com}/items"').commands
    assert likely_text(command.arguments[1]) == "https://example.com/items"


@pytest.mark.parametrize(
    "code",
    [
        "f() { f; f; }; f",
        'x=\'eval "$x"\'; eval "$x"',
        "x=a\n" + 'x="$x$x"\n' * 200 + 'echo "$x"',
        "f0() { make; }\n" + "".join(f"f{n + 1}() {{ f{n}; f{n}; }}\n" for n in range(40)) + "f40",
        "if a; then :\n" + "elif b; then :\n" * 30 + "fi",
    ],
    ids=["recursion", "eval-of-itself", "doubling-text", "doubling-calls", "elif-chain"],
)
def test_code_that_feeds_itself_gives_a_small_graph(tmp_path, code):
    assert sum(map(len, traced(tmp_path, code).values.values())) < 50_000
