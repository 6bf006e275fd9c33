r"""A structured file is cut at a marker that a comment, a string or another section can also hold.

`text.split("[dependencies]")[1]` takes what follows the first comment that mentions the table. A `sed` range from
`---` to `---` opens again at every horizontal rule. The first `^version` in `Cargo.toml` may be the workspace's. The
wrong part is then read as if it were the right one, often as "no dependencies" or "not a draft".

The rule reads Python's `split`, `partition`, `index` and `re.search`, ranges in sed and awk, `${text#*marker}` and its
kin, and the first match of a key. It also reads the stripping of comments from JSON, TOML and YAML, as by
`line.split("//")[0]` or `sed 's/#.*//'`, where a string in the file holds that marker.

Where the file is in the project, it finds the occurrence that is taken today and shows it; if that is the right
one, the rule is silent. Where the file is not known, it speaks of a table header that is not anchored to its line,
and of a range that a `]` in a string can end early.

It is silent on a tool's own sentinel, such as `<!-- usage:start -->` or a comment that tags several sections for a
range, and on headings in prose.

Only under `--strict`: a cut at `---`, at a key or at its first match in a file that is not in sight; a range that opens
again in the body where the code asks only whether it holds anything, or looks up fields that the body is not known to
hold; an awk range that closes at once but whose result changes nothing; and stripped text that is only searched or
counted.

## Given

```toml Cargo.toml
# Keep [dependencies] short: this crate is embedded everywhere.
[workspace.package]
version = "0.4.1"

[package]
name = "widgets"
version = "2.7.0"

[dependencies]
tokio = "1"
```

## Bad

```python dependencies.py
from pathlib import Path

section = Path("Cargo.toml").read_text().split("[dependencies]")[1].split("\n[")[0]
print(sum("=" in line for line in section.splitlines()), "dependencies")
```

```sh version.sh
version=$(grep -m1 '^version' Cargo.toml | cut -d'"' -f2)
echo "releasing $version"
```

## Good

```python dependencies.py
import tomllib
from pathlib import Path

print(len(tomllib.loads(Path("Cargo.toml").read_text())["dependencies"]), "dependencies")
```

```sh version.sh
version=$(python3 -c 'import tomllib; print(tomllib.load(open("Cargo.toml", "rb"))["package"]["version"])') || exit 1
echo "releasing $version"
```
"""

from collections.abc import Iterator

from lintrules.ir.graph import Flow, Op
from lintrules.rules.rule import Fault

PYTHON_SIGNS = (
    r"\.read_text\(",
    r"\.read(?:lines)?\(\)",
    r"open\([^\n]*\.(?:toml|json|ya?ml|xml|cfg)",
    r"(?:split|partition|index|find|search|match|compile)\(r?['\"][\^\\]*(?:\[|---)",
)


def match(flow: Flow) -> Iterator[Fault]:
    trims = flow.values[Op.FILE] and any(value.name == "text" for value in flow.values[Op.MAP])
    if flow.calls or trims or any(command.facts.like in ("grep", "sed", "awk") for command in flow.commands):
        from lintrules.rules.counts import _marker_cuts

        yield from _marker_cuts.faults(flow)
