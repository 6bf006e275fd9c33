r"""A count, inventory or ban knows one spelling of something that has several.

`grep -c '#\[test\]'` leaves out every `#[tokio::test]`, a ban on `from legacy import` lets `import legacy.auth`
through, and an audit of `*.yml` never opens `deploy.yaml`. The result looks complete, and nothing fails.

The rule counts again. Where the scanned paths are in the project, it runs the pattern over them, looks for the other
spellings, and gives both numbers and the first lines that are missed. If there is no other spelling, the number is
right today and the rule is silent. Where the paths are not known, it asks only that the pattern match a family's common
spellings. It reads grep, rg, git grep, awk and sed; Python's `re`, `count`, `startswith` and `in`; globs; and tests of
an `ast` node's class. [The second count](../second-count.md) lists the families and shows how to add one.

It is silent when the other spelling is counted apart or rewritten first, when the label names the spelling that is
meant ("sync tests"), on logs and the output of other programs, and on a lookup that fails when it finds nothing.

Only under `--strict`: unseen files where the pattern alone does not tell the language or asks for one function by name,
a scan of a part of a file, a visitor's method that only notes which function it is in, unseen workflows in a temporary
folder or in a project whose own workflows all end alike, an unseen `image:` key, and endings that are often told apart
on purpose, such as `.ts` and `.tsx`. So is an unseen count that a helper such as `assert_eq` holds to exactly 1, a
count that is only compared with limits that it has already passed, and `.spec` files that fill folders with no `.test`
file, or the reverse.

## Given

```rust src/lib.rs
#[test]
fn adds() {}

#[tokio::test]
async fn fetches() {}

#[tokio::test(flavor = "multi_thread")]
async fn fetches_in_parallel() {}
```

## Bad

```sh count.sh
tests=$(grep -rE '#\[test\]' --include='*.rs' src | wc -l)
echo "Tests: $tests"
```

```python count.py
from pathlib import Path

tests = sum(path.read_text().count("#[test]") for path in Path("src").rglob("*.rs"))
print(f"Tests: {tests}")
```

## Good

```sh count.sh
tests=$(grep -rE '#\[([a-z_]+::)*test(\]|\()' --include='*.rs' src | wc -l)
echo "Tests: $tests"
```

```python count.py
import re
from pathlib import Path

TEST = re.compile(r"#\[(?:\w+::)*test[\](]")

tests = sum(len(TEST.findall(path.read_text())) for path in Path("src").rglob("*.rs"))
print(f"Tests: {tests}")
```
"""

from collections.abc import Iterator

from lintrules.ir.graph import Flow
from lintrules.rules.rule import Fault
from lintrules.sources.scans import signs

PYTHON_SIGNS = (
    *signs.PYTHON_SIGNS,
    r"\*[\w.]*\.(?:ya?ml|[jt]sx?|[mc]js|cpp|cc|cxx)\b",
    r"ast\.(?:FunctionDef|Import|For|With|Assign|NodeVisitor)|from ast import",
)


def match(flow: Flow) -> Iterator[Fault]:
    if signs.may_scan(flow):
        from lintrules.rules.counts import _spelled_lines

        yield from _spelled_lines.faults(flow)
    if signs.may_scan(flow) or flow.fragment.language == "python" or "*." in flow.fragment.text.content:
        from lintrules.rules.counts import _spelled_names

        yield from _spelled_names.faults(flow)
