import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.running import BROKEN, CLEAN, COMMAND, FAULTY

from lintrules import __version__
from lintrules.reporters import FORMATS
from lintrules.rules.catalogue import families


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(
    ("files", "status", "when_allowed"),
    [
        ({"a.sh": CLEAN}, 0, 0),
        ({"a.sh": FAULTY, "b.sh": BROKEN}, 1, 1),
        ({"a.sh": CLEAN, "b.sh": BROKEN}, 3, 0),
        ({"notes.txt": "text", "data.yml": "a: 1\n"}, 3, 0),
    ],
)
def test_exit_codes_are_the_same_in_every_format(workspace, name, files, status, when_allowed):
    workspace.write(files)
    assert workspace.run("--format", name).status == status
    assert workspace.run("--format", name, "--allow-unchecked").status == when_allowed


def test_naming_only_files_of_other_kinds_passes(workspace):
    workspace.write({"notes.txt": "text", "data.yml": "a: 1\n"})
    assert workspace.run("notes.txt", "data.yml").status == 0


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("--strcit", "unknown option `--strcit`; did you mean `--strict`?"),
        ("--select piped-stats", "did you mean `piped-status`?"),
        ("--select=", "--select was given an empty value"),
        ("--select status --ignore status", "no rule to run"),
        ("--format jsn", "did you mean `json`?"),
        ("--format", "expected one argument"),
        ("missing.sh", "missing.sh: no such file or folder"),
        ("-", "needs --stdin-filename"),
        ("- a.sh --stdin-filename b.sh", "not with other paths"),
        ("-c npm ci", "one quoted command"),
        ("-c true --fix", "-c and --fix cannot be used together"),
        ("--unsafe-fixes", "needs --fix or --diff"),
        ("--output missing/report.json", "folder that exists"),
        ("--output a.sh a.sh", "would overwrite"),
        ("--output a.sh", "would overwrite"),
        ("explain piped", "did you mean `piped-status`?"),
        ("explain", "RULE"),
    ],
)
def test_a_wrong_call_says_why_and_exits_2(workspace, arguments, expected):
    workspace.write({"a.sh": FAULTY})
    status, out, err = workspace.run(*arguments.split())
    assert (status, out) == (2, "")
    assert expected in err


def test_options_and_paths_mix_in_any_order(workspace):
    workspace.write({"a.sh": FAULTY, "b.sh": FAULTY, "-c.sh": FAULTY, "d.sh": FAULTY})
    assert len(workspace.found("b.sh", "--select", "proofs, status", "a.sh", "--", "-c.sh")) == 3


def test_json_has_the_published_fields(workspace):
    workspace.write({"ci/a.sh": FAULTY, "ci/b.sh": BROKEN})
    report = workspace.report()
    (finding,) = report["findings"]
    types = dict.fromkeys(["rule", "path", "message", "help", "fingerprint"], str)
    types |= dict.fromkeys(["line", "column", "end_line", "end_column"], int) | {"strict": bool, "related": list}
    assert {key: type(finding[key]) for key in types} == types
    assert (report["version"], finding["path"], finding["line"]) == (1, "ci/a.sh", 3)
    assert {"path", "line", "column", "message"} <= finding["related"][0].keys()
    assert {"path", "line", "reason"} <= report["unchecked"][0].keys()
    assert {"files_found": 2, "files_checked": 1, "ignored": 0, "baselined": 0}.items() <= report["summary"].items()


def test_one_command(workspace):
    status, out, _ = workspace.run("-c", "npm ci | tail")
    assert status == 1
    assert "--> <command>:1:" in out
    assert "1 | npm ci | tail" in out
    assert [workspace.run("-c", command).status for command in ("npm ci", "if true; then")] == [0, 3]


def test_a_shell_command_loads_nothing_heavy(workspace):
    program = "import sys; from lintrules.cli import main; main(['-c', 'ls | wc -l']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "lintrules.engine.check" in loaded
    assert not {"libcst", "yaml", "regex", "pygls", "markdown_it", "pathspec", "multiprocessing"} & set(loaded)


def test_standard_input_stands_in_for_the_named_file(workspace):
    workspace.write({"ci/a.sh": CLEAN})
    status, out, _ = workspace.spawn("-", "--stdin-filename", "ci/a.sh", stdin=FAULTY.encode())
    assert status == 1
    assert "--> ci/a.sh:3:" in out
    assert workspace.spawn("-", "--stdin-filename", "new/b.sh", stdin=b"\0").status == 3


def test_output_goes_to_the_file_and_the_summary_to_the_user(workspace):
    workspace.write({"a.sh": FAULTY})
    assert workspace.run("--format", "json", "--output", "out.json") == (1, "", "1 finding. Checked 1 of 1 file.\n")
    assert Path("out.json").read_text() == workspace.run("--format", "json").out


def test_statistics_have_denominators_and_keep_out_of_json(workspace):
    workspace.write({"a.sh": FAULTY + "npm test | tail\n", "b.sh": "# honestlint: ignore\n"})
    table = "piped-status  2 of 3 findings, in 1 of 2 files\nbad-ignore    1 of 3 findings, in 1 of 2 files\n"
    assert workspace.run("--strict", "--statistics").out.endswith(table)
    _, out, err = workspace.run("--strict", "--statistics", "--format", "json")
    assert (len(json.loads(out)["findings"]), err) == (3, table)


def test_a_closed_pipe_ends_quietly(workspace):
    workspace.write({"a.sh": FAULTY})
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(COMMAND, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_version(workspace):
    assert workspace.spawn("--version") == (0, f"honestlint {__version__}\n", "")


def test_rules_and_explain(workspace):
    listed = [line.split()[0] for line in workspace.run("rules").out.splitlines() if line.startswith("  ")]
    assert listed == list(families())
    page = workspace.run("explain", "bad-ignore").out
    assert page.startswith("# bad-ignore\n\nAn ignore comment")
    assert "`warm.sh`:\n\n```sh\n#!/usr/bin/env bash\n" in page


def test_the_docs_generator_notices_changed_and_orphaned_pages(tmp_path):
    def generate(*flags):
        tool = Path(__file__).parents[2] / "tools" / "generate_rule_docs.py"
        return subprocess.run([sys.executable, tool, tmp_path, *flags], capture_output=True, text=True)

    generate()
    assert generate("--check").returncode == 0
    (tmp_path / "bad-ignore.md").rename(tmp_path / "retired.md")
    check = generate("--check")
    assert (check.returncode, "bad-ignore.md" in check.stderr, "retired.md" in check.stderr) == (1, True, True)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ('"$@" - --stdin-filename a.sh <&-', "standard input is closed"),
        ('mkdir gone; cd gone; rmdir ../gone; "$@"', "the working directory no longer exists"),
    ],
)
def test_broken_surroundings_are_a_wrong_call(workspace, script, cause):
    done = subprocess.run(["bash", "-c", script, "bash", "honestlint"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (2, f"honestlint: error: {cause}\n")
