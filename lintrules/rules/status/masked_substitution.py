"""A substitution loses a command's status, and its empty output then reads as fine.

`set -e` stops at `x=$(cmd)`, but not at `local x=$(cmd)`, `export x=$(cmd)`, `echo "$(cmd)"`, `for x in $(cmd)`,
`< <(cmd)` or make's `$(shell cmd)`. Without `set -e`, a plain assignment goes on too.

By default the rule speaks when the command is one whose failure matters, and its empty output:

- passes a check, skips a check or a backup, or reads as "nothing changed";
- causes a deletion, is handed to a deployment or is stored in a file;
- is printed as a bare count, or published as a count or a flag;
- is published, and a later step decides by it, loses an argument or ships under a name that lacks it, or a service's
  answer has no reader in sight;
- is run as an installer in an image that never uses the tool, or success is then announced.

It is silent for commands that do not realistically fail, such as `date` and `dirname`; when the value is refused if
empty or must equal an expected one; when the tool that an installer brings is then required; and when `wait "$!"`
collects the status of a process substitution.

With `--strict` it also reports programs that it does not know, queries that seldom fail, other installers, probes that
only create something or put off a chore, counts in a status line, published values that go into a URL or a whole tag or
are tested for emptiness, queries of the checkout whose revisions are known to be there, pipelines with a fallback of
their own, a line on which ShellCheck's warning of a masked status is disabled, and empty output that is only handed to
other work, as in `go test $(go list ./...)`. A revision is known to be there once git has verified or fetched it, and
so are a pull request's commits after a checkout with `fetch-depth: 0`.

## Bad

```sh check-format.sh
#!/usr/bin/env bash
set -euo pipefail

check_format() {
  local unformatted=$(gofmt -l .)
  if [ -n "$unformatted" ]; then
    echo "needs gofmt: $unformatted" >&2
    exit 1
  fi
}

check_format
```

## Good

```sh check-format.sh
#!/usr/bin/env bash
set -euo pipefail

check_format() {
  local unformatted
  unformatted=$(gofmt -l .)
  if [ -n "$unformatted" ]; then
    echo "needs gofmt: $unformatted" >&2
    exit 1
  fi
}

check_format
```
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile

from lintrules.analysis.effects import following
from lintrules.analysis.supposition import Supposition
from lintrules.flow.outcomes import DECIDED, NOTICED, Consequence, Outcome
from lintrules.flow.statuses import (
    is_compared_with_expected,
    is_declared_optional,
    is_saved,
    is_tested,
    seldom_fails,
    supposing_failure,
)
from lintrules.frontends.shell.callers import callers_turn_on, runs_under_callers
from lintrules.ir.commands import Capture, Command
from lintrules.ir.graph import Flow
from lintrules.repairs.declarations import may_be_answered, reads_its_old_value, split_declaration
from lintrules.repairs.exits import or_stop
from lintrules.rules.rule import Fault, Mark
from lintrules.rules.status._emptiness import counts_zero, emptiness_misleads, is_stored
from lintrules.rules.status._installers import goes_unnoticed, is_exercised_later
from lintrules.rules.status._revisions import has_its_revisions
from lintrules.rules.status._stakes import (
    PROCESS_SIGNS,
    can_fail,
    consequence_of_failure,
    first_traces,
    is_in_test_file,
    is_script,
    name_of,
    what_follows,
    where_trusted,
)

PYTHON_SIGNS = PROCESS_SIGNS

_FAILS = r"(?:\bexit [1-9]|\bfalse\b|\$\(error )"
_WAIVER = re.compile(r"shellcheck disable=\S*(?:2155|2312)\b")


def match(flow: Flow) -> Iterator[Fault]:
    for capture in first_traces(flow.captures, lambda capture: capture.value.node):
        fallible = [command for command in capture.commands if can_fail(command)]
        if capture.holder == "assignment":
            fallible = [] if capture.shell.errexit else [one for one in fallible if one.facts.kind != "unknown"]
        if fallible and (fault := _examine(flow, capture, fallible[0] if fallible[-1].pipeline else fallible[-1])):
            yield fault


def _examine(flow: Flow, capture: Capture, producer: Command) -> Fault | None:
    if is_tested(producer.ok, "if", "||", "while", "&&") or _is_waited_for(flow, capture):
        return None
    failure = supposing_failure(producer)
    # Where a pipe inside the substitution loses the status first, only the declaration is this rule's business.
    if failure.truth(capture.ok) is not False and capture.holder == "assignment":
        return None
    result = consequence_of_failure(flow, producer, failure)
    if result.outcome in NOTICED or is_saved(flow, producer.ok, failure) or is_compared_with_expected(failure):
        return None
    if (shell := _shell_that_runs_it(result)) and is_exercised_later(flow, producer, shell):
        return None
    is_sure = _is_sure(flow, capture, producer, failure, result)
    matters = result.outcome in (*DECIDED, Outcome.PUBLISHES) or _is_counted(capture, producer, failure, result)
    if not (is_sure or matters or _is_kept(capture, producer, result)):
        return None
    if is_declared_optional(flow, producer) or _is_covered_elsewhere(flow, capture, producer):
        return None
    return Fault(
        Mark(capture.value.span, f"the status of {name_of(producer)} is lost here"),
        f"if {name_of(producer)} fails, nothing stops: its output is empty and {what_follows(result)}",
        _help(flow, capture),
        where_trusted(result),
        strict=not is_sure,
        fix=split_declaration(flow, capture.declaration) if capture.declaration and is_sure else None,
        subject=producer.span,
    )


def _shell_that_runs_it(result: Consequence) -> Command | None:
    return result.effect if isinstance(result.effect, Command) and result.effect.facts.like == "shell" else None


def _is_waited_for(flow: Flow, capture: Capture) -> bool:
    return capture.holder == "process" and any(
        command.program == "wait" and len(command.argv) > 1 and command.order > capture.value.order
        for command in flow.commands
    )


def _is_sure(flow: Flow, capture: Capture, producer: Command, failure: Supposition, result: Consequence) -> bool:
    kind = producer.facts.kind
    if is_in_test_file(flow) and kind != "check" and not _skips_a_checker(result):
        return False
    if has_its_revisions(flow, producer) or _has_a_fallback(producer, failure) or _is_waived(capture):
        return False
    if flow.fragment.role == "value":
        return kind == "check" and not seldom_fails(producer)
    if kind == "download" and (shell := _shell_that_runs_it(result)):
        return goes_unnoticed(flow, producer, shell)
    is_expected_to_fail = producer.stderr == "hidden" and kind != "check"
    is_doubtful = producer.options_unsure or is_expected_to_fail or result.outcome is not Outcome.PASSES
    if capture.holder == "assignment" and is_doubtful:
        return False
    # A script that is run for a look at what it prints is usually the subject of a test.
    if is_script(producer) and result.outcome in DECIDED and capture.holder not in ("loop", "process"):
        return False
    if kind in ("query", "download", "dump") and not seldom_fails(producer) and capture.shell.errexit:
        is_kept = _reaches_an_action(capture, result) or is_stored(flow, producer, failure, result)
        return is_kept or emptiness_misleads(flow, producer, failure, result)
    return emptiness_misleads(flow, producer, failure, result)


def _is_waived(capture: Capture) -> bool:
    """ShellCheck has told the author that this very status is masked, and they have kept it so."""
    span = capture.value.span
    above = map(span.file.line, range(span.line - 1, 0, -1))
    comments = takewhile(lambda line: line.lstrip().startswith("#"), above)
    return any(map(_WAIVER.search, comments))


def _skips_a_checker(result: Consequence) -> bool:
    """So the file drives tests, and the command is not the subject of one."""
    work = result.effect
    is_checker = isinstance(work, Command) and work.facts.kind == "check" and not is_script(work)
    return is_checker and result.outcome is Outcome.SKIPS


def _has_a_fallback(producer: Command, failure: Supposition) -> bool:
    """`$(query | grep -c x || echo 0)` answers the failure itself, so a status that counted would change nothing."""
    pipeline = producer.pipeline
    return pipeline is not None and failure.truth(pipeline.ok) is False and is_tested(pipeline.ok, "||")


def _reaches_an_action(capture: Capture, result: Consequence) -> bool:
    """A deployment goes ahead with the empty value, as an argument or in its environment."""
    if isinstance(result.effect, Command):
        return result.effect.facts.kind in ("deploy", "migrate")
    is_evaluated = result.effect is not None and result.effect.name in ("eval", "source")
    is_exported = is_evaluated or (capture.declaration is not None and capture.declaration.detail == "export")
    later = following(capture.value) if is_exported else []
    return any(isinstance(step, Command) and step.facts.kind in ("deploy", "migrate") for step in later)


def _is_counted(capture: Capture, producer: Command, failure: Supposition, result: Consequence) -> bool:
    is_remote = producer.facts.kind != "unknown" and not (seldom_fails(producer) or producer.facts.revisions)
    return is_remote and capture.holder != "assignment" and result.outcome is Outcome.REPORTS and counts_zero(failure)


def _is_kept(capture: Capture, producer: Command, result: Consequence) -> bool:
    """The weaker case: the empty value decides nothing in sight, but other work goes ahead with it."""
    if capture.holder == "assignment" or (seldom_fails(producer) and not producer.facts.subcommand):
        return False
    if _shell_that_runs_it(result):
        return True
    # A program that is not known, and has no subcommand, is most likely a function that is defined out of sight.
    if producer.facts.kind == "unknown" and not (producer.program.isalpha() and len(producer.argv) > 2):
        return False
    if result.outcome is Outcome.WRITES:
        return producer.program != "git" or not seldom_fails(producer)
    return capture.holder == "declaration" and capture.shell.errexit and not seldom_fails(producer)


def _is_covered_elsewhere(flow: Flow, capture: Capture, producer: Command) -> bool:
    if flow.fragment.role == "value":
        return _is_tested_by_make(flow.fragment.label, flow.fragment.text.file.content)
    is_plain = capture.holder == "assignment"
    return is_plain and runs_under_callers(flow, producer) and callers_turn_on(flow, "errexit") is not False


def _is_tested_by_make(variable: str, makefile: str) -> bool:
    """A test that fails when the variable holds something lets an empty one through."""
    name = re.escape(variable)
    value = rf"(?:\$\(strip )?\$[({{]{name}[)}}]\)?"
    tests = rf"\.SHELLSTATUS|(?:ifn?eq \(|\$\((?:if|or) |-n \"?){value}|ifndef {name}\b"
    if_present = rf"-n \"?{value}\"?(?: \]+)? *(?:; *then|&&)|ifneq \({value}, *\)|\$\(if {value},(?= *\$\(error )"
    ban = re.compile(rf"(?:{if_present})(?:(?!\b(?:else|fi|endif)\b|\|\||\n\n).)*?{_FAILS}", re.DOTALL)
    return any(not ban.match(makefile, test.start()) for test in re.finditer(tests, makefile))


def _help(flow: Flow, capture: Capture) -> str:
    if flow.fragment.role == "value":
        return (
            "make goes on when `$(shell ..)` fails: run the command in the recipe, or test `$(.SHELLSTATUS)` (make 4.2)"
        )
    stop = or_stop(flow, capture.value)
    is_stopped = capture.shell.errexit and not any(command.errexit_suspended for command in capture.commands)
    assignment = "`x=$(..)`" if is_stopped else f"`x=$(..) {stop}`"
    repairs = {
        "assignment": f"add `{stop}` after the assignment",
        "declaration": f"declare the variable apart, so that the status of {assignment} counts",
        "process": f'write the output to a file first, or add `wait "$!" {stop}` after its reader (bash 4.4)',
    }
    repair = repairs.get(capture.holder, f"assign it to a variable first, so that its status counts: {assignment}")
    if capture.declaration and reads_its_old_value(capture.declaration.source, capture.declaration.node):
        repair = f"assign it to a variable of another name first, so that its status counts: {assignment}"
    if may_be_answered(flow, capture):
        return f"{repair}; filter afterwards, and let a status pass that is only an answer, as grep's 1 is"
    return repair
