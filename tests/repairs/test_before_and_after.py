"""Runs seeded programs before and after `--fix`. Set REPAIR_SEEDS for a longer search."""

import os
import re
from collections import Counter

import pytest
from support.linting import fixed
from support.programs import needs
from support.surroundings import COUNTS, KINDS, Program, program
from support.worlds import Stage, worlds

pytestmark = needs("bash", "dash", "make", "just", "task")

SEEDS = int(os.environ.get("REPAIR_SEEDS", "240"))
SHARDS = 2


def compare(stage, subject, repaired, *, safe):
    """How each run changed: `same`, `mended`, or the harm that was done."""
    changes = Counter()
    for world, broken in worlds(subject.content):
        before, after = (
            stage.run({**(subject.others or {}), subject.path: content}, subject.start(content), world, broken)
            for content in (subject.content, repaired)
        )
        change = _change(before, after, is_healthy=not broken, corrects_a_number=subject.kind in COUNTS and not safe)
        changes[change if change in ("same", "mended") else f"{change} ({broken or world})"] += 1
    return changes


def _change(before, after, *, is_healthy, corrects_a_number):
    if after.status is None and before.status is not None:
        return "hangs"
    if before.status and not after.status:
        return "a failing run passes"
    if before == after:
        return "same"
    if corrects_a_number and before._replace(published="") == after._replace(published=""):
        return "mended" if re.fullmatch(r"(n=\d+\n)+", after.published) else "no number is left"
    if is_healthy:
        return "a healthy run differs"
    return "mended" if after.status or "status 2" in after.output else "a failure has another effect"


def _rightly_stops(subject, change):
    """The fault itself strikes without any command failing: the line that the assertion forbids is there."""
    return subject.kind == "negation" and change == "a healthy run differs (findings)"


@pytest.mark.parametrize("shard", range(SHARDS))
@pytest.mark.parametrize("kind", KINDS)
def test_no_fix_does_harm(tmp_path, kind, shard):
    stage, edited, mended = Stage(tmp_path), 0, 0
    for seed in range(shard, SEEDS, SHARDS):
        subject = program(kind, seed)
        files = {subject.path: subject.content, **(subject.others or {})}
        seen = {subject.content}
        for unsafe in (False, True):
            repaired = fixed(tmp_path / f"{seed}", files, unsafe=unsafe, strict=True, lenient=True)[subject.path]
            if repaired not in seen:
                seen.add(repaired)
                changes = compare(stage, subject, repaired, safe=not unsafe)
                stops = [change for change in changes if _rightly_stops(subject, change)]
                harm = set(changes) - {"same", "mended", *stops}
                assert not harm, f"seed {seed}: {harm}\n{subject.content}\nbecame\n{repaired}"
                edited += 1
                mended += bool(changes["mended"] or stops)
    assert edited >= 5
    assert mended or kind == "drain"  # A broken pipe is a race; tests/controls forces it.


@pytest.mark.parametrize(
    ("before", "after", "harm"),
    [
        ("if pytest | grep FAILED; then exit 1; fi", "set -o pipefail; BEFORE", "a failing run passes (pytest)"),
        ("set -e; ls | grep absent | wc -l", "set -o pipefail; BEFORE", "a healthy run differs (clean)"),
        ("MODE=quick npm ci", "npm ci", "a healthy run differs (clean)"),
        ("kubectl logs -f web | grep -q Ready", "kubectl logs -f web | grep Ready >/dev/null", "hangs (clean)"),
    ],
)
def test_the_comparison_sees_each_kind_of_harm(tmp_path, monkeypatch, before, after, harm):
    monkeypatch.setattr("support.worlds.HEALTHY", ("clean",))
    monkeypatch.setattr("support.worlds.PATIENCE_SECONDS", 3 if "hangs" in harm else 30)
    subject = Program("pipefail", "a.sh", before, lambda _: ["bash", "a.sh"])
    assert harm in compare(Stage(tmp_path), subject, after.replace("BEFORE", before), safe=False)
