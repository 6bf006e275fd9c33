"""The project's own workflow."""

import json
import subprocess
from pathlib import Path

from support.programs import needs

from lintrules.cli import main

ROOT = Path(__file__).parents[2]
CHECKS = [
    ".venv/bin/pytest -q -n auto",
    "ruff check .",
    "ruff format --check .",
    "mypy --strict lintrules",
    "python tools/generate_rule_docs.py --check",
    "honestlint .",
    "honestlint verify",
]


def test_every_check_is_enforced(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    assert main(["gates", "--format", "json"]) == 0
    states = [(check["command"], check["state"]) for check in json.loads(capsys.readouterr().out)["checks"]]
    assert set(states) >= {(command, "enforced") for command in CHECKS}
    assert {state for _, state in states} == {"enforced"}


@needs("actionlint")
def test_actionlint_accepts_it():
    result = subprocess.run(["actionlint", ".github/workflows/ci.yml"], cwd=ROOT, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")
