"""Edits that correct a count. They are unsafe, since the output changes."""

from __future__ import annotations

from lintrules.analysis.statuses import as_status
from lintrules.analysis.supposition import Supposition
from lintrules.analysis.uses import Role, as_input, downstream, uses
from lintrules.findings import Fix
from lintrules.frontends.shell.source import ShellSource
from lintrules.ir.commands import Command
from lintrules.ir.graph import Flow, Op, Value
from lintrules.repairs.editing import editable_source, replace
from lintrules.repairs.exits import callers_are_seen, ends_the_run
from lintrules.sources.lines.doubled_zero import DOUBLED, SINGLE
from lintrules.sources.traits import is_known_to
from lintrules.text import HOLE


def count_unended_line(flow: Flow, count: Value) -> Fix | None:
    """Not where the number is tested: a run that the wrong one stopped might then pass."""
    wc = count.step
    if not isinstance(wc, Command) or any(use.role is Role.VERDICT for use in uses(count, as_input)):
        return None
    source = editable_source(wc)
    if source is None or source.written(wc.node) != "wc -l" or not callers_are_seen(flow, wc):
        return None
    if wc.fragment.host not in ("script", "command", "make"):  # Other hosts have their own use for quotes or braces.
        return None
    edit = replace(source, wc.node.start, wc.node.end, "awk 'END { print NR }'")
    return edit and Fix("Count an unended last line too", (edit,), safe=False)


def _always_prints_its_count(search: Command, echo: Command) -> bool:
    """The fallback follows nothing but a search of a pipe or a string, which cannot fail to print a number."""
    if search.facts.like != "grep" or search.wrappers or search.reply.inputs[0] is not search.stdin:
        return False
    statement = echo.source.statement_of(echo.node) if isinstance(echo.source, ShellSource) else None
    if statement is None or statement.operators != ["||"] or search.node not in statement.pipelines[0].stages:
        return False
    stages = statement.pipelines[0].stages
    return all(
        redirect.operator != "<" for stage in stages[stages.index(search.node) :] for redirect in stage.redirects
    )


def second_zero_help(search: Command, echo: Command) -> str:
    if _hides_a_writer(search):
        return 'save the output first, `out=$(cmd) || exit`, then count with `grep -c .. <<<"$out" || true`'
    if _always_prints_its_count(search, echo):
        return "the count already prints 0, so write `|| true` in place of the echo"
    return "replace the value when the count fails, instead of adding to it: `n=$(..) || n=0`"


def _hides_a_writer(search: Command) -> bool:
    """The fallback also answers the failure of an earlier stage, which a clean zero would then pass off."""
    stages = search.pipeline.stages if search.pipeline else ()
    writers = (command for stage in stages[:-1] for command in stage.commands)
    return any(command.facts.kind not in ("text", "local") for command in writers)


def drop_second_zero(flow: Flow, stream: Value, search: Command, echo: Command) -> Fix | None:
    source = editable_source(echo)
    if source is None or not _always_prints_its_count(search, echo) or not callers_are_seen(flow, echo):
        return None
    may_be_invalid = any(HOLE in word for word in search.argv) and not search.options.has("-F", "--fixed-strings")
    may_be_invalid = may_be_invalid or search.options.has("-P", "--perl-regexp")  # BusyBox and BSD have none.
    if may_be_invalid or _hides_a_writer(search) or echo.node.redirects or not is_known_to("prints", echo):
        return None
    traces = (one for one in flow.values[Op.STREAM] if one.node is stream.node)
    if not all(_excuses_nothing(flow, one) for one in traces):
        return None
    edit = replace(source, echo.node.start, echo.node.end, "true")
    return edit and Fix("Drop the second zero", (edit,), safe=False)


def _excuses_nothing(flow: Flow, stream: Value) -> bool:
    """The right number stops the run, or else takes each branch that the wrong one took."""
    wrong, right = (Supposition({stream: number}) for number in (DOUBLED, SINGLE))
    if ends_the_run(flow, stream, right):
        return True
    made = downstream(stream, as_input)
    tests = [value for value in made if value.op is Op.COMPARE and any(uses(value, as_status))]
    is_summed = any(value.op is Op.ARITHMETIC for value in made)
    return not is_summed and all(wrong.truth(test) is right.truth(test) is not None for test in tests)
