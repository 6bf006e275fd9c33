"""Makes `! command` stop the script."""

from __future__ import annotations

from collections.abc import Sequence

from lintrules.analysis.hazard import Hazard, Repair
from lintrules.findings import Fix
from lintrules.frontends.shell.source import ShellSource
from lintrules.ir.graph import Flow, Op, Scope
from lintrules.repairs.editing import editable_source, insert_after
from lintrules.repairs.exits import is_library, is_retried, status_is_an_answer
from lintrules.sources.gates.negations import Negation
from lintrules.sources.traits import is_known_to


def enforce(flow: Flow, negation: Negation, shown: Sequence[Hazard]) -> Repair:
    value = negation.value
    # `exit` would end whoever calls or sources it. `false` leaves that to errexit, as for any other command there.
    ending = "|| false" if value.region.nearest(Scope.FUNCTION) or is_library(flow) else "|| exit 1"
    is_alone = isinstance(value.source, ShellSource) and value.source.stands_alone(value.node)
    advice = f"add `{ending}` after it" if is_alone else f"write it as `{{ ! cmd {ending}; }}`"
    if not _only_asks(negation):
        return Repair(f"if its last command must fail, {advice}; to ignore the status, write `cmd || true`")
    source = editable_source(value)
    # Task's shell stops at a negated pipeline that fails, so there the edit would let a failing run pass.
    if not is_alone or source is None or value.fragment.dialect == "Task" or is_retried(value):
        return Repair(advice)
    edit = insert_after(source, value.node.end, f" {ending}")
    is_top_level = value.region.nearest(Scope.PROCESS) is value.context.region
    return Repair(advice, Fix(f"Add `{ending}`", (edit,), safe=False) if edit and is_top_level else None)


def _only_asks(negation: Negation) -> bool:
    """It is a test, or a search whose output is not kept. Before other work, `!` may be there to ignore the status."""
    stage, last = negation.value.node.stages[-1], negation.last
    if any(one.operator in (">", ">>", "&>") and one.target.literal != "/dev/null" for one in stage.redirects):
        return False
    if last is None or last.node is not stage:
        return last is None
    is_search = last.facts.like in ("grep", "diff", "jq") and status_is_an_answer(last)
    return (is_search and last.output.op is not Op.COUNT) or is_known_to("only_ask", last)
