"""A rule is imported and run only for a graph that holds something for it."""

import subprocess
import sys

import pytest

from lintrules.engine import needs
from lintrules.rules import catalogue

LIST_MODULES = "import sys; from lintrules.cli import main; main(sys.argv[1:]); print(*sys.modules)"
HEAVY = {
    "lintrules.analysis.assess",
    "lintrules.link.calls",
    "lintrules.link.callers",
    "lintrules.repairs",
    "lintrules.rules.bounds.dropped_bound",
    "lintrules.rules.status.masked_substitution",
    "lintrules.frontends.python",
    "libcst",
    "yaml",
}


def loaded_for(command, folder):
    argv = [sys.executable, "-c", LIST_MODULES, "-c", command]
    return set(subprocess.run(argv, cwd=folder, capture_output=True, text=True, check=True).stdout.split())


def test_each_row_names_a_rule():
    assert set(needs.NEEDS) <= set(catalogue.families())


@pytest.mark.parametrize("command", ["git status --short && ls | wc -l", "make test", "./build.sh"])
def test_a_clean_command_loads_nothing_heavy(command, tmp_path):
    assert loaded_for(command, tmp_path) & HEAVY == set()


def test_a_faulty_command_loads_the_analysis(tmp_path):
    assert {"lintrules.analysis.assess", "lintrules.repairs"} <= loaded_for("pytest | tail -5", tmp_path)
