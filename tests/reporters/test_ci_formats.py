import json
import re
from pathlib import Path
from urllib.parse import unquote

import jsonschema
import pytest
from markdown_it import MarkdownIt
from support.running import BROKEN, CLEAN, FAULTY

from lintrules.engine.report import Report
from lintrules.findings import Finding, Location, Related
from lintrules.reporters import github, render

SARIF_SCHEMA = Path(__file__).parents[1] / "fixtures/reporters/sarif-schema-2.1.0.json"
AWKWARD_NAME = "a dir/é, 100%: #1.sh"


@pytest.fixture(autouse=True)
def job_summary(tmp_path, monkeypatch):
    path = tmp_path / "summary.md"
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(path))
    return path


def sarif_run(text):
    log = json.loads(text)
    jsonschema.Draft4Validator(json.loads(SARIF_SCHEMA.read_text())).validate(log)
    return log["runs"][0]


def annotations(text):
    """Each workflow command as the runner reads it: level, properties, message."""
    return [
        (level, {name: unquote(value) for name, value in re.findall(r"(\w+)=([^,]*)", properties)}, unquote(message))
        for level, properties, message in re.findall(r"(?m)^\s*::(\S+) ?(.*?)::(.*)$", text)
    ]


def report_saying(workspace, message):
    location = Location(str(workspace.root / "a.sh"), 1, 1, 1, 2)
    finding = Finding("piped-status", location, message, "help", False, "f", related=(Related(location, message),))
    return Report([finding], files_found=1)


@pytest.mark.parametrize("name", ["sarif", "github", "gitlab"])
@pytest.mark.parametrize(
    ("files", "status", "told"),
    [({"a.sh": CLEAN}, 0, ""), ({"a.sh": FAULTY}, 1, "a.sh"), ({"a.sh": BROKEN}, 3, "not checked"), ({}, 3, "Nothing")],
)
def test_every_format_keeps_the_exit_code_and_tells_why(workspace, name, files, status, told):
    workspace.write(files)
    outcome = workspace.run("--format", name)
    assert (outcome.status, outcome.err) == (status, "")
    assert told in outcome.out


@pytest.mark.parametrize("name", ["sarif", "github", "gitlab"])
def test_a_stale_baseline_entry_is_told(workspace, name):
    workspace.write({"a.sh": FAULTY})
    workspace.run("--write-baseline", "known.json")
    workspace.write({"a.sh": CLEAN})
    outcome = workspace.run("--format", name, "--baseline", "known.json")
    assert outcome.status == 0
    assert "no longer applies" in outcome.out


@pytest.mark.parametrize(("name", "path"), [("sarif", '"ci/a.sh"'), ("github", "=ci/a.sh,"), ("gitlab", '"ci/a.sh"')])
def test_paths_start_at_the_top_of_the_repository(workspace, monkeypatch, name, path):
    workspace.write({"ci/a.sh": FAULTY})
    monkeypatch.chdir("ci")
    assert path in workspace.run("--format", name).out


def test_sarif_has_places_help_and_what_went_unchecked(workspace):
    workspace.write({AWKWARD_NAME: FAULTY.replace("npm", "echo 😀; npm"), "broken.sh": BROKEN})
    run = sarif_run(workspace.run("--format", "sarif").out)
    (result,) = run["results"]
    rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
    assert rule["id"] == result["ruleId"] == "piped-status"
    assert "## Bad" in rule["help"]["markdown"]
    assert run["columnKind"] == "unicodeCodePoints"
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20dir/%C3%A9%2C%20100%25%3A%20%231.sh"},
        "region": {"startLine": 3, "startColumn": 9, "endLine": 3, "endColumn": 27},
    }
    linked = re.findall(r"\]\((\d+)\)", result["message"]["text"])
    assert linked
    assert linked == [str(each["id"]) for each in result["relatedLocations"]]
    (notification,) = run["invocations"][0]["toolExecutionNotifications"]
    assert notification["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "broken.sh"


def test_sarif_of_nothing_is_valid_too(workspace):
    assert sarif_run(workspace.run("--format", "sarif").out)["results"] == []


def test_sarif_messages_hold_no_placeholder_or_link_of_the_users(workspace):
    (result,) = sarif_run(render("sarif", report_saying(workspace, "${0} [a](b)")))["results"]
    assert result["message"]["text"] == "${{0}} \\[a\\](b)\nhelp: help\n[${{0}} \\[a\\](b)](1)"


@pytest.mark.parametrize(
    ("name", "pattern", "count"), [("sarif", r'"honestlint/v1": "(\w+)"', 4), ("gitlab", r'"fingerprint": "(\w+)"', 6)]
)
def test_fingerprints_are_unique_and_survive_moved_lines(workspace, name, pattern, count):
    def fingerprints(gap):
        files = {"a.sh": FAULTY + "npm ci | tail -n 5\n", "x.sh": BROKEN}
        workspace.write({f"{d}/{each}": text.replace("\n", gap, 1) for each, text in files.items() for d in "pq"})
        return re.findall(pattern, workspace.run("--format", name).out)

    before = fingerprints("\n")
    assert len(set(before)) == len(before) == count
    assert fingerprints("\n\n\n  ") == before


def test_gitlab_has_the_fields_that_its_parser_requires(workspace):
    workspace.write({AWKWARD_NAME: FAULTY, "broken.sh": BROKEN})
    finding, unchecked = json.loads(workspace.run("--format", "gitlab").out)
    assert set(finding) == set(unchecked) == {"description", "check_name", "fingerprint", "severity", "location"}
    assert (finding["check_name"], finding["severity"]) == ("piped-status", "major")
    assert finding["location"] == {"path": AWKWARD_NAME, "lines": {"begin": 3, "end": 3}}
    assert (unchecked["check_name"], unchecked["location"]["path"]) == ("unchecked", "broken.sh")


def test_github_annotates_findings_and_unchecked_files(workspace):
    workspace.write({AWKWARD_NAME: FAULTY, "broken.sh": BROKEN})
    error, warning = annotations(workspace.run("--format", "github").out)
    place = {"file": AWKWARD_NAME, "line": "3", "endLine": "3", "col": "1", "endColumn": "19"}
    assert error[:2] == ("error", {**place, "title": "piped-status"})
    assert "\nhelp: " in error[2]
    assert (warning[0], warning[1]["file"]) == ("warning", "broken.sh")


@pytest.mark.parametrize(("count", "notices"), [(10, 0), (12, 2)])
def test_github_says_what_it_leaves_out_and_lists_all(workspace, job_summary, count, notices):
    files = {f"{kind}{n}.sh": text for kind, text in {"a": FAULTY, "b": BROKEN}.items() for n in range(count)}
    workspace.write(files)
    job_summary.write_text("earlier\n")
    out = workspace.run("--format", "github").out
    assert [each[0] for each in annotations(out)] == ["error"] * 10 + ["warning"] * 10 + ["notice"] * notices
    assert out.count(f"10 of {count}") == notices
    summary = job_summary.read_text()
    assert summary.startswith("earlier\n")
    assert [name for name in files if name not in summary or name not in out] == []


def test_users_text_is_no_command_and_no_markup(workspace, job_summary):
    out = render("github", report_saying(workspace, "100%0A\n::stop-commands::x\r##[error]\n```\n<b>\x1b[31m"))
    ((level, _, message),) = annotations(out)
    assert (level, message.split("\n")[:2]) == ("error", ["100%0A", "::stop-commands::x\\r#\\x23[error]"])
    assert "\x1b" not in out
    html = MarkdownIt().render(job_summary.read_text())
    assert re.findall(r"<(\w+)", html) == ["h3", "p", "pre", "code"]


def test_a_summary_that_is_too_large_says_how_much_it_holds(workspace, job_summary, monkeypatch):
    monkeypatch.setattr(github, "SUMMARY_BYTES", 300)
    workspace.write({f"{n}.sh": FAULTY for n in range(9)})
    workspace.run("--format", "github")
    summary = job_summary.read_text()
    assert 0 < summary.count("piped-status") < 9
    assert f"{summary.count('piped-status')} of 9" in summary


def test_a_summary_that_cannot_be_written_is_told(workspace, job_summary):
    job_summary.mkdir()
    workspace.write({"a.sh": FAULTY})
    outcome = workspace.run("--format", "github")
    assert outcome.status == 1
    assert "the job summary cannot be written" in outcome.out


GRADED = {"a.sh": FAULTY, "b.md": "```sh\nset -e\nnpm ci | tail\n```\n"}
"""A default finding and a strict one."""


@pytest.mark.parametrize(
    ("flags", "status", "in_github", "in_sarif", "in_gitlab"),
    [
        ((), 1, "error", ["error", "warning"], ["major", "minor"]),
        (("--exit-zero",), 0, "error", ["error", "warning"], ["major", "minor"]),
        (("--warn", "status"), 0, "warning", ["warning", "note"], ["minor", "info"]),
    ],
)
def test_each_service_is_told_the_level(workspace, flags, status, in_github, in_sarif, in_gitlab):
    workspace.write(GRADED)
    outcomes = {name: workspace.run("--strict", "--format", name, *flags) for name in ("github", "sarif", "gitlab")}
    assert {outcome.status for outcome in outcomes.values()} == {status}
    assert [level for level, _, _ in annotations(outcomes["github"].out)] == [in_github] * 2
    run = sarif_run(outcomes["sarif"].out)
    assert ([each["level"] for each in run["results"]], run["invocations"][0]["exitCode"]) == (in_sarif, status)
    assert [each["severity"] for each in json.loads(outcomes["gitlab"].out)] == in_gitlab


def test_warnings_take_no_annotation_from_what_fails_the_job(workspace):
    stale = "#!/bin/bash\n# honestlint: ignore[piped-status] only warms the cache\nls\n"
    workspace.write({**{f"a{n}.sh": FAULTY for n in range(12)}, "y.sh": stale, "z.sh": BROKEN})
    shown = annotations(workspace.run("--format", "github", "--warn", "status").out)
    titles = [(level, properties["title"]) for level, properties, _ in shown]
    assert titles[:-1] == [("error", "bad-ignore"), ("warning", "unchecked"), *[("warning", "piped-status")] * 9]
    assert shown[-1][2].startswith("GitHub shows 10 of 13 findings")
