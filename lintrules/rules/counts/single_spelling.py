r"""A count, inventory or ban knows one spelling of something that has several.

`grep -c '#\[test\]'` leaves out every `#[tokio::test]`, a ban on `from legacy import` lets `import legacy.auth`
through, and an audit of `*.yml` never opens `deploy.yaml`. The result looks complete, and nothing fails.

The rule counts again. Where the scanned paths are in the project, it runs the pattern over them, looks for the other
spellings, and gives both numbers and the first lines that are missed. If there is no other spelling, the number is
right today. Where the paths are not known, it asks only that the pattern match a family's common spellings. It reads
grep, rg, git grep, awk and sed; Python's `re`, `count`, `startswith` and `in`; globs; tests of an `ast` node's
class; and checks of Python's imports, which mostly forget relative ones and `from package import module`.
[The second count](../second-count.md) lists the families, and shows how to say that only one spelling is meant.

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
from functools import partial

from lintrules.analysis.evidence import Likelihood, SinkKind
from lintrules.analysis.hazard import Hazard, Mark, Partial, Reaches, Repair, Source, Unfollowed
from lintrules.ir.graph import Flow, Op
from lintrules.sources.scans import signs
from lintrules.sources.scans.wording import UNSEEN, both_numbers, missed_files, missed_marks, quantity, quoted

PYTHON_SIGNS = (
    *signs.PYTHON_SIGNS,
    r"\*[\w.]*\.(?:ya?ml|[jt]sx?|[mc]js|cpp|cc|cxx)\b",
    r"endswith\([\"']\.(?:ya?ml|[jt]s|cpp|cc)\b",
    r"def visit_",
    r"ast\.(?:FunctionDef|Import|For|With|Assign|NodeVisitor)|from ast import",
)


_IMPORT_REPAIRS = {
    "RELATIVE": "resolve a relative import against its file's package first, as `importlib.util.resolve_name` does",
    "MEMBER": "for `from package import name`, test `package.name` too",
    "SUBMODULE": "test for the name and a dot as a prefix too",
    "LATER_NAME": "go through all the names of an `import`",
    "RENAMED": "test the module's own name, and not its alias",
}


def hazards(flow: Flow) -> Iterator[Hazard]:
    if signs.may_scan(flow):
        yield from _in_patterns(flow)
    if signs.may_list(flow):
        yield from _in_file_names(flow)
    if flow.calls or any(function.language == "python" for function in flow.functions):
        yield from _in_node_classes(flow)
        yield from _in_import_forms(flow)


def _in_patterns(flow: Flow) -> Iterator[Hazard]:
    from lintrules.sources.patterns.budget import within_limit
    from lintrules.sources.scans.scan import scans_and_lookups_in
    from lintrules.sources.scans.shortfalls import shortfalls
    from lintrules.sources.scans.spellings import respelled_in

    for scan in scans_and_lookups_in(flow):
        found = within_limit(flow, scan.at, partial(respelled_in, scan))
        if found is None:
            continue
        miss, counted, wider = found.miss, found.counted, found.wider_pattern(scan)
        if counted:
            outcome = both_numbers(flow, counted, f"spelled like {quoted(miss.spelled)}")
        else:
            outcome = f"matches {quoted(miss.covered.fill(miss.values))} but not {quoted(miss.spelled)}"
        repair = f"match every spelling, as the extended pattern `{wider}` does" if wider else "match both spellings"
        hazard = Hazard(
            Source(scan.at, found.likelihood),
            Mark(scan.span, "knows one spelling"),
            Partial(scan.result),
            f"this search for {miss.family.name} {outcome}",
            Repair(f"{repair}, or say in the label which one is meant"),
            (*missed_marks(counted.missed if counted else ()), *scan.marks),
            () if counted else (UNSEEN,),
            assumes=scan.assumes,
        )
        yield from shortfalls(flow, hazard, scan.result, counted)


def _in_file_names(flow: Flow) -> Iterator[Hazard]:
    from lintrules.sources.scans.endings import narrow_choices
    from lintrules.sources.scans.shortfalls import short_list, shortfalls

    for choice in narrow_choices(flow):
        missed = choice.missed or []
        if missed:
            left_out = f"{len(missed)} more, such as {missed[0]}" if len(missed) > 1 else missed[0]
            outcome = f"it finds {quantity(len(choice.coverage.paths), 'files')} but not {left_out}"
        else:
            outcome = f"one that ends in `{choice.other}` is left out"
        hazard = Hazard(
            Source(choice.at, choice.likelihood),
            Mark(choice.at.span, f"no `{choice.other}`"),
            Partial(choice.user),
            f"this takes only the {choice.family.name} that end in `{choice.taken}`: {outcome}",
            Repair(f"take `*{choice.other}` too"),
            missed_files(flow, missed),
        )
        for value in choice.short:
            yield from shortfalls(flow, hazard, value) if value.op is Op.FILTER else short_list(hazard, value)


def _in_node_classes(flow: Flow) -> Iterator[Hazard]:
    from lintrules.sources.patterns.budget import within_limit
    from lintrules.sources.scans.node_tests import node_tests
    from lintrules.sources.scans.shortfalls import shortfalls

    for test in node_tests(flow):
        row, counted = test.row, within_limit(flow, test.at, test.recount)
        if counted is None and (test.coverage.paths or not row.common):
            continue
        sibling = f"`ast.{row.sibling}`"
        outcome = both_numbers(flow, counted, f"an {sibling}") if counted else f"leaves out every {sibling}"
        hazard = Hazard(
            Source(test.at, Likelihood.UNKNOWN if row.weak else Likelihood.CERTAIN if counted else Likelihood.UNSEEN),
            Mark(test.span, f"no `{row.sibling}`"),
            Reaches(SinkKind.SKIPS_WORK),
            f"this test for `ast.{row.node}` {outcome}",
            Repair(
                f"test for `(ast.{row.node}, ast.{row.sibling})`"
                if test.result
                else f"define `visit_{row.sibling}` too"
            ),
            missed_marks(counted.missed if counted else ()),
        )
        yield from shortfalls(flow, hazard, test.result, counted) if test.result else [hazard]


def _in_import_forms(flow: Flow) -> Iterator[Hazard]:
    from lintrules.sources.patterns.budget import within_limit
    from lintrules.sources.scans.import_forms import left_out
    from lintrules.sources.scans.import_readers import readers_in
    from lintrules.sources.scans.shortfalls import shortfalls

    for at, read in readers_in(flow):
        found = within_limit(flow, at, partial(left_out, flow, read))
        if found is None:
            continue
        form, tests, counted, assumes, way_out = found
        outcome = f"leaves out {form.value}"
        if counted:
            first = quoted(" ".join(counted.missed[0].source.split()))
            outcome += f": it {both_numbers(flow, counted, f'spelled like {first}')}"
        hazard = Hazard(
            Source(at, Likelihood.CERTAIN if counted else Likelihood.UNSEEN),
            Mark(at.span.first_line(), f"misses {form.value}"),
            Reaches(SinkKind.SKIPS_WORK),
            f"this search for imports {outcome}",
            Repair(_IMPORT_REPAIRS[form.name]),
            missed_marks(counted.missed if counted else ()),
            () if counted else (UNSEEN,),
            assumes=assumes,
        )
        if way_out is not None:
            yield hazard._replace(scenario=Unfollowed(way_out))
        else:
            yield from shortfalls(flow, hazard, tests[0], counted, tests[1:]) if tests else [hazard]
