"""Runs the command line on a small project."""

import contextlib
import io
import json
import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
from support.linting import lint, write

from lintrules.analysis.evidence import Likelihood, SinkKind
from lintrules.analysis.hazard import Hazard, Mark, Reaches, Repair, Source
from lintrules.cli import main
from lintrules.engine import needs
from lintrules.rules import catalogue

FAULTY = "#!/bin/bash\nset -e\nnpm ci | tail -n 5\n"
CLEAN = "#!/bin/bash\nset -eo pipefail\nnpm ci | tail -n 5\n"
BROKEN = "#!/bin/bash\nif true; then\n"
SOURCING = "#!/bin/bash\nsource ./options.sh\nnpm ci | tail -n 5\n"
"""Faulty unless options.sh turns pipefail on."""
COMMAND = [sys.executable, "-m", "lintrules"]


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


class Workspace:
    """A project that is also the working directory."""

    def __init__(self, root):
        self.root = root

    def write(self, files):
        write(self.root, files)

    def run(self, *arguments):
        """In this process, which is quick, and lets forked workers see what a test has patched."""
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            status = main(list(arguments))
        return Outcome(status, out.getvalue(), err.getvalue())

    def spawn(self, *arguments, stdin=b""):
        done = subprocess.run([*COMMAND, *arguments], input=stdin, capture_output=True)
        return Outcome(done.returncode, done.stdout.decode(), done.stderr.decode())

    def report(self, *arguments):
        """The JSON report, with the exit code as `status`."""
        outcome = self.run("--format", "json", *arguments)
        assert outcome.out, outcome.err
        return {**json.loads(outcome.out), "status": outcome.status}

    def found(self, *arguments):
        """Each finding as `path:line rule`."""
        report = self.report(*arguments)
        assert not report["unchecked"], report["unchecked"]
        return [f"{each['path']}:{each['line']} {each['rule']}" for each in report["findings"]]

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


@cache
def _warm_up():
    """Loads the rules and tables here once, or every forked worker would load them again."""
    with tempfile.TemporaryDirectory() as folder:
        lint(Path(folder), {"a.sh": FAULTY})


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    _warm_up()
    root = tmp_path / "project"
    write(root, {})
    monkeypatch.chdir(root)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    return Workspace(root)


def made_up(flow, span, fix=None):
    """A hazard that shows by default."""
    source = Source(flow.root, Likelihood.CERTAIN)
    return Hazard(source, Mark(span, ""), Reaches(SinkKind.GATE_PASSES), "message", Repair("help", fix))


@pytest.fixture
def replace_rule(monkeypatch):
    """Gives a rule other `hazards`, to make what no real rule should: a crash, a hang, a bad fix."""
    if sys.platform != "linux":
        pytest.skip("workers see a patch only where they are forked")

    def replace(name, hazards):
        load = catalogue.load
        monkeypatch.delitem(needs.NEEDS, name, raising=False)
        monkeypatch.setattr(
            catalogue,
            "load",
            lambda each: load(each)._replace(hazards=hazards) if each == name else load(each),
        )

    return replace
