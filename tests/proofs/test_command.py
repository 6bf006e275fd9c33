import json

import pytest
from support.proofs import commit_all, proof, table

from lintrules.cli import main

FRESH = proof("grep -c GET routes.txt", "3")
DRIFTED = proof("grep -c GET routes.txt", "4")
AMBIGUOUS = proof("cat gone.txt")


@pytest.fixture
def run(root, monkeypatch, capsys):
    monkeypatch.chdir(root)

    def run(*arguments):
        return main(["verify", *arguments]), capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    ("cells", "code", "status"),
    [
        ([FRESH], 0, "completed"),
        ([FRESH, "manual"], 0, "completed"),
        ([FRESH, DRIFTED], 1, "completed"),
        ([DRIFTED, AMBIGUOUS], 1, "concerns"),
        ([FRESH, AMBIGUOUS], 3, "concerns"),
        ([FRESH, "prose"], 3, "concerns"),
        ([FRESH, "manual", "manual"], 3, "concerns"),
        ([], 3, "concerns"),
    ],
)
def test_status_and_exit_code_in_every_format(root, run, cells, code, status):
    (root / "doc.md").write_text(table(*cells))
    assert [run("--format", name)[0] for name in ("text", "json", "tickets")] == [code] * 3
    assert json.loads(run("--format", "json")[1])["status"] == status
    assert f"Status: {status}" in run()[1]
    assert bool(run("--format", "tickets")[1]) == bool(code and cells)


@pytest.mark.parametrize("arguments", [["gone.md"], ["--format", "sarif"], ["--fix"]])
def test_a_wrong_call(run, arguments):
    assert run(*arguments) == (2, "")


def test_json_from_a_subfolder_runs_at_the_root(root, run, monkeypatch):
    (root / "src" / "my notes.md").write_text("\ufeff" + table(DRIFTED), newline="\r\n")
    commit_all(root)
    monkeypatch.chdir(root / "src")
    report = json.loads(run("--format", "json", "my notes.md")[1])
    assert report["rows"] == [
        {"path": "my notes.md", "line": 3, "fact": "Fact 1", "command": "grep -c GET routes.txt"}
        | {"result": "drifted", "reason": "expected 4", "output": "3"}
    ]
    assert (report["version"], report["summary"]["total"], report["summary"]["drifted"]) == (1, 1, 1)


def test_an_unreadable_document_is_a_concern_and_a_ticket(root, run):
    (root / "good.md").write_text(table(FRESH))
    (root / "bad.md").write_text(table(FRESH), encoding="utf-16")
    (root / "dangling.md").symlink_to("gone")
    (root / "dangling.sh").symlink_to("gone")
    code, output = run()
    assert code == 3
    assert "Read 1 of 3 documents" in output
    assert len(run("--format", "tickets")[1].splitlines()) == 2


def test_ignored_and_excluded_documents_are_left_out(root, run):
    (root / ".gitignore").write_text("ignored.md\n")
    (root / "honestlint.toml").write_text('exclude = ["excluded.md"]\n')
    for name, cell in {"doc.md": FRESH, "ignored.md": DRIFTED, "excluded.md": DRIFTED}.items():
        (root / name).write_text(table(cell))
    assert run()[0] == 0


def test_a_tickets_key_depends_only_on_the_document(root, run, monkeypatch):
    def keys():
        return [json.loads(line)["key"] for line in run(str(root), "--format", "tickets")[1].splitlines()]

    for name, cell in {"a.md": DRIFTED, "b.md": DRIFTED, "fine.md": FRESH}.items():
        (root / name).write_text(table(cell))
    first = keys()
    (root / "a.md").write_text("Moved down.\n\n" + table(FRESH, "prose"))
    monkeypatch.chdir(root / "src")
    assert keys() == first
    assert len(set(first)) == 2


def test_a_long_ticket_fits_an_issue_and_says_what_it_left_out(root, run):
    (root / "doc.md").write_text(table(*["prose"] * 2000))
    body = json.loads(run("--format", "tickets")[1])["body"]
    assert len(body) < 65_536
    assert "of 2000 fit here" in body


@pytest.mark.parametrize("name", ["text", "json", "tickets"])
def test_output_stays_text_and_secrets_stay_out(root, run, name):
    (root / "odd.txt").write_text("\x1b[2J\n::error::x\n##[error]x\npassword=hunter2\n")
    (root / "doc.md").write_text(table(proof("cat odd.txt", "other")))
    code, output = run("--format", name, "--show-output")
    assert code == 1
    assert [text for text in ("\x1b", "##[", "hunter2") if text in output] == []
    assert not any(line.lstrip().startswith("::") for line in output.splitlines())


def test_a_fact_cannot_leave_a_tickets_fence(root, run):
    from markdown_it import MarkdownIt

    (root / "doc.md").write_text(table(DRIFTED).replace("Fact 1", "``` [link](/x) ```` <img>"))
    html = MarkdownIt().render(json.loads(run("--format", "tickets")[1])["body"])
    assert "[link](/x)" in html
    assert "&lt;img&gt;" in html


@pytest.mark.parametrize("command", ["(" * 3000, "cat " + "$(" * 3000, "jq -n '" + "[" * 3000 + "]" * 3000 + "'"])
def test_deep_nesting_is_unrunnable(root, run, command):
    (root / "doc.md").write_text(table(proof(command)))
    assert json.loads(run("--format", "json")[1])["rows"][0]["result"] == "unrunnable"
