"""A gate passes having examined nothing.

A check that looks for trouble and finds none has proved something only if it looked. There are five ways not to:

- **A search of nothing.** `grep` exits 2 on a missing path, and `if grep` or `! grep` reads that as no match.
- **An empty list.** A loop over a glob or over `find`, or `all(..)` over results, finds no fault in no items.
  Nor does a check that returns no findings for a folder that is missing. To test that the folder is there is not
  enough where the script then speaks of all its files, since the folder may be empty.
- **`! command` under errexit.** The shell never stops on a negated command, so anywhere but at the end of a script or
  function the assertion does nothing.
- **`git diff` that cannot see the change.** It ignores new files after a generator, paths that do not exist, and
  whatever `git add` has just staged.
- **A way round a checksum.** Without the tool or the list of sums the verification is skipped, and "verified" is
  printed all the same.

The project's tree is the evidence. If the path or glob matches nothing today, is not ignored by git, and no earlier
step can have made it, the gate is already dead, and the finding says so.

## Given

```python lib/orders.py
breakpoint()
```

## Bad

```sh no-debugger.sh
#!/usr/bin/env bash
set -euo pipefail
if grep -rn 'breakpoint()' src; then
  exit 1
fi
echo "no debugger calls: ok"
```

```sh check-package.sh
#!/usr/bin/env bash
set -euo pipefail
test -s "$1"
! grep -q '[.]env$' "$1"
echo "package contents ok"
```

```sh check-generated.sh
#!/usr/bin/env bash
set -euo pipefail
controller-gen crd paths=./...
git diff --exit-code
```

```sh verify.sh
#!/bin/sh
set -eu
if [ -f "$1.sha256" ]; then
  sha256sum --check "$1.sha256"
fi
echo "checksum verified"
```

```python merge_gate.py
import json
import sys

required = [check for check in json.loads(sys.argv[1]) if check["name"].startswith("ci/")]
if not all(check["conclusion"] == "success" for check in required):
    sys.exit("not ready to merge")
print("all required checks passed")
```

## Good

```sh no-debugger.sh
#!/usr/bin/env bash
set -euo pipefail
status=0
grep -rn 'breakpoint()' src || status=$?
case $status in
  0) exit 1 ;;
  1) echo "no debugger calls: ok" ;;
  *) exit 2 ;;
esac
```

```sh check-package.sh
#!/usr/bin/env bash
set -euo pipefail
test -s "$1"
! grep -q '[.]env$' "$1" || exit 1
echo "package contents ok"
```

```sh check-generated.sh
#!/usr/bin/env bash
set -euo pipefail
controller-gen crd paths=./...
git add --intent-to-add .
git diff --exit-code
```

```sh verify.sh
#!/bin/sh
set -eu
sha256sum --check "$1.sha256"
echo "checksum verified"
```

```python merge_gate.py
import json
import sys

required = [check for check in json.loads(sys.argv[1]) if check["name"].startswith("ci/")]
if not (required and all(check["conclusion"] == "success" for check in required)):
    sys.exit("not ready to merge")
print("all required checks passed")
```

## Recipe

Check every file, say how many that was, and refuse if it was none.

```sh check-each.sh
#!/usr/bin/env bash
# Usage: check-each.sh FOLDER 'NAME GLOB' COMMAND...
checked=0 failed=0
while IFS= read -r -d '' file; do
  checked=$((checked + 1))
  "${@:3}" "$file" </dev/null || failed=$((failed + 1))
done < <(find "$1" -type f -name "$2" -print0)
wait "$!" || exit 2
echo "$failed of $checked files failed"
[ "$checked" -gt 0 ] || exit 2
[ "$failed" -eq 0 ]
```
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lintrules.analysis.evidence import Likelihood, SinkKind
from lintrules.analysis.hazard import Hazard, Mark, Reaches, Repair, Source
from lintrules.analysis.wording import seen_from
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Effect, Flow, Op
from lintrules.sources.commands import PROCESS_SIGNS
from lintrules.sources.gates.cues import may_verify
from lintrules.sources.nearness import followed_by
from lintrules.sources.traits import is_known_to

PYTHON_SIGNS = (
    followed_by(
        r"all\((?<![\w.]all\()",
        "(?i:succe|pass|green|ok\\b|approved|healthy|conclusion|returncode|failure|running|ready)",
        160,
    ),
    *(r"glob\(", r"os\.walk\(", r"iterdir\(", r"listdir\(", r"dir\([^\n]*:\s+return \[\]"),
    r" in \w*(?:files|paths|sources|modules)\(",  # A test's helper may list them.
    followed_by(r"def \w*(?:verif|valid|check)\w*\(", r"digest\("),
    *(
        rf"{says}\([^\n]*(?i:checksum|sha\d|digest|hash|signature|integrity|verified)"
        for says in ("print", "info", "echo")
    ),
    *PROCESS_SIGNS,
)

_NEAR = 16
"""How many lines a finding may span."""
_DIFFS = {
    "flag": ("always exits 0", "after `--`, git takes `{}` for a path", "move `{}` before the `--`"),
    "path": (
        "compares nothing",
        "the project has no `{}`, so git sees no change in it",
        "correct the path, and test it first with `git ls-files --error-unmatch -- PATH`",
    ),
    "staged": (
        "compares with the index, which is up to date",
        "after `git add` there are no unstaged changes",
        "add `--cached`, to compare what is staged with HEAD",
    ),
    "untracked": (
        "sees only files that git tracks",
        "if the generator writes a new file, `git diff` does not see it",
        "run `git add --intent-to-add {}` first",
    ),
}
_LACKS = {
    "tool": "the tool is not installed",
    "file": "this file is missing",
    "value": "this is empty",
    "download": "this request fails",
    "error": "this catches an error",
    "entry": "no entry matches",
    "choice": "this branch is taken",
}


def hazards(flow: Flow) -> Iterator[Hazard]:
    values = flow.values
    if values[Op.NOT]:
        yield from _negations(flow)
    if values[Op.FILE] and flow.commands:
        yield from _searches(flow)
    if values[Op.ITEM] and (values[Op.PATHS] or flow.commands):
        yield from _sweeps(flow)
    if values[Op.REDUCE]:
        yield from _reductions(flow)
    if any(_may_judge_changes(command) for command in flow.commands if command.facts.subcommand):
        yield from _diffs(flow)
    if may_verify(flow):
        yield from _bypasses(flow)


def _may_judge_changes(command: Command) -> bool:
    is_read = any(not isinstance(user, Effect) or user.act is not Act.PRINT for user in command.reply.users)
    return is_known_to("diff_tracked_files", command) or (is_read and is_known_to("show_status", command))


def _negations(flow: Flow) -> Iterator[Hazard]:
    from lintrules.sources.gates.negations import unread_negations

    for negation in unread_negations(flow):
        from lintrules.repairs.negations import enforce

        yield Hazard(
            Source(negation.value, Likelihood.CERTAIN),
            Mark(negation.value.span, "errexit ignores a command with `!`"),
            Reaches(SinkKind.GATE_PASSES),
            "this assertion cannot stop the script: when the command succeeds, the script goes on",
            partial(enforce, flow, negation),
            assumes="the shell has errexit on" * (not negation.is_errexit_sure),
        )


def _searches(flow: Flow) -> Iterator[Hazard]:
    from lintrules.sources.gates.searches import blind_searches

    for command, paths, scenario in blind_searches(flow):
        advice = (
            "raise unless the path exists"
            if command.shell is None
            else f"test it first with `test -e {paths.start} || exit 2`"
        )
        label, message = (
            "fails on a missing path",
            f"if the path is missing or holds no such file, `{command.title}` finds nothing",
        )
        if paths.absent:
            label, message = "searches nothing", f"the project has no `{paths.absent}`, so nothing is searched"
            advice = f"correct the path, and {advice}"
        yield Hazard(Source(command, paths.likelihood), Mark(command.span, label), scenario, message, Repair(advice))


def _sweeps(flow: Flow) -> Iterator[Hazard]:
    from lintrules.sources.gates.sweeps import empty_sweeps, excused_folders

    for listing, paths, scenario, claim in empty_sweeps(flow):
        advice = 'count the files that are checked, and end with `[ "$checked" -gt 0 ] || exit 2`'
        if listing.language == "python":
            advice = 'gather the files in a list and fail if it is empty: `if not files: sys.exit("no files to check")`'
        label, message = "may match nothing", "if no file matches, none is checked"
        if paths.absent:
            label, message = (
                "matches nothing",
                f"nothing in the project matches `{paths.absent}`, so no file is checked",
            )
            advice = f"correct the path, and {advice}"
        hazard = Hazard(Source(listing, paths.likelihood), Mark(listing.span, label), scenario, message, Repair(advice))
        yield hazard._replace(at=Mark(claim.span, "said of no files too"), related=(hazard.at,)) if claim else hazard
    for test, claim in excused_folders(flow):
        yield Hazard(
            Source(test, Likelihood.LOCAL),
            Mark(test.span, "no folder, so no findings"),
            Reaches(SinkKind.ALL_CLEAR),
            "if the folder is missing, nothing is checked, and that reads as no findings",
            Repair("report a missing folder as a finding"),
            (Mark(claim.span, "this is said all the same"),),
        )


def _reductions(flow: Flow) -> Iterator[Hazard]:
    from lintrules.sources.gates.reductions import empty_reductions

    for value, is_selected, scenario in empty_reductions(flow):
        test = "length > 0 and all(..)" if value.language == "jq" else "items and all(..)"
        yield Hazard(
            Source(value, Likelihood.QUERY if is_selected else Likelihood.LOCAL),
            Mark(value.span, "true of an empty list"),
            scenario,
            f"if {'nothing is selected' if is_selected else 'the list is empty'}, `all` is true",
            Repair(f"require an item as well: `{test}`"),
        )


def _diffs(flow: Flow) -> Iterator[Hazard]:
    from lintrules.sources.gates.drift import blind_diffs

    for command, kind, word, scenario, cause, is_proved in blind_diffs(flow):
        label, message, advice = (text.format(word) for text in _DIFFS[kind])
        role = "every change is staged here" if kind == "staged" else "may write new files"
        related = () if cause is None else (Mark(cause.span, role),)
        source = Source(command, Likelihood.CHECK if kind == "untracked" else Likelihood.CERTAIN)
        assumes = "the generator can write a new file, which no build then misses" * (not is_proved)
        yield Hazard(source, Mark(command.span, label), scenario, message, Repair(advice), related, assumes=assumes)


def _bypasses(flow: Flow) -> Iterator[Hazard]:
    from lintrules.sources.gates.bypasses import bypasses

    for lack, test, verification, claim in bypasses(flow):
        is_said = claim.act is not Act.RETURN
        ending = "the code still says that it passed" if is_said else "the function returns as if it had passed"
        said = seen_from(test, claim).span
        is_near = is_said and said.file is test.span.file and 0 <= said.line - test.span.line < _NEAR
        marks = [Mark(verification.span, "this is skipped"), *([Mark(said, "this is said all the same")] * is_said)]
        yield Hazard(
            Source(test, Likelihood.PRESUMED if is_said else Likelihood.LOCAL),
            Mark(test.span.through(said) if is_near else test.span, "this leads past the verification"),
            Reaches(SinkKind.ALL_CLEAR),
            f"if {_LACKS[lack]}, nothing is verified, and {ending}",
            Repair("fail in that case, or make the claim only where the verification has run"),
            tuple(marks),
            origin=verification.span,
        )
