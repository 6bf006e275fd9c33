"""`cmp` and `diff`, of files and of outputs."""

import subprocess

import pytest
from support.programs import needs
from support.proofs import ROUTES, commit_all, proof, snapshot, verify

from lintrules.proofs.results import WITHHELD

pytestmark = needs("jq")


@pytest.fixture(autouse=True)
def files(root):
    texts = {"copy.txt": ROUTES, "short.txt": ROUTES[:7], "VERSION": "2.1.0\n", "empty": "", "void": ""}
    texts |= {"pyproject.toml": '[project]\nversion = "2.1.0"\n', "other.json": '{"version": "3.0.0"}'}
    for name, text in texts.items():
        (root / name).write_text(text)


@pytest.mark.parametrize(
    "command",
    [
        *(f"{start} routes.txt {other}.txt" for start in ("cmp", "diff -u") for other in ("copy", "short")),
        *("cmp -s routes.txt copy.txt", "cmp -s routes.txt short.txt", "diff -q -- routes.txt VERSION"),
        "jq -r .version package.json | diff - VERSION",
        "cat other.json | jq -r .version | cmp <(cat VERSION | head -1) -",
        "diff <(jq .version package.json) <(jq .version other.json)",
        "diff <(grep GET routes.txt | sort) <(head -3 copy.txt)",
    ],
)
def test_the_answer_is_that_of_a_shell(root, command):
    agrees = subprocess.run(["bash", "-c", command], cwd=root, capture_output=True).returncode == 0
    before = snapshot(root)
    results = [verify(root, proof(command, expected)).result for expected in ("true", "false")]
    assert results == (["fresh", "drifted"] if agrees else ["drifted", "fresh"])
    if "-s" not in command.split():
        assert verify(root, proof(command, '""')).result == results[0]
    assert snapshot(root) == before


def test_a_value_in_two_formats(root):
    cell = proof("diff <(jq -r .version package.json) <(tomlq -r .project.version pyproject.toml)", '""')
    assert verify(root, cell).result == "fresh"
    (root / "pyproject.toml").write_text('[project]\nversion = "2.2.0"\n')
    row = verify(root, cell)
    assert (row.result, row.output) == ("drifted", "1c1\n< 2.1.0\n---\n> 2.2.0")


def test_the_output_names_no_scratch_file(root):
    assert (
        verify(root, proof("diff -q <(cat routes.txt) VERSION")).output == "Files <(cat routes.txt) and VERSION differ"
    )


@pytest.mark.parametrize(
    ("command", "why"),
    [
        ("cmp -s gone lost", "does not exist"),
        ("cmp -s empty void", "compared nothing"),
        ("diff src src/deep", "is a folder"),
        ("diff <(cat gone) <(cat lost)", "does not exist"),
        ("diff <(grep X routes.txt) <(grep X copy.txt)", "compared nothing"),
        ("grep X routes.txt | diff - empty", "compared nothing"),
        ("diff <(jq . routes.txt) <(jq . copy.txt)", "`jq` exited"),
        ("diff <(test -e VERSION) <(test -e empty)", "prints nothing"),
        ("diff <(jq .gone package.json) <(yq .gone pyproject.toml)", "`.gone` is missing"),
        ("diff <(jq '.gone | length' package.json) <(jq '.gone | length' other.json)", "`.gone` is missing"),
        ("""diff <(jq 'getpath(["a"])' package.json) <(jq 'getpath(["a"])' other.json)""", "compared nothing"),
        ("jq -s '.[0].gone == .[1].gone' package.json other.json", "`.[0].gone` is missing"),
        ("cat package.json other.json | jq -se '.[0].gone == .[1].gone'", "`.[0].gone` is missing"),
    ],
)
def test_nothing_does_not_agree_with_nothing(root, command, why):
    row = verify(root, proof(command, "true"))
    assert (row.result, why in row.reason) == ("ambiguous", True), row


@pytest.mark.parametrize(
    ("program", "expected"), [(".gone", "null"), (".gone == null", "true"), (".env == .env", "true")]
)
def test_plain_jq_may_still_ask_after_a_missing_key(root, program, expected):
    assert verify(root, proof(f"jq '{program}' package.json", expected)).result == "fresh"


def test_a_side_may_be_longer_than_a_rows_output(root):
    (root / "long").write_bytes(b"\xff line\r\n" * 50_000)
    commit_all(root)
    assert verify(root, proof("git show HEAD:long | cmp - long", "true")).result == "fresh"


def test_a_side_that_never_ends(root):
    row = verify(root, proof("diff <(jq -n 'until(false; .)') VERSION", "false"), seconds=0.5)
    assert (row.result, row.reason) == ("ambiguous", "timed out after 0.5 s")


@needs("curl")
def test_a_server_is_asked_once_and_its_reply_withheld(root, server):
    commit_all(root)
    row = verify(root, proof(f"diff <(curl {server.url} | jq -r .status) VERSION", "/./"), show_output=False)
    assert (row.result, row.output, len(server.requests)) == ("fresh", WITHHELD, 1)
