"""The repair for each way in which a failure becomes a zero."""

from __future__ import annotations

from lintrules.flow.fallbacks.origins import feeds_grep
from lintrules.flow.fallbacks.trust import Trust
from lintrules.flow.fallbacks.zeros import gathers_errors
from lintrules.ir.commands import Command
from lintrules.ir.graph import Call
from lintrules.text import HOLE


def repair(trust: Trust) -> str:
    mishap, step = trust.mishap, trust.mishap.origin.step
    if isinstance(step, Call) and gathers_errors(step):
        return "drop `return_exceptions=True`, or count the failures and report them with the result"
    if mishap.kind == "exception":
        return "let the exception through, or catch only the one that means there is nothing"
    if not isinstance(step, Command):
        return "call `raise_for_status()` on the response before reading it, and single out 404 if that means none"
    if trust.stand_in.place.language == "python":
        return "pass `check=True`, or raise when `returncode` is not one that the program gives for an answer"
    if step.program == "curl" and not step.options.has("-f", "--fail", "--fail-with-body"):
        return "fetch first and stop on an error status, with no default: `reply=$(curl -fsS ...) || exit`"
    if step.facts.kind == "check":
        return "require the result itself, with no default: `n=$(jq -en 'input.total | numbers' report.json) || exit`"
    program = step.title.replace(HOLE, "command")
    if feeds_grep(step):
        return f"run it apart, so that only grep's status is excused: `found=$({program} ...) || exit`"
    return f"stop when it fails, as in `found=$({program} ...) || exit`, or fall back on `unknown` and test for it"
