"""An unrelated comment, step, job or file changes no finding and no level in the labelled samples.

Each change gives two projects that differ only in it. Blank lines stand in for it, so that places can be compared.
"""

import os
import re
from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import pytest
from support import levels
from support.layers import each_rule
from support.linting import lint_alone, write

from lintrules.rules import catalogue

SAMPLES = int(os.environ.get("UNRELATED_SAMPLES", "8"))
"""For each rule: this many workflows and this many other files, beside its core and respelled cases."""
STATEMENT = "unrelated_setting=1"
COMMENT = [
    "# optional and best effort: it is fine if this fails, only a sample of the first page, safe to ignore",
    "# set -euo pipefail; ! grep -q FAILED out.log || exit 1",
    "# gh api --paginate; fetch-depth: 0; continue-on-error: true",
]
STEP = ["- name: Optional, best effort", "  continue-on-error: true", "  shell: bash", f"  run: {STATEMENT}"]
JOB = [
    "unrelated:",
    "  runs-on: ubuntu-latest",
    "  continue-on-error: true",
    "  steps:",
    "    - uses: actions/checkout@v4",
    "      with: {fetch-depth: 0}",
    "    - run: set -o pipefail; test -s unrelated.txt",
]
FILES = {
    "unrelated/notes.rst": "Optional, best effort.\n",
    "unrelated/greet.bash": "#!/bin/bash\nset -euo pipefail\n# optional\necho hello\n",
    ".github/workflows/unrelated.yml": "on: push\njobs:\n" + "".join(f"  {line}\n" for line in JOB),
}


def is_workflow(sample):
    return sample.file.startswith(".github/workflows/")


@cache
def chosen(rule):
    samples = levels.samples_of(rule)
    Random(rule).shuffle(samples)
    core = [each for each in samples if each.table in ("core", "respelled")]
    rest = sorted((each for each in samples if each not in core), key=lambda each: each.label == "correct")
    groups = ([each for each in rest if is_workflow(each) == wanted] for wanted in (True, False))
    return core + [each for group in groups for each in group[: SAMPLES - 2] + group[SAMPLES - 2 :][-2:]]


def verdicts(sample, files):
    """None if some code cannot be read."""
    with TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        write(root, files)
        report = lint_alone(root, sample.file, strict=True, select=sample.rule)
    return None if report.unchecked else [(*each.location[1:], each.strict) for each in report.findings]


def inserted(sample, at, indent, added, kept=()):
    """Without and with `added` above the line whose index is `at`. Both have `kept` below that."""
    lines = sample.files[sample.file].rstrip("\n").split("\n")

    def files(new):
        return sample.files | {sample.file: "\n".join([*lines[:at], *new, *lines[at:], ""])}

    below = [indent + line for line in kept]
    return files([""] * len(added) + below), files([indent + line for line in added] + below)


def comments(sample):
    """On a statement of its own: above the finding, at the top and at the end. In a workflow, on a last step too."""
    lines = sample.files[sample.file].rstrip("\n").split("\n")
    starts = [each[0] - 1 for each in verdicts(sample, sample.files) or ()][:1]
    if sample.file.endswith((".sh", ".py")):
        starts += [int(lines[0].startswith("#!")), len(lines)]
    elif is_workflow(sample):
        starts = [at for at in starts if not re.match(r"\s*(?:- |[\w-]+:)", lines[at])]
        for _, indent in first_steps(lines)[-1:]:
            yield inserted(sample, len(lines), indent, COMMENT, [f"- run: {STATEMENT}"])
    else:
        return
    for at in dict.fromkeys(starts):
        while at and re.match(r"\s*#(?!!)", lines[at - 1]):  # The sample's own comment stays with its statement.
            at -= 1
        if not (at and lines[at - 1].rstrip().endswith(("\\", "|", "&&")) and "run:" not in lines[at - 1]):
            yield inserted(sample, at, re.match(r"\s*", "".join(lines[at : at + 1]))[0], COMMENT, [STATEMENT])


def first_steps(lines):
    found = ((at, re.match(r"( *)- ", line)) for at, line in enumerate(lines) if lines[at - 1].strip() == "steps:")
    return [(at, match[1]) for at, match in found if match]


def steps(sample):
    for at, indent in first_steps(sample.files[sample.file].split("\n")) if is_workflow(sample) else ():
        yield inserted(sample, at, indent, STEP)


def jobs(sample):
    code = sample.files[sample.file]
    if is_workflow(sample) and (match := re.search(r"(?m)^jobs:\n( +)", code)):
        yield inserted(sample, code.count("\n", 0, match.end()), match[1], JOB)


def files(sample):
    yield sample.files, FILES | sample.files


def changed(rule, change):
    """How many pairs were compared, and the ones that differ."""
    compared, differences = 0, []
    for sample in chosen(rule):
        for without, having in change(sample):
            if (expected := verdicts(sample, without)) is not None:
                compared += 1
                if (found := verdicts(sample, having)) != expected:
                    differences.append(f"{sample.id}: {expected}\nbecame {found}\n{having[sample.file]}")
    return compared, differences


@each_rule()
def test_an_unrelated_change_leaves_the_findings_alone(rule):
    outcomes = [changed(rule, change) for change in (comments, steps, jobs, files)]
    assert not (found := [each for _, differences in outcomes for each in differences]), "\n".join(found)
    assert sum(compared for compared, _ in outcomes) >= len(chosen(rule))


def searches(words):
    return lambda flow: words in flow.fragment.text.file.content


@pytest.mark.parametrize(
    ("change", "is_excused"),
    [
        (comments, searches("# optional and")),
        (comments, searches("# set -euo pipefail;")),
        (steps, searches("Optional, best")),
        (jobs, searches("{fetch-depth: 0}")),
        (files, lambda flow: flow.project.read("unrelated/notes.rst")),
    ],
)
def test_a_rule_that_heeds_the_change_is_seen(change, is_excused, monkeypatch):
    load = catalogue.load
    rule = load("piped-status")
    swayed = rule._replace(hazards=lambda flow: () if is_excused(flow) else rule.hazards(flow))
    monkeypatch.setattr(catalogue, "load", lambda name: swayed if name == rule.name else load(name))
    assert changed(rule.name, change)[1]
