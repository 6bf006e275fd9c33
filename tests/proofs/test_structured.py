"""`yq` and `tomlq` in a proof."""

import subprocess

import pytest
from support.programs import needs
from support.proofs import commit_all, proof, script, snapshot, verify

from lintrules.proofs.redaction import HIDDEN
from lintrules.proofs.results import WITHHELD

WORKFLOW = """\
on: {pull_request: , push: {branches: [main]}}
base: &base {retries: 1, image: déjà vu}
jobs:
  test:
    <<: *base
    retries: 5
    strategy: {matrix: {python-version: [3.9, 3.10, "3.11"]}}
    steps: [{uses: checkout@v4}, {run: pytest, name: Test}]
answer: yes
date: 2024-01-02
ports: 22:22
rate: 0.5
bucket: !Ref Logs
script: !reference [.setup, script]
"""
PYPROJECT = '[project]\nversion = "1.2.0"\nrequires-python = ">=3.11"\ndependencies = ["a", "b"]\n'
# What both programs called yq print, and tomlq.
PORTABLE = {
    """yq '.on | has("pull_request")' ci.yml""": "true",
    """yq '.on | has("schedule")' ci.yml""": "false",
    """yq '.jobs.test.strategy.matrix."python-version" | length' ci.yml""": "3",
    """yq -r '.jobs.test.strategy.matrix["python-version"][2]' ci.yml""": "3.11",
    """yq '[.jobs[].steps[] | select(.uses == "checkout@v3") | .name] | length' ci.yml""": "0",
    "yq -r .jobs.test.image ci.yml": "déjà vu",
    "yq .jobs.test.retries ci.yml": "5",
    "yq -r .answer ci.yml": "yes",
    "yq -r .date ci.yml": "2024-01-02",
    "yq -r .ports ci.yml": "22:22",
    "yq .rate ci.yml": "0.5",
    "yq -r .bucket ci.yml": "Logs",
    "yq -r '.script[0]' ci.yml": ".setup",
    "cat ci.yml | yq -e -r '.on.push.branches[0]'": "main",
    "yq -r .kind all.yml | grep -c Service": "2",
    "yq -r .version package.json": "2.1.0",
    "tomlq -r .project.version pyproject.toml": "1.2.0",
    "tomlq .project.version pyproject.toml | cut -c1": '"',
    "tomlq -c .project.dependencies pyproject.toml": '["a","b"]',
}


@pytest.fixture(autouse=True)
def files(root):
    (root / "ci.yml").write_text(WORKFLOW, encoding="utf-8")
    (root / "all.yml").write_text("kind: Service\n---\nkind: Job\n---\nkind: Service\n")
    (root / "pyproject.toml").write_text(PYPROJECT)


@pytest.mark.parametrize(
    ("command", "output"),
    [
        *PORTABLE.items(),
        ("yq e '.jobs.test.strategy.matrix.python-version[0]' ci.yml", "3.9"),
        ("yq .project.requires-python pyproject.toml | cut -c3-", "3.11"),
        ("""yq '.answer + ".a-b"' ci.yml""", "yes.a-b"),
        ("yq -cS '.base | {retries, image}' -- ci.yml", '{"image":"déjà vu","retries":1}'),
        ("yq -c '.base | del(.image)' ci.yml", '{"retries":1}'),
        ("yq -e '.rate == 1' ci.yml", "false"),
    ],
)
def test_an_answer(root, command, output):
    row = verify(root, proof(command, f"`{output}`"))
    assert (row.result, row.output, row.full_reason) == ("fresh", output, "")


@needs("yq", "tomlq")
@pytest.mark.parametrize(("command", "output"), PORTABLE.items())
def test_the_real_program_gives_that_answer(root, command, output):
    assert subprocess.run(["bash", "-c", command], cwd=root, capture_output=True).stdout.decode().strip() == output


@pytest.mark.parametrize(("name", "text"), [("a b.yml", "a:\n  é: 1\n"), ("é.toml", '[a]\n"é" = 1\n')])
def test_a_bom_and_crlf_change_nothing(root, name, text):
    (root / name).write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert verify(root, proof(f"""yq '.a."é"' '{name}'""", "1")).result == "fresh"


@pytest.mark.parametrize(
    ("name", "text", "output"),
    [
        ("f.yml", "a: [!!str 5, '5', 5, !Ref 5, 0x10, 1e3, ~, True]", '["5","5",5,"5",16,1000.0,null,true]'),
        ("f.yml", "a: 12345678901234567890", "12345678901234567890"),
        ("f.yml", "x: &x {k: 1}\ny: &y {k: 2, m: 2}\na: {m: 3, <<: [*x, *y]}", '{"k":1,"m":3}'),
        ("f.yml", "a: !!python/object/apply:os.mkdir [made]", '["made"]'),
        ("f.toml", "a = [2024-01-02, 1_000.5, 1.0]", '["2024-01-02",1000.5,1.0]'),
    ],
)
def test_how_values_are_read(root, name, text, output):
    (root / name).write_text(text)
    before = snapshot(root)
    assert verify(root, proof(f"yq -c .a {name}")).output == output
    assert snapshot(root) == before


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))


@pytest.mark.parametrize(
    ("name", "text", "why"),
    [
        ("f.yml", b"mode: 0755\na: 3.10", "3.10 has no quotes"),
        ("f.yml", b"a: 0755", "0755 has no quotes"),
        ("f.yml", b"a: -.inf", "-.inf has no quotes"),
        ("f.toml", b"a = 1.20", "1.20 has no quotes"),
        ("f.yml", b"a: 1\na: 1", "line 2 repeats"),
        ("f.yml", b"a: {{ x }}", "a template"),
        ("f.yml", b"a: [", "at line"),
        ("f.yml", b"a: {<<: 1}", "no mapping"),
        ("f.yml", b"a: \x01", "character"),
        ("f.yml", b"a: \xff", "utf-8"),
        ("f.yml", b"# a: 1", "no data"),
        ("f.toml", b"", "no data"),
        ("f.toml", b"a = ", "Invalid value"),
        ("f.yml", b"a: &a [*a]", "its own anchor"),
        pytest.param("f.yml", BOMB.encode(), "aliases expanded", id="bomb"),
        pytest.param("f.yml", b"[" * 5000 + b"]" * 5000, "nest", id="deep"),
    ],
)
def test_a_file_with_no_one_meaning_is_ambiguous(root, name, text, why):
    (root / name).write_bytes(text)
    row = verify(root, proof(f"yq .a {name}", "/.*/"))
    assert (row.result, why in row.full_reason) == ("ambiguous", True), row


@pytest.mark.parametrize(
    ("command", "expected", "chain"),
    [
        ("yq .jobs.gone ci.yml", "null", ".jobs.gone"),
        ("yq '.jobs.gone | length' ci.yml", "0", ".jobs.gone"),
        ("yq '[.gone[]?] | length' ci.yml", "0", ".gone"),
        ("yq '.gone == .lost' ci.yml", "true", ".gone"),
        ("yq '(try .gone // 0) == 0' ci.yml", "true", ".gone"),
        ("yq '{gone} | length' ci.yml", "1", "gone"),
        ("""yq '.gone | has("a")' ci.yml""", "false", ".gone"),
        ("cat pyproject.toml | tomlq '.tool.gone | length' | head -1", "0", ".tool.gone"),
    ],
)
def test_a_missing_key_is_not_fresh(root, command, expected, chain):
    row = verify(root, proof(command, expected))
    assert (row.result, row.reason.partition(" is missing")[0]) == ("ambiguous", f"`{chain}`")


def test_a_key_that_has_gone_is_drift(root):
    assert verify(root, proof("yq .gone ci.yml", "1")).result == "drifted"


def test_a_filter_that_fails_or_never_ends(root):
    assert "nosuch/0 is not defined" in verify(root, proof("yq nosuch ci.yml")).full_reason
    assert "timed out" in verify(root, proof("yq 'until(false; .)' ci.yml"), seconds=1).reason


def test_nothing_of_the_project_is_imported_or_started(root, monkeypatch):
    for name in ("yaml.py", "json.py", "sitecustomize.py"):
        (root / name).write_text("open('ran', 'w')")
    script(root / "bin" / "yq", "touch ran")
    monkeypatch.setenv("PYTHONPATH", str(root))
    monkeypatch.setenv("PATH", str(root / "bin"))
    before = snapshot(root)
    assert verify(root, proof("yq .rate ci.yml", "0.5")).result == "fresh"
    assert snapshot(root) == before


def test_secrets_are_not_printed(root):
    commit_all(root)
    (root / "local.yml").write_text("password: CANARY\nhost: CANARY\n")
    assert verify(root, proof("yq .password local.yml", "x")).output == HIDDEN
    assert verify(root, proof("yq .host local.yml", "x"), show_output=False).output == WITHHELD
    assert "CANARY" not in str(verify(root, proof("yq '.host + 1' local.yml"), show_output=False))
