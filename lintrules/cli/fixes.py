"""`--fix` and `--diff`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import unified_diff

from lintrules.cli.console import tell
from lintrules.engine.assembly import Checked
from lintrules.engine.fixing import Repair, fixable, repair, save
from lintrules.engine.paths import shown_path
from lintrules.engine.reading import Unreadable
from lintrules.engine.workers import Worker
from lintrules.engine.writing import is_read_only


def fix(files: Sequence[Checked], unsafe: bool) -> int:
    """Repairs the files on disk, and gives the number of findings that went."""
    fixed = 0
    for path, done in _repairs(files, unsafe):
        if problem := save(path, done):
            tell(f"{shown_path(path)} was not fixed: {problem}")
        else:
            fixed += done.fixed
    return fixed


def repairable(files: Sequence[Checked]) -> tuple[int, int]:
    """Makes the repairs in memory, as only the second check tells which would be kept."""
    safe = unsafe = 0
    with Worker() as worker:
        for file in files:
            fixes = [finding.fix for finding in fixable(file.new_findings, unsafe=True) if finding.fix]
            path = file.job.path
            if not fixes or is_read_only(path) or not os.access(os.path.dirname(os.path.realpath(path)), os.W_OK):
                continue
            with suppress(Unreadable):
                made = repair(file, False, worker.check).fixed if any(fix.safe for fix in fixes) else 0
                safe += made
                unsafe += made if all(fix.safe for fix in fixes) else repair(file, True, worker.check).fixed
    return safe, unsafe


def patch(files: Sequence[Checked], unsafe: bool) -> str:
    lines = []
    for path, done in _repairs(files, unsafe):
        before, after = (re.findall(r"[^\n]*\n|[^\n]+", content) for content in (done.before, done.after))
        name = shown_path(path) + "\t" * (" " in shown_path(path))  # The tab tells patch where the name ends.
        for line in unified_diff(before, after, f"a/{name}", f"b/{name}"):
            lines.append(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n")
    return "".join(lines)


def _repairs(files: Sequence[Checked], unsafe: bool) -> Iterator[tuple[str, Repair]]:
    with Worker() as worker:
        for file in files:
            if not fixable(file.new_findings, unsafe):
                continue
            name = shown_path(file.job.path)
            try:
                done = repair(file, unsafe, worker.check)
            except Unreadable as error:
                tell(f"{name} was not fixed: {error}")
                continue
            for finding in done.refused:
                tell(
                    f"{name}:{finding.location.line}: the fix for {finding.rule} failed a second check, and is left out"
                )
            if done.after != done.before:
                yield file.job.path, done
