"""Draws a seeded sample of default findings from a folder of repositories, for judging precision.

python tools/sample_findings.py FOLDER > sample.jsonl
"""

import argparse
import json
import random
import subprocess
import sys
from collections import defaultdict
from pathlib import Path


def lint(folder: Path) -> dict:
    repositories = sorted(path.name for path in folder.iterdir() if path.is_dir())
    command = [sys.executable, "-m", "lintrules", "--format", "json", "--", *repositories]
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True)
    if done.returncode not in (0, 1, 3):
        sys.exit(f"honestlint exited {done.returncode}")
    return json.loads(done.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--size", type=int, default=2, help="findings of one rule from one repository, at most")
    arguments = parser.parse_args()

    report = lint(arguments.folder)
    # So that one repository's habit does not decide the figure.
    groups = defaultdict(list)
    for finding in report["findings"]:
        groups[f"{finding['rule']} {finding['path'].partition('/')[0]}"].append(finding)
    for group, findings in sorted(groups.items()):
        sample = random.Random(f"{arguments.seed} {group}").sample(findings, min(arguments.size, len(findings)))
        print(f"{group}: {len(sample)} of {len(findings)}", file=sys.stderr)
        for finding in sample:
            print(json.dumps(finding))
    summary = report["summary"]
    print(f"checked {summary['files_checked']} of {summary['files_found']} files", file=sys.stderr)
    for entry in report["unchecked"]:
        print(f"unchecked: {entry['path']}:{entry['line']}: {entry['reason']}", file=sys.stderr)


if __name__ == "__main__":
    main()
