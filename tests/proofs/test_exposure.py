"""What a proof printed reaches no ticket, and a log only if it came from tracked files."""

import json

import pytest
from support.programs import needs
from support.proofs import commit_all, proof, table, verify

from lintrules.cli import main
from lintrules.proofs.results import WITHHELD


@pytest.fixture
def run(root, monkeypatch, capsys):
    (root / ".gitignore").write_text("local\n")
    (root / "link").symlink_to("src/local")
    commit_all(root)
    (root / "src" / "local").write_text('"CANARY"\n')
    (root / "src" / "a.py").write_text("CANARY\n")
    monkeypatch.chdir(root)

    def run(cell, *arguments):
        (root / "doc.md").write_text(table(cell))
        main(["verify", *arguments])
        return "".join(capsys.readouterr())

    return run


@needs("jq")
@pytest.mark.parametrize(
    "command",
    [
        *("cat src/local", "cat routes.txt link", "grep -r CAN.RY", "cat src/a.py", "git diff", "git grep CAN.RY"),
        *("jq .a src/local", "jq -n --rawfile a src/local '$a'", "jq '. + 1' src/local", "cat src/local | cat -"),
    ],
)
@pytest.mark.parametrize("expected", ["x", "/./"])
def test_content_that_is_not_in_git_is_withheld(run, command, expected):
    cell = proof(command, expected)
    for name in ("text", "json", "tickets"):
        assert "CANARY" not in run(cell, "--format", name)
    assert WITHHELD in run(cell, "--format", "json")
    assert WITHHELD not in run(cell, "--format", "json", "--show-output")
    assert "CANARY" not in run(cell, "--format", "tickets", "--show-output")


@pytest.mark.parametrize("command", ["cat routes.txt", "git show HEAD:routes.txt", "git grep GET routes.txt"])
def test_tracked_content_is_logged_but_not_ticketed(run, command):
    assert "GET /b" in run(proof(command, "x"))
    assert "GET /b" not in run(proof(command, "x"), "--format", "tickets")


@pytest.mark.parametrize(
    ("content", "expected", "shown"),
    [
        ("42", "7", True),
        ("42", "&lt; 7", True),
        ("false", "true", True),
        ("42", "x", False),
        ("42", "/^7/", False),
        ("4" * 16, "7", False),
        ("words", "7", False),
    ],
)
def test_a_ticket_gives_only_a_compared_number_or_truth_value(root, run, content, expected, shown):
    (root / "local").write_text(content)
    body = json.loads(run(proof("cat local", expected), "--format", "tickets").partition("\n")[0])["body"]
    assert ("output:" in body, f"output: {content}\n" in body) == (shown, shown)


@needs("curl")
def test_a_servers_reply_is_withheld_unless_the_document_gives_it(root, server):
    commit_all(root)
    assert verify(root, proof(f"curl {server.url}"), show_output=False).output == WITHHELD
    assert verify(root, proof(f"curl {server.url} | cut -d'\"' -f4", "ok"), show_output=False).output == "ok"
