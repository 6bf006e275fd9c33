"""Decides what a finished pipeline says about its fact."""

from __future__ import annotations

import re
import signal

from lintrules.frontends.markdown.expectation import Expectation
from lintrules.frontends.markdown.stages import Stage
from lintrules.knowledge.allowlist import Program, grave_warnings
from lintrules.proofs.processes import Ending, Finished
from lintrules.proofs.results import Result
from lintrules.tuples import NamedTuple


class Verdict(NamedTuple):
    """`reason` is in our words and the document's. `output` and `complaint` are what the programs printed."""

    result: Result
    reason: str = ""
    output: str = ""
    complaint: str = ""


def judge(stages: list[Stage], finished: Finished, expectation: Expectation | None) -> Verdict:
    output = finished.output.replace("\r\n", "\n").strip()
    if finished.stopped:
        # Half a secret would not be recognised.
        return Verdict("ambiguous", finished.stopped, output.rpartition("\n")[0])
    endings, last = list(finished.endings), stages[-1].program
    if last.compares and endings[-1].status == last.no_status:  # cmp tells of a shorter file on standard error.
        output, endings[-1] = output or endings[-1].errors.strip(), endings[-1]._replace(errors="")
    for number, (stage, ending) in enumerate(zip(stages, endings, strict=True), 1):
        if failure := _failure(stage, ending, feeds_another=number < len(stages)):
            return failure._replace(output=output)
    if expectation is None:
        return Verdict("ambiguous", "the row has no `(expect VALUE)`", output)
    try:
        return _compare(stages[-1], finished.endings[-1], output, expectation)
    except TimeoutError:
        return Verdict("ambiguous", "the regular expression timed out", output)


def _compare(last: Stage, ending: Ending, output: str, expectation: Expectation) -> Verdict:
    if last.has(last.program.silent) or (last.program.compares and expectation.compares("true")):
        if expectation.holds("true") == expectation.holds("false"):
            reason = f"`{last.program.name}` prints nothing here: write `(expect true)` or `(expect false)`"
            return Verdict("ambiguous", reason, output)
        output = "false" if ending.status else "true"
    if expectation.holds(output):
        return Verdict("fresh", "", output)
    return Verdict("drifted", f"expected {expectation.source}", output)


def _failure(stage: Stage, ending: Ending, feeds_another: bool) -> Verdict | None:
    """A complaint counts whatever the status: jq 1.6 exits 0 after an error on any input but the last."""
    program, errors = stage.program, ending.errors
    code = ""
    if program.first == "url":
        errors, _, code = errors.rpartition("http_code=")
        if re.fullmatch("[13-9][0-9][0-9]", code):
            what = "a redirect, which is not followed" if code.startswith("3") else "an error"
            return Verdict("ambiguous", f"the server answered {code}, {what}")
    if feeds_another and stage.has(program.silent):
        return Verdict("ambiguous", f"`{program.name}` prints nothing here for the next stage to read")
    is_answered = program.first != "url" or code.startswith("2")
    if is_answered and feeds_another and ending.status == program.pipe_status:
        return None
    complaint = next((line for line in errors.splitlines() if line and not _is_warning(line, program)), "")
    reader_had_enough = feeds_another and ending.status == -signal.SIGPIPE
    if is_answered and not complaint and (reader_had_enough or ending.status in (0, program.no_status)):
        return None
    how = f"was ended by signal {-ending.status}" if ending.status < 0 else f"exited {ending.status}"
    return Verdict("ambiguous", f"`{program.name}` {how}", complaint=complaint)


def _is_warning(line: str, program: Program) -> bool:
    return line.removeprefix(f"{program.name}: ").startswith("warning: ") and not re.search(grave_warnings(), line)
