from textwrap import dedent

import pytest
from support.linting import fixed, lint

RULE = "unchecked-process"
HEADER = "import asyncio, json, os, re, shlex, shutil, subprocess, sys\nfrom pathlib import Path\n"


def findings(tmp_path, code, **options):
    return lint(tmp_path, {"tool.py": HEADER + dedent(code)}, select=RULE, **options)


@pytest.mark.parametrize("ending", ["", ", check=False"])
def test_the_fix_turns_the_check_on(ending, tmp_path):
    code = HEADER + 'sys.exit(len(subprocess.run(["git", "diff", "origin/main"], capture_output=True{}).stdout) > 0)\n'
    repaired = fixed(tmp_path, {"tool.py": code.format(ending)}, unsafe=True, strict=True, select=RULE)
    assert repaired["tool.py"] == code.format(", check=True")


def test_where_other_callers_check_the_finding_is_at_the_one_that_does_not(tmp_path):
    code = """
        def run(*words):
            return subprocess.run(words, capture_output=True)

        assert run("pytest").returncode == 0
        assert not run("gh", "pr", "list").stdout
    """
    (finding,) = findings(tmp_path, code, strict=True)
    assert (finding.location.line, finding.fix) == (8, None)
