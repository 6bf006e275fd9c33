"""A check fails, and its status never reaches the caller.

Without `set -e` only the last command counts: in an Azure step, a `;` list in make or package.json, a Dockerfile
heredoc, and each round of a loop. A retry loop can run out of attempts and go on, and a flag that is set in
`list | while read` dies with the pipe's subshell. A bare `wait` and `find -exec .. \\;` succeed whatever they ran.
Calling a function from `if` or before `||` switches `set -e` off throughout its body. In Python, `subprocess.run` and
`pytest.main` do not raise, and `sys.exit(os.system(..))` turns the usual wait status, 256, into 0.

## Bad

```make Makefile
test:
\tfor module in api cli; do go test ./$$module/...; done
```

```python run_tests.py
import subprocess

subprocess.run(["pytest", "tests"])
```

## Good

```make Makefile
test:
\tfor module in api cli; do go test ./$$module/... || exit 1; done
```

```python run_tests.py
import subprocess

subprocess.run(["pytest", "tests"], check=True)
```
"""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.analysis.effects import announces_success_after
from lintrules.analysis.evidence import Likelihood, SinkKind
from lintrules.analysis.hazard import Fails, Hazard, Mark, Reaches, Repair, Source
from lintrules.analysis.setting import is_in_test
from lintrules.analysis.uses import as_data, uses
from lintrules.analysis.wording import name_of
from lintrules.ir.commands import Command
from lintrules.ir.graph import Act, Effect, Flow, Op
from lintrules.knowledge.phrases import names_tidying
from lintrules.sources.call_sites import call_that_names
from lintrules.sources.commands import PROCESS_SIGNS, is_script, likelihood_of_work
from lintrules.sources.losses import (
    Loss,
    idle_errexit,
    lost_flags,
    lost_statuses,
    stands_beside_tests,
    unread_test_runs,
)
from lintrules.sources.traits import is_known_to

PYTHON_SIGNS = (*PROCESS_SIGNS, r"pytest\.main", r"TextTestRunner", r"exit=False")


def hazards(flow: Flow) -> Iterator[Hazard]:
    if flow.fragment.strict_only:  # Commands in a document are typed one by one.
        return
    losses = list(lost_statuses(flow))
    for process, loss in lost_flags(flow):
        if not any(process.holds(command) for command, _ in losses):
            yield Hazard(
                Source(process, Likelihood.CERTAIN),
                Mark(loss.span or process.span, "this is lost when the loop ends"),
                Reaches(SinkKind.SUCCEEDS),
                f"{loss.why}: what the loop finds cannot fail the run",
                Repair(loss.help),
            )
    for command, loss in losses:
        marks = [Mark(loss.span or command.span, "this status is dropped")]
        if loss.where is not None:
            # A job's status is lost where it is waited for.
            is_first = command.background and not loss.is_at_the_source
            marks.insert(0 if is_first else 1, Mark(loss.where.span, "this decides the status instead"))
        if call := call_that_names(flow, command):
            marks.insert(0, Mark(call.span, "this does not look at the status"))
        likelihood = _likelihood(flow, command, loss)
        yield Hazard(
            Source(command, likelihood),
            marks[0],
            Fails(loss.given or {}),
            f"{loss.why}: if {name_of(command)} fails, that is lost",
            Repair(loss.help),
            tuple(marks[1:]),
            status=loss.status,
            assumes="the shell has `set -e` off"
            if command.options_unsure
            else loss.assumes or _reliance(flow, command, loss, likelihood),
            subject=command.span,
            group=(command.context, command.launcher) if command.fragment.role == "step" else None,
        )
    for subshell in idle_errexit(flow):
        yield Hazard(
            Source(subshell, Likelihood.CERTAIN),
            Mark(subshell.span, "`set -e` does nothing in here"),
            Reaches(SinkKind.SUCCEEDS),
            "testing a subshell switches `set -e` off, so only a failure of its last command counts",
            Repair("run it untested and read its status afterwards: `set +e; ( set -e; .. ); rc=$?; set -e`"),
        )
    for call, repair in unread_test_runs(flow):
        yield Hazard(
            Source(
                call, Likelihood.ROUTINE if is_in_test(flow, call) and stands_beside_tests(call) else Likelihood.CHECK
            ),
            Mark(call.span, "this result is dropped"),
            Reaches(SinkKind.SUCCEEDS),
            f"if a test fails, the script still exits 0: `{call.name.replace('()', '')}` only returns the result",
            Repair(repair),
        )
    yield from _wait_statuses_as_exit_codes(flow)


def _likelihood(flow: Flow, command: Command, loss: Loss) -> Likelihood:
    """Where no status is read at all, only a checker's is evidently wanted. Not so by one who types it and looks."""
    likelihood = likelihood_of_work(command)
    is_checker = likelihood is Likelihood.CHECK and command.fragment.role != "typed"
    is_checker = is_checker and (
        command.fragment.role == "step" or not is_script(command) or _is_a_suite_in_ci(flow, command)
    )
    # A script may be a server or a probe, unless it is in sight and its status was to be the result.
    is_wanted = loss.is_wanted and (
        command.facts.kind != "script" or bool(command.callee and loss.status and not command.errexit_suspended)
    )
    if likelihood is Likelihood.UNKNOWN or ((is_wanted or is_checker) and not _is_a_chore(flow, command)):
        return likelihood
    return Likelihood.ROUTINE


def _is_a_chore(flow: Flow, command: Command) -> bool:
    """Tidying up; or unpacking and refreshing files, unless nobody is there to see the error."""
    if command.facts.checker is None and names_tidying(command.title):
        return True
    if not (command.facts.kind == "dump" and command.facts.steady) and not is_known_to("refreshes", command):
        return False
    from lintrules.sources.checks.purposes import is_run_by_hand

    return is_run_by_hand(flow, command)


def _reliance(flow: Flow, command: Command, loss: Loss, likelihood: Likelihood) -> str:
    """A plain list of commands, in a script that is not named as a gate, may be meant to be read as it runs."""
    is_plain = command.shell is not None and not command.shell.errexit and not loss.is_wanted
    if likelihood is not Likelihood.CHECK or not is_plain or command.launcher or command.fragment.role == "step":
        return ""
    from lintrules.sources.checks.purposes import RELIED_ON, is_a_hook, is_named_a_gate, is_run_by_hand

    gives_a_verdict = is_named_a_gate(command) or is_a_hook(command) or announces_success_after(command)
    return RELIED_ON * (not gives_a_verdict and is_run_by_hand(flow, command))


def _is_a_suite_in_ci(flow: Flow, script: Command) -> bool:
    from lintrules.sources.checks.cover import is_test
    from lintrules.sources.checks.purposes import is_in_ci, may_enforce

    return is_test(flow, script) and may_enforce(script) and is_in_ci(flow, script)


def _wait_statuses_as_exit_codes(flow: Flow) -> Iterator[Hazard]:
    for code in (code for code in flow.values[Op.CODE] if code.name == "wait-status"):
        for use in uses(code, as_data):
            is_unchanged = all(value.op not in (Op.COMPARE, Op.ARITHMETIC, Op.NOT, Op.AND) for value in use.path)
            if isinstance(use.step, Effect) and use.step.act is Act.EXIT and is_unchanged:
                yield Hazard(
                    Source(code, Likelihood.CERTAIN),
                    Mark(use.step.span, "only the low 8 bits are kept"),
                    Reaches(SinkKind.SUCCEEDS),
                    "if the command exits 1, this exits 0: `os.system` returns a wait status, which is then 256",
                    Repair("exit with `os.waitstatus_to_exitcode(status)`"),
                    (Mark(code.span, "a wait status, not an exit code"),),
                    subject=code.span,
                )
