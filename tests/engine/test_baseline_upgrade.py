"""Entries of an earlier release, whose finding had another span, rule or level than today's."""

import json

import pytest
from support.linting import checked_alone
from support.running import CLEAN, FAULTY
from support.stored import finding_on

import lintrules
from lintrules.engine.baseline import Baseline
from lintrules.engine.fingerprint import Fingerprints, placed
from lintrules.findings import Related
from lintrules.text import SourceFile, Span

KNOWN = ("--baseline", "known.json")
STATEMENT = "npm ci | tail -n 5\n"


def store(workspace, code, marked, rule="piped-status", name="a.sh", **fields):
    """Writes `code`, and a baseline with an entry for each place where `marked` stands in it."""
    file, fingerprints = SourceFile(name, code), Fingerprints()
    spans = [Span(file, at, at + len(marked)) for at in range(len(code)) if code.startswith(marked, at)]
    assert spans
    names = [placed(fingerprints.take(rule, span), name) for span in spans]
    rows = [
        {"path": name, "rule": rule, "fingerprint": each, "strict": False, "message": "", **fields} for each in names
    ]
    workspace.write({name: code, "known.json": json.dumps({"version": 1, "findings": rows, "unchecked": []})})


def outcome(workspace, *arguments):
    """The lines of the findings that show, and how many entries are stale."""
    report = workspace.report(*KNOWN, *arguments)
    return [each["line"] for each in report["findings"]], len(report["stale_baseline"])


def held(workspace, *findings, name="a.sh"):
    file = checked_alone(workspace.root, name)
    pairs = Baseline.read("known.json").pairs(file.job, file.result._replace(findings=findings, held_back=()))
    return [pair.finding.location.line for pair in pairs]


@pytest.mark.parametrize("rule", ["piped-status", "discarded-status", "vacuous-pass"])
@pytest.mark.parametrize("marked", ["npm", "tail -n 5", "set -e\nnpm ci"])
def test_an_entry_holds_under_another_span_and_rule(workspace, marked, rule):
    store(workspace, FAULTY, marked, rule)
    assert outcome(workspace) == outcome(workspace) == ([], 0)  # The second comes from the cache.


def test_it_holds_after_the_line_has_moved_and_the_file_is_saved_otherwise(workspace):
    store(workspace, FAULTY, "tail")
    workspace.write({"a.sh": "\ufeff#!/bin/bash\r\nset -e\r\n# café\r\n\tnpm ci|tail -n 5\r\n"})
    assert outcome(workspace) == ([], 0)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (FAULTY + "npm test | tail\n", ([4], 0)),
        (FAULTY + STATEMENT, ([4], 0)),
        (FAULTY.replace("5", "6"), ([3], 1)),
        (CLEAN, ([], 1)),
    ],
    ids=["another statement", "one more copy", "an edited line", "a repair"],
)
def test_a_new_fault_shows_and_a_spent_entry_is_stale(workspace, code, expected):
    store(workspace, FAULTY, "tail")
    workspace.write({"a.sh": code})
    assert outcome(workspace, "--strict") == expected


@pytest.mark.parametrize(("copies", "expected"), [(1, (0, 1)), (2, (0, 0)), (3, (1, 0))])
def test_two_entries_hold_two_copies(workspace, copies, expected):
    store(workspace, FAULTY + STATEMENT, "tail")
    workspace.write({"a.sh": FAULTY + STATEMENT * (copies - 1)})
    lines, stale = outcome(workspace, "--strict")
    assert (len(lines), stale) == expected


def test_an_entry_of_this_release_holds_only_its_own_finding(workspace):
    store(workspace, FAULTY, "tail", release=lintrules.__version__)
    assert outcome(workspace) == ([3], 1)


def test_an_entry_whose_rule_did_not_run_holds_nothing_else(workspace):
    store(workspace, FAULTY, "tail", "stale-status")
    assert outcome(workspace, "--select", "piped-status") == ([3], 0)


def test_an_entry_for_a_bad_ignore_holds_no_fault_on_its_line(workspace):
    store(workspace, FAULTY, "tail", "bad-ignore")
    assert outcome(workspace) == ([3], 1)


@pytest.mark.parametrize("marked", ["npm", "npm ci | tail -n 5"])
def test_a_finding_that_is_now_strict_keeps_its_entry(workspace, marked):
    store(workspace, FAULTY, marked)
    workspace.write({".gitattributes": "a.sh linguist-generated\n"})
    assert workspace.report()["summary"]["strict_hidden"] == 1
    report = workspace.report(*KNOWN)
    assert (report["summary"]["strict_hidden"], report["stale_baseline"]) == (0, [])
    workspace.run("--write-baseline", "known.json")
    assert outcome(workspace, "--strict") == ([], 0)


@pytest.mark.parametrize("strict", [False, True])
def test_writing_again_renames_the_entry(workspace, strict):
    store(workspace, FAULTY, "tail", "stale-status", strict=strict)
    workspace.run("--write-baseline", "known.json")
    workspace.run("--write-baseline", "fresh.json")
    assert (workspace.root / "known.json").read_text() == (workspace.root / "fresh.json").read_text()


def test_an_entry_holds_one_finding_on_another_line_of_its_statement(workspace):
    store(workspace, "#!/bin/sh\na \\\n  | b \\\n  | c\nd\n", "a")
    path = str(workspace.root / "a.sh")
    assert held(workspace, *(finding_on(path, line, line, "piped-status") for line in (3, 4, 5))) == [3]
    assert held(workspace, finding_on(path, 5, rule="piped-status")) == []


def test_an_entry_holds_one_finding_of_a_related_rule_that_marks_its_line(workspace):
    store(workspace, "#!/bin/sh\nx=$(a)\nb $x\nc $x\n", "$(a)")
    path = str(workspace.root / "a.sh")
    origin = (Related(finding_on(path, 2).location, "from here"),)
    kin = [finding_on(path, line, line, "masked-substitution")._replace(related=origin) for line in (3, 4)]
    assert held(workspace, *kin) == [3]
    assert held(workspace, kin[0]._replace(rule="reassured-write")) == []


@pytest.mark.parametrize(
    ("name", "before", "marked", "after"),
    [
        ("a.py", "try:\n    f()\n", "except OSError:\n" + "    g()\n\n" * 20 + "    return 0", "\nh()\n"),
        ("a.py", "out = ", "run(\n" + "    a,\n" * 20 + ")", ".stdout\n"),
        ("a.sh", "n=$(", "gh api graphql -f query='\n" + "a\n" * 20 + "' --jq .a", " | wc -l)\n"),
        ("a.sh", "cd a && ", "b \\\n" + "-c \\\n" * 20 + "| d", " && e\n"),
        ("a.sh", "", "a | while read -r b; do\n" + "  c\n" * 20 + "done", " > d\n"),
        ("a.sh", "a < ", "<(b <<END\n" + "c\n" * 20 + "END\n)", "\n"),
    ],
    ids=["handler", "call", "quotes", "continued", "loop", "brackets"],
)
def test_a_long_span_is_found_from_its_middle(workspace, name, before, marked, after):
    store(workspace, before + marked + after, marked, name=name)
    assert held(workspace, finding_on(str(workspace.root / name), 12), name=name) == [12]
