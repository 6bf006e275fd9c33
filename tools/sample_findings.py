"""Draws a seeded sample of findings from a folder of repositories, for judging precision.

python tools/sample_findings.py FOLDER > sample.jsonl
"""

import argparse
import json
import random
import subprocess
import sys
from collections import defaultdict
from pathlib import Path


def lint(repository: Path, strict: bool) -> dict:
    command = [sys.executable, "-P", "-m", "lintrules", "--format", "json", *["--strict"] * strict, "."]
    done = subprocess.run(command, cwd=repository, stdout=subprocess.PIPE, text=True)
    if done.returncode not in (0, 1, 3):
        sys.exit(f"honestlint exited {done.returncode} in {repository}")
    return json.loads(done.stdout)


def draw(findings: list[dict], name: str, seed: int, size: int) -> list[dict]:
    """Only a few of each rule, so that one repository's habit does not decide the figure."""
    by_rule = defaultdict(list)
    for finding in findings:
        by_rule[finding["rule"]].append(finding)
    return [
        {"repository": name, **finding}
        for rule, group in sorted(by_rule.items())
        for finding in random.Random(f"{seed} {rule} {name}").sample(group, min(size, len(group)))
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--size", type=int, default=2, help="findings of one rule from one repository, at most")
    parser.add_argument("--strict", action="store_true", help="draw from the findings that only --strict shows")
    parser.add_argument("--limit", type=int, help="thin the sample at random to this many")
    arguments = parser.parse_args()

    sample, reported, checked, found = [], 0, 0, 0
    for repository in sorted(path for path in arguments.folder.iterdir() if path.is_dir()):
        report = lint(repository, arguments.strict)
        findings = [finding for finding in report["findings"] if finding["strict"] == arguments.strict]
        sample += draw(findings, repository.name, arguments.seed, arguments.size)
        reported += len(findings)
        checked += report["summary"]["files_checked"]
        found += report["summary"]["files_found"]
        for entry in report["unchecked"]:
            print(f"unchecked: {repository.name}/{entry['path']}: {entry['reason']}", file=sys.stderr)
    kept = random.Random(arguments.seed).sample(range(len(sample)), min(arguments.limit or len(sample), len(sample)))
    for index in sorted(kept):
        print(json.dumps(sample[index]))
    print(f"drew {len(kept)} of {reported} findings, in {checked} checked files of {found}", file=sys.stderr)


if __name__ == "__main__":
    main()
