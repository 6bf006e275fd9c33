"""Compares the level of each labelled sample with tests/fixtures/levels.tsv. Exits 1 if they differ."""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support import levels

from lintrules.rules import catalogue

COLUMNS = {
    "fault": ("default", "strict", "silent"),
    "judgement": ("default", "strict", "silent"),
    "correct": ("silent", "strict", "default"),
}
HEADINGS = ("faults default/strict/missed", "judgement default/strict/silent", "correct quiet/strict/default")


def tally(name: str, rows: list[levels.Row]) -> str:
    counts = Counter((row.label, row.level) for row in rows)
    cells = ("/".join(str(counts[label, level]) for level in order) for label, order in COLUMNS.items())
    unchecked = sum(row.level == "unchecked" for row in rows)
    return line(name, *cells) + (f"  and {unchecked} unchecked" if unchecked else "")


def line(name: str, *cells: str) -> str:
    return f"{name:20}" + "".join(f"{cell:>33}" for cell in cells)


def show(sample: levels.Sample) -> None:
    print(f"== {sample.rule} {sample.id} ({sample.label})")
    for name, text in sample.files.items():
        if name == sample.file or len(sample.files) <= 4:
            print(f"-- {name}")
            print("".join(f"{number:3} {code}\n" for number, code in enumerate(text.splitlines(), 1)), end="")
        else:
            print(f"-- {name} (not shown)")
    findings, is_unchecked = levels.findings_in(sample)
    for found in findings:
        print(
            f"{found.location.line}:{found.location.column} {found.rule}{' (strict)' * found.strict}: {found.message}"
        )
        for related in found.related:
            print(f"    {Path(related.location.path).name}:{related.location.line} {related.message}")
        for note in (*found.notes, found.help):
            print(f"    {note}")
    print(f"findings: {len(findings)}{', and some code went unchecked' * is_unchecked}\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", metavar="R,..", help="only these rules or families")
    parser.add_argument("--write", action="store_true", help="record the levels of those rules' samples")
    parser.add_argument("--show", metavar="ID", nargs="+", help="print samples, or cases, with their findings")
    arguments = parser.parse_args()
    names = arguments.rules.split(",") if arguments.rules else list(catalogue.families())
    if unknown := [name for name in names if not catalogue.expand(name)]:
        parser.error(f"no such rule or family: {', '.join(unknown)}")
    rules = list(dict.fromkeys(rule for name in names for rule in catalogue.expand(name)))
    samples = {rule: found for rule in rules if (found := levels.samples_of(rule))}

    if arguments.show:
        every = [sample for found in samples.values() for sample in found]
        for name in arguments.show:
            chosen = [sample for sample in every if name in (sample.id, sample.id.rpartition(":")[0])]
            if not chosen:
                parser.error(f"no sample has the id {name}")
            for sample in chosen:
                show(sample)
        return 0

    measured = {rule: levels.measure(found) for rule, found in samples.items()}
    rows = [row for found in measured.values() for row in found]
    recorded = levels.read_snapshot()
    kept = [row for row in recorded if arguments.rules and row.rule not in rules]
    differences = levels.differences(set(recorded) - set(kept), rows)
    print(*differences, line("", *HEADINGS), *(tally(*each) for each in measured.items()), sep="\n")
    if len(measured) > 1:
        print(tally("all", rows))
    print(f"{len(differences)} differences in {len(rows)} samples{', now recorded' * arguments.write}")
    if arguments.write:
        levels.write_snapshot(kept + rows)
    return int(bool(differences) and not arguments.write)


if __name__ == "__main__":
    sys.exit(main())
