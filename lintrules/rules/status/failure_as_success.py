"""In a check, a timeout or an exception becomes a pass.

A check that did not finish has shown nothing. This rule finds the places that call it a pass all the same:

- an `except` clause that records `passed=True`, exits with 0, or returns the value that means "all is well";
- one that leaves a crashed check out of the tally of failures, or swallows a test's own assertion;
- exceptions from `asyncio.gather` that are filtered out of the results, or taken for true;
- exit status 124 or 137, from `timeout`, accepted beside 0, or a `SIGALRM` handler that exits with 0;
- an `EXIT` or `ERR` trap, or a `finally`, that ends in `exit 0` or `return True`, or with a variable that starts so;
- a bounded wait that announces success even when its attempts run out;
- a fallback, such as `|| echo "no tests"`, that also runs when the check fails.

It is silent where true is the cautious answer (`is_stale`), where the timeout or exception is expected or retried, and
where a comment, a docstring, the step's name, `continue-on-error` or a plain `|| true` declares the check advisory.

By default it reports only what nobody seems to have chosen, for a failure that is likely. These need `--strict`:

- a handler with a comment that explains it or a log line at debug level, unless it says "passed" outright, swallows a
  test's assertion, or complains and then exits with no code;
- one whose `try` only searches a text, and so has no reason to raise;
- one that fails in some cases, says that it will "continue anyway", or calls the failure normal or reported elsewhere;
- a narrow one: for a missing file, for undecodable text, or for bad output from a process whose status was tested;
- an exit with 0 when the `try` only decodes the program's own input, as a hook does;
- a warning in code that is neither named as a check nor says "passed";
- a handler that denies a detail after the verdict is settled;
- a handler for an unreadable reply that gives the status which the `try` takes as its default too;
- a fallback that admits the failure, or writes to standard error;
- outside a check, a trap or `finally` that follows no build or other work, belongs to code that starts servers or
  forks, or prints a field such as `error=true`.

## Bad

```python gate.py
import subprocess
import sys


def check_types() -> bool:
    try:
        return subprocess.run(["mypy", "src"], timeout=2).returncode == 0
    except subprocess.TimeoutExpired:
        return True


sys.exit(0 if check_types() else 1)
```

```sh test.sh
#!/bin/bash
set -e
trap 'rm -f test.db; exit 0' EXIT
pytest
```

## Good

```python gate.py
import subprocess
import sys


def check_types() -> bool:
    try:
        return subprocess.run(["mypy", "src"], timeout=2).returncode == 0
    except subprocess.TimeoutExpired:
        print("mypy timed out", file=sys.stderr)
        return False


sys.exit(0 if check_types() else 1)
```

```sh test.sh
#!/bin/bash
set -e
trap 'rm -f test.db' EXIT
pytest
```
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from lintrules.ir.graph import Act, Flow, Op, Region
from lintrules.knowledge.failures import is_excuse
from lintrules.rules.rule import Fault, Mark
from lintrules.text import Span

if TYPE_CHECKING:
    from lintrules.flow.failures.swallowed import Shape, Swallowed

PYTHON_SIGNS = (
    r"except(?::| (?!(?:ImportError|KeyboardInterrupt):)[^\n]*:(?!\s*raise\b)|\s*\()",
    r"finally:(?:.*\n){0,12}?.*(?:[eE]xit\b|return)",
    "return_exceptions",
    r"sleep\(",
    r"suppress\(",
    "SIGALRM",
    "subprocess",
    r"os\.system",
)

_WORDING: dict[Shape, tuple[str, str]] = {
    "handler": (
        "the failure ends here",
        'let the exception through, or record a failure: "not checked" is not "passed"',
    ),
    "trap": ("this ends the trap", "remove this `exit`: a trap that just ends leaves the script's status as it was"),
    "finally": ("this runs after a failure too", "move this out of the `finally`, to after the `try` statement"),
    "timeout": (
        "this status means that the time ran out",
        "fail on this status too, and raise the limit if it is too low",
    ),
    "alarm": ("this runs when the alarm goes off", "exit with 1 here"),
    "gather": ("exceptions are passed over here", "count a result that is an exception as a failure"),
    "wait": (
        "this is reached when the attempts run out too",
        "fail on the last attempt, or check once more after the loop",
    ),
    "fallback": (
        "this runs for every failure",
        "remove the fallback, or test for the case that it is meant for before running the check",
    ),
}


def match(flow: Flow) -> Iterator[Fault]:
    found: list[Swallowed] = []
    if flow.values[Op.RAISED]:
        from lintrules.flow.failures.handlers import swallowing_handlers

        found += swallowing_handlers(flow)
    has_exit = any(effect.name != "end" for effect in flow.effects[Act.EXIT])
    if has_exit or any(command.wrappers or command.facts.kind == "check" for command in flow.commands):
        from lintrules.flow.failures.exits import swallowing_exits

        found += swallowing_exits(flow)
    if flow.calls or any(branch.name == "for" for branch in flow.branches):
        from lintrules.flow.failures.unfinished import unfinished_checks

        found += unfinished_checks(flow)
    for one in {one.at.node: one for one in found}.values():
        from lintrules.flow.failures.context import is_declared_advisory

        if not is_declared_advisory(flow, (one.around or one.at).span):
            yield _fault(one)


def _fault(found: Swallowed) -> Fault:
    label, advice = _WORDING[found.shape]
    at = found.at.span
    marks = [(found.check, "the check"), (found.trusted, "trusted here")]
    related = [Mark(place.span, text) for place, text in marks if place is not None]
    return Fault(
        at=Mark(at, label),
        message=found.result,
        help=advice,
        related=tuple(mark for mark in related if not mark.span.overlaps(at)),
        strict=not found.is_certain or is_excuse(at.source) or is_excuse(at.file.line(at.file.position(at.end)[0])),
        subject=_subject(found),
    )


def _subject(found: Swallowed) -> Span | None:
    """It takes in what fails, which is where the less specific rules put the same fault."""
    if isinstance(found.at, Region) and found.at.branch is not None:
        return found.at.branch.span
    return found.check.span.through(found.at.span) if found.shape == "fallback" and found.check else None
