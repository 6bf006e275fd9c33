import os
import pty
import subprocess

import pytest
from support.running import COMMAND, FAULTY

from lintrules.cli import console
from lintrules.engine.report import Report
from lintrules.findings import Finding, Location, Related, Unchecked
from lintrules.reporters import render
from lintrules.text import SourceFile, Span


def report_on(code, main, *related, name="a.sh", message="message"):
    file = SourceFile(os.path.abspath(name), code)

    def at(text):
        return Location.of(Span(file, code.index(text), code.index(text) + len(text)))

    others = tuple(Related(at(text), label) for text, label in related)
    finding = Finding("some-rule", at(main), message, "repair", False, "", "lost here", others, ("note",))
    return Report([finding], files_found=1, sources={file.path: code})


def excerpt(*arguments):
    return render("text", report_on(*arguments)).split("\n  = ")[0].splitlines()[2:]


def test_the_whole_layout():
    report = report_on("#!/bin/sh\ngh api runs --jq length\n", "length", ("runs", "one page"))
    report = report._replace(unchecked=[Unchecked(os.path.abspath("b.sh"), 7, 7, "cause")], files_found=215, ignored=2)
    assert render("text", report).splitlines() == [
        "some-rule: message",
        " --> a.sh:2:18",
        "2 | gh api runs --jq length",
        "  |        ---- one page",
        "  |                  ^^^^^^ lost here",
        "  = note",
        "  = help: repair",
        "",
        "b.sh:7: unchecked: cause",
        "",
        "1 finding. Checked 214 of 215 files; 1 unchecked, 2 findings ignored.",
    ]
    assert render("concise", report).splitlines()[:2] == ["a.sh:2:18: some-rule: message", "b.sh:7: unchecked: cause"]


def test_labels_share_a_row_when_they_fit():
    assert excerpt("first and then second", "second", ("first", "origin")) == [
        "1 | first and then second",
        "  | ----- origin   ^^^^^^ lost here",
    ]


def test_marks_line_up_after_tabs_and_wide_or_combining_characters():
    assert excerpt("\t日本 e\u0301 word", "word") == ["1 |     日本 e\u0301 word", "  |            ^^^^ lost here"]


def test_a_long_stretch_is_shown_by_its_ends():
    code = "".join(f"  line{number}\n" for number in range(1, 9))
    assert excerpt(code, code[2:])[4:] == ["3 |   line3", "  |   ^^^^^", "  :", "8 |   line8", "  |   ^^^^^ lost here"]


def test_a_long_line_is_shown_in_windows():
    code, marks = excerpt("a" * 5000 + "FIRST" + "b" * 5000 + "SECOND" + "c" * 5000, "SECOND", ("FIRST", "origin"))
    assert len(code) < 160
    assert (marks.index("-"), marks.index("^")) == (code.index("FIRST"), code.index("SECOND"))


@pytest.mark.parametrize("name", ["text", "concise"])
def test_users_text_cannot_steer_a_terminal_or_a_runner(name):
    hostile = "\x1b[2J\x9b\r\u202e##[error]"
    report = report_on(f"word {hostile}", "word", name=f"::error::{hostile}\n.sh", message=f"{hostile}\n::error::")
    lines = render(name, report).split("\n")
    assert all(line.isprintable() and not line.lstrip().startswith("::") and "##[" not in line for line in lines)
    assert "\\x1b[2J" in lines[0]


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_is_for_terminals_without_no_color(workspace, no_color, coloured):
    workspace.write({"a.sh": FAULTY})
    ours, theirs = pty.openpty()
    subprocess.run(COMMAND, stdout=theirs, env={**os.environ, "NO_COLOR": no_color, "TERM": "xterm"})
    shown = os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    assert b"piped-status" in shown
    assert (b"\x1b[" in shown) == coloured
    assert "\x1b" not in workspace.run().out


@pytest.mark.parametrize(("terminal", "expected"), [(True, f"\rChecked 1 of 9 files\r{' ' * 20}\r"), (False, "")])
def test_the_progress_line_is_for_terminals_and_is_wiped(monkeypatch, capsys, terminal, expected):
    monkeypatch.setattr(console.ProgressLine, "FIRST_SECONDS", 0)
    monkeypatch.setattr("sys.stderr.isatty", lambda: terminal)
    progress = console.ProgressLine()
    progress.update(1, 9)
    progress.close()
    assert capsys.readouterr().err == expected


def test_a_name_that_is_not_utf8_and_a_narrow_locale_do_not_crash(workspace, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    workspace.write({os.fsdecode(b"caf\xe9.sh"): FAULTY.replace("-n 5", "# é")})
    status, out, err = workspace.spawn()
    assert (status, err) == (1, "")
    assert "caf\\xe9.sh:3" in out
