"""The options that we claim, against the tools themselves."""

import subprocess

import pytest
from support.hosts import extract
from support.programs import needs


def cases(command, name, *contents):
    return [pytest.param(command.split(), name, content, marks=needs(command.split()[0])) for content in contents]


RULE = "all:\n\tCODE\n"
TASK = "version: '3'\ntasks:\n  all:\n"
SETTINGS = [
    *cases("bash a.sh", "a.sh", "#!/bin/bash\nCODE\n"),
    *cases(
        "make all",
        "Makefile",
        RULE,
        "# Title\n\n.POSIX:\n" + RULE,
        ".ONESHELL:\n" + RULE,
        ".ONESHELL:\nSHELL = /bin/sh\n" + RULE,
        RULE + "SHELL := /bin/bash -e # note\n",
        "SHELL ?= /bin/bash -o pipefail\n" + RULE,
        ".SHELLFLAGS := -ec\n" + RULE,
    ),
    *cases("npm run -s --no-update-notifier all", "package.json", '{"scripts": {"all": "CODE"}}'),
    *cases(
        "just all",
        "justfile",
        "all:\n  CODE",
        "set shell := ['bash', '-ec']\nall:\n  CODE\n",
        "set shell := ['bash', '-eo', 'pipefail', '-c']\nall:\n  #!/usr/bin/env bash\n  CODE\n",
        "x := `CODE`\nall:\n",
    ),
    *cases("task all", "Taskfile.yml", TASK + "    cmds:\n      - CODE\n"),
    *cases(
        "make all",
        "Makefile",
        "SHELL := bash\n.SHELLFLAGS := -eu -o pipefail -c\n" + RULE,
        "all: SHELL := /bin/bash -o pipefail\nall: dep\ndep:\n\tCODE\n",
        "other: SHELL := /bin/bash -o pipefail\n" + RULE,
        "a%: SHELL := /bin/bash -e\n" + RULE,
        "SHELL := bash\nexport SHELLOPTS := errexit:pipefail\n" + RULE,
    ),
    *cases(
        "just all",
        "justfile",
        "set unstable\n[script]\nall:\n  CODE\n",
    ),
    *cases(
        "task all",
        "Taskfile.yml",
        TASK + "    set: [pipefail]\n    cmd: CODE\n",
        TASK + "    set: [pipefail]\n    preconditions:\n      - CODE\n",
        TASK + "    set: [pipefail]\n    vars:\n      X:\n        sh: CODE\n",
    ),
]


def run(root, command, name, content):
    """The fragment, and whether the tool failed."""
    (fragment,) = extract(root, {name: content}).fragments
    return fragment, subprocess.run(command, cwd=root, capture_output=True).returncode != 0


@pytest.mark.parametrize(("command", "name", "content"), SETTINGS)
@pytest.mark.parametrize(("option", "probe"), [("errexit", "false; true"), ("pipefail", "false | true")])
def test_options(tmp_path, command, name, content, option, probe):
    fragment, failed = run(tmp_path, command, name, content.replace("CODE", probe))
    assert getattr(fragment.shell, option) == failed
