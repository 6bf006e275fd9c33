"""A comparison passes because both sides are empty, or because they are the same value.

Nothing equals nothing. When two files have moved, two commands fail or two records lack a field, both sides come out
empty, and a check for which equal means pass reports agreement. `set -euo pipefail` does not help: a failure in
`<(..)`, or in a `$(..)` that is an argument of `[`, stops nothing.

The rule speaks when both sides can go empty unnoticed, through `$(cat ..)`, `<(..)`, `grep`, `sed -n`, `jq -r`, a
digest, a reader that returns `""` or `None` for a missing file, or `.get`. It also speaks when a value is compared with
itself, with the answer to the same query on the line before, with a golden file that was just overwritten with it, or
with a checksum just taken of the same download.

It is silent when either side or its file is tested first, when errexit stops the script before the comparison, for
`diff` and `cmp` on two paths, which refuse a missing one, and where equal does not mean pass, as in finding out which
optional fields have changed.

Two sides seldom go empty at once. A finding shows by default if both files are in the project and neither holds what is
looked for. Otherwise the comparison must stand alone: it is outside tests, and no earlier code has tested or used a
file, argument or record that a side is read from. It also needs one of these:

- two files are compared;
- a digest, signature or secret is, unless it comes unannounced from a Python record whose other fields are read too;
- `diff` or `cmp` is given two runs of one program;
- agreement between two commands or searches is announced, with no other check in between.

The rest show with `--strict`. So do comparisons that are sound today, because the project holds the file and the field,
those that only warn, those of one source before and after a change, and those of two differently named fields.

A Python value that is compared with itself needs `--strict` where that may be meant:

- an attribute is read in two statements, which runs a property twice;
- a test has `list(x) == list(x)`, or `x == x` among other comparisons of `x`;
- it is in a function that a test does not call but hands to something else.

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
import sys

built, uploaded = (json.loads(text) for text in sys.argv[1:3])
if built.get("sha256") != uploaded.get("sha256"):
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
import sys

built, uploaded = (json.loads(text) for text in sys.argv[1:3])
if not built.get("sha256") or built.get("sha256") != uploaded.get("sha256"):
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

from lintrules.ir.graph import Flow, Op
from lintrules.rules.rule import Fault

PYTHON_SIGNS = (
    # Lenient lookups.
    r"\.get\([^\n]*[=!]=[^\n]*\.get(?:env)?\(",
    r"\.get(?:env)?\(\s*['\"](?i:[\w.-]*(?:sha|digest|hash|sum|md5|crc|etag|sig|finger|version|commit|revision|token"
    r"|secret|passw|integ))",
    r"print\([^\n]*(?i:match|identical|same|verified|in sync|up.to.date)",
    # Lenient readers.
    *(r"exists\(", r"is_?file\(", r"except \(?(?:\w+, )*(?:FileNotFoundError|OSError|IOError)"),
    *(r"glob\(", r"findall\(", r"\.group\([^\n]* else ", r"and \w+\.group\("),
    *("subprocess", r"os\.popen", r"os\.system", "compare_digest", "filecmp"),
    # One value on both sides.
    *(rf"{start} ([\w.\[\]'\"()]+) [=!]= \1(?![\w.(\[])" for start in ("if", "assert", "return", "=")),
    r"assertEqual\(([^\n,]+), \1\)",
    *(rf"{name}\w*(?: = \w+\n|\.write_)" for name in ("expected", "actual", "golden", "want", "baseline", "snapshot")),
)


def match(flow: Flow) -> Iterator[Fault]:
    for comparison in flow.values[Op.COMPARE]:
        if comparison.name in ("==", "!=") and all(side.op is not Op.CONSTANT for side in comparison.inputs):
            from lintrules.rules.gates._comparisons import of_two_gaps, with_itself

            if fault := with_itself(flow, comparison) or of_two_gaps(flow, comparison):
                yield fault
    for command in flow.commands:
        if command.facts.like == "digest" and command.options.has("-c", "--check"):
            from lintrules.rules.gates._comparisons import of_own_checksum

            if fault := of_own_checksum(flow, command):
                yield fault
