import subprocess
import sys

import pytest
from support.hosts import extract, options

from lintrules.hosts import command_fragment, host_of, may_read
from lintrules.text import SourceFile


@pytest.mark.parametrize(
    ("name", "head", "host"),
    [
        ("a.sh", "", "script"),
        ("a.bats", "", "script"),
        ("a.test", "#!/bin/dash\n", "script"),
        ("run", "\ufeff#! /usr/bin/env -S LC_ALL=C bash -e\r\n", "script"),
        ("run", "#!/bin/busybox ash\n", "script"),
        ("lib.sh", "#!/bin/false\n", "script"),
        (".husky/pre-push", "npm test\n", "script"),
        ("a.sh", "#!/bin/zsh\n", None),
        ("a.sh.j2", "#!/bin/sh\n", None),
        ("LICENSE", "MIT\n", None),
        ("tool", "#!/usr/bin/python3.12\n", "python"),
        ("tool", "#!/usr/bin/env -S uv run --script\n", "python"),
        ("tool", "#!/bin/sh\n'''exec' python3 \"$0\"\n", "python"),
        ("a.jq", "", "jq"),
        ("debian/rules", "#!/usr/bin/make -f\n", "make"),
        ("Makefile.common", "", "make"),
        ("Makefile.PL", "", None),
        ("Makefile.in", "", None),
        ("Dockerfile.dev", "", "docker"),
        ("api.Dockerfile", "", "docker"),
        ("Dockerfile.dockerignore", "", None),
        ("dockerfile.go", "", None),
        (".justfile", "", "just"),
        ("package.json", "", "npm"),
        ("other.json", "", None),
        ("a.yaml", "", "yaml"),
        ("README.md", "", "markdown"),
        ("Dockerfile.go", "# licence\n" * 200 + "ARG GO=1\nFROM golang\n", "docker"),
        ("Dockerfile.py", "\ufeff# base\r\nFROM python:3\r\n", "docker"),
        ("Dockerfile.js", "from node as build\n", "docker"),
        ("Dockerfile.yml", "FROM a\n", "docker"),
        ("api-dockerfile", "FROM a\n", "docker"),
        ("Dockerfile", "#!/bin/sh\nFROM a\n", "docker"),
        ("dockerfile-lint", "#!/bin/sh\nhadolint\n", "script"),
        ("dockerfile.py", "from os import path\n", "python"),
        ("dockerfile.go", "// Copyright\npackage main\n", None),
        ("dockerfile.md", "# Title\n\nFrom here on, it builds.\n", "markdown"),
        ("Dockerfile.db", "SQLite format 3\0", None),
        ("Dockerfile.j2", "FROM {{ image }}\n", None),
        ("Makefile.proto", "OUT = gen\n\nall: $(OUT)\n\tprotoc\n", "make"),
        ("Makefile.go", "GO ?= go\n", "make"),
        ("Makefile.py", "test:\n\tpytest\n", "make"),
        ("Makefile_docs", "html:\n\tsphinx\n", "make"),
        ("Makefile", "#!/bin/bash\nall:\n\tcc\n", "make"),
        ("makefile.py", "X = 1\ntry:\n\tpass\n", "python"),
        ("makefile.sh", "X=1\nmake\n", "script"),
        ("makefile.js", "module.exports = {}\n", None),
        ("Makefile.toml", "[tasks.a]\n", None),
        ("Makefile.am", "all:\n\tcc\n", None),
        ("justfile.go", "test:\n    go test\n", "just"),
        ("run", "#!/usr/bin/with-contenv bashio\n", "script"),
        ("run", "#!/usr/bin/env -S -u node bash\n", "script"),
        ("run", "#!/usr/bin/env -S pkgx +jq bash@5\n", "script"),
        ("run", "#!/usr/bin/env -S poetry run python\n", "python"),
        ("run", "#!/sbin/openrc-run\n", "script"),
        ("run", "#!/usr/bin/env nix-shell\n#! nix-shell -p jq\n#! nix-shell -i bash\n", "script"),
        ("run", "#!/usr/bin/env nix-shell\n#!nix-shell -i python3 -p bash\n", "python"),
        ("run", "#!/usr/bin/env nix\n#! nix shell nixpkgs#bash --command bash\n", "script"),
        ("run.sh", "#!/usr/bin/env nix-shell\n#! nix-shell -i zsh\n", None),
        ("run.sh", "#!/opt/launcher\n", "script"),
        ("run", "#!/opt/launcher\n", None),
        ("run", "\n# note\n#!/bin/bash\n", "script"),
        ("functions", "# shellcheck shell=bash\nf() { :; }\n", "script"),
        ("deploy.txt", "#!/bin/sh\n", "script"),
        ("ci.sh.bak", "#!/bin/sh\n", "script"),
        ("wrap.py", "#!/bin/sh\nexec python3 -m a\n", "script"),
        ("lib.rs", "#![no_std]\n", None),
        (".envrc", "", "script"),
        (".bashrc", "", "script"),
        (".githooks/pre-push", "npm test\n", "script"),
    ],
)
def test_host_of(name, head, host):
    assert host_of(f"/project/{name}", head.encode()) == host


def test_a_name_can_speak_against_a_file():
    assert [may_read(name) for name in ("a.png", "a.rs", "run", "a.test")] == [False, False, True, True]


@pytest.mark.parametrize(
    ("name", "content", "shell", "role"),
    [
        ("a.sh", "#!/bin/bash -e\n", "bash errexit", "script"),
        ("a.sh", "#!/usr/bin/env -S bash -euo pipefail\n", "bash errexit pipefail", "script"),
        ("a.sh", "#!/bin/dash\n", "sh", "script"),
        ("a.sh", "#!/usr/bin/with-contenv bashio\n", "bash errexit pipefail", "script"),
        ("a.sh", "#!/usr/bin/env nix-shell\n#! nix-shell -i 'bash -e' -p jq\n", "bash errexit", "script"),
        ("a.sh", "f() { :; }\n", "bash", "library"),
        ("a.sh", "# shellcheck shell=sh\n", "sh", "library"),
        ("a.bats", "@test a { :; }\n", "bash errexit", "script"),
        (".husky/pre-commit", "#!/bin/bash\n", "sh errexit", "script"),
    ],
)
def test_scripts(tmp_path, name, content, shell, role):
    (fragment,) = extract(tmp_path, {name: content}).fragments
    assert (options(fragment), fragment.role) == (shell, role)


def test_a_typed_command_is_plain_bash():
    fragment = command_fragment(SourceFile("/command", "a | b"))
    assert (options(fragment), fragment.role) == ("bash", "typed")


def test_foreign_yaml_is_turned_away_without_a_parser():
    program = (
        "import sys; from lintrules import hosts, text;"
        "print(hosts.extract(text.SourceFile('/a.yml', 'kind: ['), None).ours, 'yaml' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["False", "False"]
