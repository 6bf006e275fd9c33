"""A comparison passes because both sides are empty, or because they are the same value.

Nothing equals nothing. When two files have moved, two commands fail or two records lack a field, both sides come out
empty, and a check for which equal means pass reports agreement. `set -euo pipefail` does not help: a failure in
`<(..)`, or in a `$(..)` that is an argument of `[`, stops nothing. A side goes empty unnoticed through `$(cat ..)`,
`<(..)`, `grep`, `sed -n`, `jq -r`, a digest, a reader that returns `""` or `None` for a missing file, or `.get`.

Two failed commands are equal too where each falls back on the same word, as with `|| echo n/a`.

Nor can a value differ from itself, from a golden file that was just overwritten with it, or from a checksum just taken
of the same download. The same holds where a digest that cannot be had is copied from the other side.

## Bad

```sh check-schema.sh
#!/usr/bin/env bash
set -euo pipefail
if [ "$(cat build/schema.json)" != "$(cat api/schema.json)" ]; then
  echo "api/schema.json is stale" >&2
  exit 1
fi
echo "schema is up to date"
```

```python verify_upload.py
import json
import os
import sys

uploaded = json.loads(sys.argv[1])
if uploaded.get("sha256") != os.environ.get("BUILT_SHA256"):
    sys.exit("checksum mismatch")
print("checksum verified")
```

## Good

```sh check-schema.sh
#!/usr/bin/env bash
set -euo pipefail
if ! cmp build/schema.json api/schema.json; then
  echo "api/schema.json is stale" >&2
  exit 1
fi
echo "schema is up to date"
```

```python verify_upload.py
import json
import os
import sys

uploaded = json.loads(sys.argv[1])
if not uploaded.get("sha256") or uploaded.get("sha256") != os.environ.get("BUILT_SHA256"):
    sys.exit("checksum missing or different")
print("checksum verified")
```

## Recipe

A comparison with three answers: 0 for the same, 1 for different, and 2 when a side failed or printed nothing.

```sh same.sh
#!/usr/bin/env bash
# Usage: same.sh 'first command' 'second command'
first=$(bash -o pipefail -c "$1") && [ -n "$first" ] || { echo "nothing to compare from: $1" >&2; exit 2; }
second=$(bash -o pipefail -c "$2") && [ -n "$second" ] || { echo "nothing to compare from: $2" >&2; exit 2; }
diff <(printf '%s\\n' "$first") <(printf '%s\\n' "$second")
```
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING, Any

from lintrules.analysis.evidence import Likelihood
from lintrules.analysis.hazard import Hazard, Mark, Passes, Repair, Source
from lintrules.analysis.supposition import Supposition
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Flow, Op, Value
from lintrules.ir.values import plain
from lintrules.knowledge.gates import word_of
from lintrules.sources.commands import PROCESS_SIGNS, first_traces
from lintrules.sources.nearness import followed_by

if TYPE_CHECKING:
    from lintrules.sources.gates.gaps import Cause

_EQUALS = r"[=!]= (?![\d'\"-]|None|True|False)|assertEqual|compare_digest"
_BLANK = r"""(?:None|b?""|b?''|\[\]|\{\}|b?["']\w+["'])"""
_IDENTITY = "(?i:sha|digest|hash|sum|md5|crc|etag|sig|finger|version|commit|revision|token|secret|passw|integ)"

PYTHON_SIGNS = (
    # Lenient lookups.
    followed_by(
        rf"\.get(?:env)?\(\s*['\"][\w.-]*?{_IDENTITY}", rf"[=!]= [\w.]*?(?:{_IDENTITY}|\.get|expected|actual)", 400
    ),
    rf"= (?<=[=!]= )[\w.]*\.get(?:env)?\(\s*['\"][\w.-]*?{_IDENTITY}",
    # Lenient readers.
    *(rf"{test}\([^\n]*(?: else |:\s+return ){_BLANK}" for test in ("exists", "is_?file", r"\.group")),
    rf"except \(?(?:\w+, )*(?:FileNotFoundError|OSError|IOError)[^\n]*:\s+(?:return|\w+ =) {_BLANK}",
    followed_by(r"findall\(", _EQUALS, 400),
    *(r"glob\(", r"and \w+\.group\(", "compare_digest", "filecmp", *PROCESS_SIGNS),
    # One value on both sides.
    *(rf"{start} ([\w.\[\]'\"()]+) [=!]= \1(?![\w.(\[])" for start in ("if", "assert", "return", "=")),
    r"assertEqual\(([^\n,]+), \1\)",
    r"= (?<![=!<>]= )(?:expected|actual|golden|want|got|result|output)\w*\n",
    followed_by(r"digest\(\)", _EQUALS, 400),
    r"\.write_(?:text|bytes)\((?:actual|got|output|result|rendered)",
    followed_by(rf"= (\w+\[['\"]\w*?{_IDENTITY}\w*['\"]\])\n", r"[=!]= \1|\1 [=!]=", 400),
)

_GAPS = {
    "missing": ("both files are missing", "empty if the file is missing"),
    "unmatched": ("neither search finds anything", "empty if nothing matches"),
    "absent": ("the field is absent on both sides", "null if it is absent"),
    "failed": ("both commands fail", "empty if this fails"),
}


def hazards(flow: Flow) -> Iterator[Hazard]:
    for comparison in first_traces(flow.values[Op.COMPARE], lambda value: value.node):
        is_equality = comparison.name in ("==", "!=") and comparison.language != "plan"
        if is_equality and all(side.op is not Op.CONSTANT for side in comparison.inputs):
            yield from (
                _with_itself(flow, comparison) or _with_a_copy(flow, comparison) or _of_two_gaps(flow, comparison)
            )
    for command in (one for one in flow.commands if one.facts.like == "digest"):
        from lintrules.sources.gates.sameness import own_checksum

        if sums := own_checksum(flow, command):
            yield Hazard(
                Source(command, Likelihood.CERTAIN),
                Mark(command.span, "cannot fail"),
                Passes({command.ok: True}, {command.ok: Failed(1)}),
                "whatever is downloaded is checked against its own checksum",
                Repair("check it against a checksum that is committed, or that its publisher gives"),
                (Mark(sums.span, "the checksum is taken here"),),
            )


def _with_itself(flow: Flow, comparison: Value) -> list[Hazard]:
    from lintrules.sources.gates.sameness import is_a_trial, is_against_fresh_copy, is_one_value

    is_copied = is_against_fresh_copy(flow, comparison)
    if not is_copied and not is_one_value(flow, comparison):
        return []
    side = plain(comparison.inputs[0])
    if not is_copied and is_a_trial(flow, comparison):
        return []
    is_text = side.op in (Op.FILE, Op.OUTPUT) or word_of("proof", side.name) is not None
    may_run_code = comparison.language == "python" and not is_text
    hazard = Hazard(
        Source(comparison, Likelihood.CERTAIN),
        Mark(comparison.span, "both sides are the same value"),
        Passes(_outcome(comparison, is_equal=True), _outcome(comparison, is_equal=False)),
        f"a value is compared with {'a copy just made of it' if is_copied else 'itself'}",
        Repair("compare the result with an expected value that comes from somewhere else"),
        assumes="its own `==` is not what is being tried" * (may_run_code and not is_copied),
    )
    return [hazard]


def _with_a_copy(flow: Flow, comparison: Value) -> list[Hazard]:
    from lintrules.sources.gates.sameness import copied_side

    if (choice := copied_side(comparison)) is None:
        return []
    from lintrules.sources.gates.verifications import claims_of_integrity, compares_digests

    if not compares_digests(comparison):
        return []
    passing = Supposition(_outcome(comparison, is_equal=True))
    later = (one for one in claims_of_integrity(flow) if one.order > comparison.order)
    is_claimed = any(passing.runs(one.region) and passing.reaches(one) for one in later)
    hazard = Hazard(
        Source(comparison, Likelihood.PRESUMED if is_claimed else Likelihood.LOCAL),
        Mark(comparison.span, "one side may be a copy of the other"),
        Passes(_outcome(comparison, is_equal=True), _outcome(comparison, is_equal=False)),
        "when one digest cannot be had, the other takes its place and is compared with itself",
        Repair("fail when the digest cannot be had"),
        (Mark(choice.span, "the copy is made here"),),
    )
    return [hazard]


def _of_two_gaps(flow: Flow, comparison: Value) -> Iterator[Hazard]:
    from lintrules.sources.gates.gaps import gaps_in, is_ordinary, likelihood_of_both, signs_of, signs_of_one_query

    # Given a path, diff and cmp refuse a missing one.
    if isinstance(comparison.step, Command) and any(side.op is Op.FILE for side in comparison.inputs):
        return
    rights = gaps_in(comparison.inputs[1])
    pairs = product(gaps_in(comparison.inputs[0]) if rights else (), rights)
    for left, right in sorted(pairs, key=lambda pair: pair[0].cause != pair[1].cause):
        given = left.given | right.given
        if left.origin is right.origin or is_ordinary(left, right):
            continue
        if Supposition(given).truth(comparison) == (comparison.name == "=="):
            likelihood = likelihood_of_both(flow, left, right)
            if likelihood is Likelihood.LOCAL and left.cause != right.cause:
                continue  # Two unlike accidents at once.
            signs = signs_of(flow, left, comparison) | signs_of(flow, right, comparison)
            when = _GAPS[left.cause][0] if left.cause == right.cause else "both sides come out empty"
            passes = Passes(
                given | _outcome(comparison, is_equal=True), _outcome(comparison, is_equal=False), signs | given
            )
            hazard = Hazard(
                Source(comparison, likelihood),
                Mark(comparison.span, "nothing equals nothing"),
                passes,
                f"when {when}, they compare equal",
                Repair(_advice(comparison, left.cause)),
                tuple(Mark(gap.origin.span, _GAPS[gap.cause][1]) for gap in (left, right)),
            )
            yield hazard
            if all(own := [signs_of_one_query(flow, gap) for gap in (left, right)]) and own[0] | own[1] != signs:
                scenario = Passes(passes.given, passes.finding, own[0] | own[1] | given)
                yield hazard._replace(source=Source(comparison, Likelihood.LOCAL), scenario=scenario)


def _outcome(comparison: Value, *, is_equal: bool) -> dict[Value, Any]:
    command = comparison.step
    printed = {command.output: "" if is_equal else "differences"} if isinstance(command, Command) else {}
    return {comparison: is_equal == (comparison.name == "=="), **printed}


def _advice(comparison: Value, cause: Cause) -> str:
    if comparison.language == "jq":
        return "require the field as well: `.a != null and .a == .b`"
    if comparison.language == "python":
        if cause == "missing":
            return "let the read raise when the file is missing, or fail first unless both files exist"
        return "fail first if either side is empty or None"
    if cause == "missing":
        return (
            'test each file first with `[ -s "$file" ] || exit 2`, or use `cmp` on the paths: it refuses a missing one'
        )
    if cause == "absent":
        return "read each side on a line of its own, with `value=$(jq -er ..) || exit 2`, which refuses null"
    return 'put each side in a variable, and test it first with `[ -n "$value" ] || exit 2`'
