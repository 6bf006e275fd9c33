"""A wrong name gets a suggestion only if one is really close."""

import re

import pytest

FOREIGN = """--output-format --output-file --force-exclude --extend-select --extend-ignore --per-file-ignores --fix-only
--no-fix --no-strict --cache --cache-dir --exit-non-zero-on-fix --exit-code --isolated --preview --quiet --silent
--verbose --watch --show-settings --add-noqa --ignore-noqa --target-version --severity --shell --include --enable
--external-sources --source-path --color --norc --rcfile --list-optional --check-sourced --max-warnings --warn-error
--json --all --ex --nonsense --asdf -x -q -W"""
"""Most are ruff's or ShellCheck's, and mean nothing here."""


def suggestion(workspace, line):
    status, _, err = workspace.run(*line.split())
    assert (status, "unknown" in err) == (2, True), err
    return (re.findall(r"did you mean `(.*)`", err) or [None])[0]


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        *((line, "--warn") for line in ["--wran", "--warm=status", "--warning", "--warnings", "-warn", "--WARN"]),
        *((line, "--exit-zero") for line in ["--exit_zero", "--exitzero", "--exit-zer0"]),
        *((line, "--config") for line in ["--confg", "--conf", "--configuration", "gates --confg", "lsp --confg"]),
        ("drill --brake -- true", None),
        ("drill --braek -- true", "--break"),
        ("--excludes", "--exclude"),
        ("--stats", None),
        ("--stat", "--statistics"),
        ("--hlep", "--help"),
        ("--write-basline", "--write-baseline"),
        ("--warn piped_status", "piped-status"),
        ("--warn gate", "gates"),
        ("--warn vacuous", None),
        ("--warn SC2312", None),
        ("--warn all", None),
        ("--warn lost-status", None),
        ("--format junit", None),
        ("--format gitlb", "gitlab"),
    ],
)
def test_a_slip_a_short_form_or_an_ending_gets_one(workspace, line, meant):
    assert suggestion(workspace, line) == meant


def test_other_tools_flags_and_nonsense_get_none(workspace):
    assert {flag: found for flag in FOREIGN.split() if (found := suggestion(workspace, flag))} == {}


@pytest.mark.parametrize(
    ("key", "meant"),
    [("warnings", "warn"), ("extends", "extend"), ("include", None), ("extend-select", None), ("line-length", None)],
)
def test_a_key_is_treated_alike(workspace, key, meant):
    workspace.write({"honestlint.toml": f"{key} = []"})
    assert suggestion(workspace, ".") == meant
