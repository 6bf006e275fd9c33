r"""A structured file is cut at a marker that a comment, a string or another section can also hold.

`text.split("[dependencies]")[1]` takes what follows the first comment that mentions the table. A `sed` range from
`---` to `---` opens again at every horizontal rule. The first `^version` in `Cargo.toml` may be the workspace's. The
wrong part is then read as if it were the right one, often as "no dependencies" or "not a draft".

The rule reads Python's `split`, `partition`, `index` and `re.search`, ranges in sed and awk, `${text#*marker}` and its
kin, and the first match of a key. It also reads the stripping of comments from JSON, TOML and YAML, as by
`line.split("//")[0]` or `sed 's/#.*//'`, where a string in the file holds that marker.

Where the file is in the project, it finds the occurrence that is taken today and shows it, unless that is the right
one. Where the file is not known, it tries the marker on what such a file may hold.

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

from lintrules.analysis.evidence import Likelihood, SinkKind
from lintrules.analysis.hazard import Hazard, Mark, Reaches, Repair, Source
from lintrules.ir.graph import Flow, Op
from lintrules.sources.scans.wording import SHOWN, place, quantity, quoted

PYTHON_SIGNS = (
    r"\.read_text\(",
    r"\.read(?:lines)?\(\)",
    r"open\([^\n]*\.(?:toml|json|ya?ml|xml|cfg)",
    r"(?:split|partition|index|find|search|match|compile)\(r?['\"][\^\\]*(?:\[|---)",
)


_CAUSES = {
    "CLOSES_AT_ONCE": "awk also tries the end of a range on the line that opens it, so it keeps only that line",
    "REOPENS": "this range opens again at each `---` in the body",
    "IN_A_VALUE": "{marker} can also stand in a comment or a value",
    "ENDS_EARLY": 'the bracket that ends this can also stand in a string, as in `"uvicorn[standard]"`',
}
_RANGE_HELP = "set a flag at the opening line and go to the `next` one, then clear it at the closing line"
_FENCE_HELP = "end the header at the second line that is exactly `---`, and read no further"


def hazards(flow: Flow) -> Iterator[Hazard]:
    trims = flow.values[Op.FILE] and any(value.name == "text" for value in flow.values[Op.MAP])
    if not (flow.calls or trims or any(command.facts.like in ("grep", "sed", "awk") for command in flow.commands)):
        return
    from lintrules.sources.markers.mistakes import Risk, mistakes_in

    for mistake in mistakes_in(flow):
        cut, risk, language, decoys = mistake
        closes = risk is Risk.CLOSES_AT_ONCE
        if decoys:
            span = decoys[0].span
            more = f" (and in {quantity(len(decoys) - 1, 'more files')})" * (len(decoys) > 1)
            marker = quoted(decoys[0].text) if decoys[0].text else "a blank line"
            cause = f"{marker} also stands {decoys[0].what}, at {place(flow, span)}{more}"
            cause += ", so the text is cut in the wrong place"
        else:
            cause = _CAUSES[risk.name].format(marker=quoted(mistake.marker_text))
        parser = f"read the file with {(language and language.parser) or 'a parser'}, not as text"
        is_today = closes or bool(decoys)
        yield Hazard(
            Source(cut.at, Likelihood.CERTAIN if is_today else Likelihood.UNSEEN),
            Mark(cut.at.span, "opens and closes on one line" if closes else "takes any occurrence for the real one"),
            Reaches(SinkKind.USED if mistake.keeps_the_right_part else SinkKind.BUILDS_ON),
            cause,
            Repair(_RANGE_HELP if closes else _FENCE_HELP if cut.marker.is_fence and not language else parser),
            tuple(Mark(decoy.span, "taken for the marker") for decoy in decoys[:SHOWN]),
            assumes="" if is_today else "the file, which is not in sight, holds such a marker",
        )
