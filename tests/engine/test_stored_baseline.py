"""What users stored for release 6e74954 keeps working: its baseline, and ignore comments that it accepted."""

import json
import shutil

import pytest
from support import stored
from support.linting import checked_alone, lint_alone, write

from lintrules.engine.baseline import Baseline
from lintrules.rules.catalogue import BAD_IGNORE, are_related, families

PROJECTS = stored.projects()
RULES = sorted({project["rule"] for project in PROJECTS})


def unpacked(rule, root):
    projects = [project for project in PROJECTS if project["rule"] == rule]
    for project in projects:
        write(root / project["folder"], project["files"])
    return projects


def stored_baseline(root):
    (root / ".git").mkdir(exist_ok=True)
    return Baseline.read(shutil.copy(stored.STORED / "baseline.json", root))


def overlap(finding, old):
    return finding.location.line <= old["end_line"] and old["line"] <= finding.location.end_line


def said(project, finding):
    code = project["files"][project["file"]]
    return f"{project['folder']}: {finding.rule} at line {finding.location.line}, was {project['findings']}\n{code}"


def test_the_release_reported_every_rule_that_it_had():
    entries = json.loads((stored.STORED / "baseline.json").read_text())["findings"]
    assert {entry["rule"] for entry in entries} == set(RULES) <= set(families())
    assert (len(RULES), len(entries)) == (24, sum(len(project["findings"]) for project in PROJECTS))


@pytest.mark.parametrize("strict", [False, True], ids=["default", "strict"])
@pytest.mark.parametrize("rule", RULES)
def test_a_known_fault_stays_silenced(rule, strict, tmp_path):
    """A fault may have gone silent, and another may be found. But none may leave its entry behind and show again."""
    baseline, held, shown_again = stored_baseline(tmp_path), 0, []
    for project in unpacked(rule, tmp_path):
        file = checked_alone(tmp_path / project["folder"], project["file"], strict=strict)._replace(baseline=baseline)
        pairs = baseline.pairs(file.job, file.result)
        held += len(pairs)
        is_left_behind = len({pair.entry for pair in pairs}) < len(project["findings"])
        shown_again += (
            said(project, finding)
            for finding in file.new_findings
            for old in project["findings"]
            if (finding.rule == old["rule"] and overlap(finding, old))
            or (is_left_behind and (are_related(finding.rule, old["rule"]) or overlap(finding, old)))
        )
    assert not shown_again, "\n".join(shown_again)
    assert held


@pytest.mark.parametrize("rule", sorted(set(RULES) - {BAD_IGNORE}))
def test_every_stored_span_is_found_from_any_of_its_lines_and_under_another_rule(rule, tmp_path):
    baseline = stored_baseline(tmp_path)
    for project in unpacked(rule, tmp_path):
        file = checked_alone(tmp_path / project["folder"], project["file"])
        for key in ("line", "end_line"):
            moved = [stored.finding_on(file.job.path, old[key], n) for n, old in enumerate(project["findings"])]
            result = file.result._replace(findings=tuple(moved), held_back=())
            assert len({pair.entry for pair in baseline.pairs(file.job, result)}) == len(moved), project


@pytest.mark.parametrize("rule", sorted(set(RULES) - {BAD_IGNORE}))
def test_an_ignore_comment_keeps_silencing_its_fault(rule, tmp_path):
    """It may be reported as spent only if its fault is no longer found, at any level."""
    ignored, broken = 0, []
    for project in unpacked(rule, tmp_path):
        root = tmp_path / project["folder"]
        for files in {
            str(each): each for each in (stored.with_ignores(project, k) for k in project["ignores_at"])
        }.values():
            write(root, files)
            default, strict = (lint_alone(root, project["file"], strict=each) for each in (False, True))
            ignored += strict.ignored
            spent = [each for each in strict.findings if each.rule == BAD_IGNORE]
            kin = [each for each in strict.findings if are_related(each.rule, rule)]
            if (spent and kin) or any(each.rule == BAD_IGNORE and each not in spent for each in default.findings):
                broken.append(f"{project['folder']}: {[(each.rule, each.location.line) for each in spent + kin]}")
                broken.append(files[project["file"]])
    assert not broken, "\n".join(broken)
    assert ignored
