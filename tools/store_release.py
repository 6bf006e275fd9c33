"""Stores what a release makes of faulty samples: its baseline, its findings, and ignore comments that it accepts."""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support import levels
from support.linting import write
from support.stored import with_ignores

from lintrules.rules import catalogue
from lintrules.rules.documentation import examples

TRIED, KEPT, MOST_FILES = 200, 9, 4
PLACE = ("rule", "line", "column", "end_line", "end_column")


def candidates(rule: str) -> list[dict[str, Any]]:
    """The faulty examples on the rule's page, then a seeded choice of its faulty samples."""
    page = examples(catalogue.load(rule))
    given = {each.path: each.code for each in page if each.section == "Given"}
    found = [(each.path, given | {each.path: each.code}) for each in page if each.section == "Bad"]
    samples = [each for each in levels.samples_of(rule) if each.label == "fault" and len(each.files) <= MOST_FILES]
    found += [(each.file, each.files) for each in Random(rule).sample(samples, min(TRIED, len(samples)))]
    return [
        {"folder": f"{rule}-{n}", "rule": rule, "file": file, "files": files} for n, (file, files) in enumerate(found)
    ]


def run(program: str, projects: list[dict[str, Any]], root: Path, *flags: str) -> bytes:
    for project in projects:
        write(root / project["folder"], project["files"])
    paths = [f"{project['folder']}/{project['file']}" for project in projects]
    done = subprocess.run([program, "--strict", "--no-cache", *flags, *paths], cwd=root, capture_output=True)
    if done.returncode == 2:
        sys.exit(done.stderr.decode())
    return done.stdout


def findings(program: str, projects: list[dict[str, Any]], root: Path) -> dict[str, list[dict[str, Any]]]:
    """By folder. A project with unchecked code is left out."""
    report = json.loads(run(program, projects, root, "--format", "json"))
    found: dict[str, list[dict[str, Any]]] = {project["folder"]: [] for project in projects}
    for finding in report["findings"]:
        found[finding["path"].partition("/")[0]].append(finding)
    unchecked = {entry["path"].partition("/")[0] for entry in report["unchecked"]}
    return {folder: each for folder, each in found.items() if folder not in unchecked}


def varied(projects: list[dict[str, Any]], found: dict[str, list[dict[str, Any]]]) -> list[dict[str, Any]]:
    """Those that differ in the kind of file, in the start of the help or in spanning lines; those that do, first."""
    kinds: dict[object, dict[str, Any]] = {}
    for project in projects:
        if own := [each for each in found.get(project["folder"], ()) if each["rule"] == project["rule"]]:
            kind = Path(project["file"]).suffix, own[0]["help"][:12], spans_lines(own[0])
            places = [{key: each[key] for key in PLACE} for each in found[project["folder"]]]
            kinds.setdefault(kind, project | {"findings": places})
    return sorted(kinds.values(), key=lambda project: not any(map(spans_lines, project["findings"])))[:KEPT]


def spans_lines(finding: dict[str, Any]) -> bool:
    return bool(finding["line"] != finding["end_line"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the release's honestlint, by its absolute path")
    parser.add_argument("folder", type=Path, help="where to store it, such as tests/fixtures/baseline-6e74954")
    arguments = parser.parse_args()
    tried = [candidates(rule) for rule in catalogue.families()]
    with TemporaryDirectory() as temporary:
        root = Path(temporary).resolve()
        found = findings(arguments.program, [project for each in tried for project in each], root)
        projects = [project for each in tried for project in varied(each, found)]
        run(arguments.program, projects, root, "--write-baseline", "baseline.json")
        baseline = (root / "baseline.json").read_bytes()
        left = {
            key: findings(arguments.program, [each | {"files": with_ignores(each, key)} for each in projects], root)
            for key in ("line", "end_line")
        }
    rows = [each | {"ignores_at": [key for key in left if left[key].get(each["folder"]) == []]} for each in projects]
    arguments.folder.mkdir(exist_ok=True)
    (arguments.folder / "baseline.json").write_bytes(baseline)
    (arguments.folder / "projects.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    print(f"{len(rows)} projects, of which {sum(bool(row['ignores_at']) for row in rows)} take ignore comments")


if __name__ == "__main__":
    main()
