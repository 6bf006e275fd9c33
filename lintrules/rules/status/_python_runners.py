"""The ways of dropping a status that only Python has."""

from __future__ import annotations

from collections.abc import Iterator

from lintrules.analysis.uses import as_data, uses
from lintrules.ir.graph import Act, Call, Effect, Flow, Op, Value
from lintrules.ir.values import text_of
from lintrules.knowledge.tables import table
from lintrules.project import ROOT
from lintrules.rules.rule import Fault, Mark
from lintrules.rules.status._stakes import is_in_test_file


def python_faults(flow: Flow) -> Iterator[Fault]:
    for code in flow.values[Op.CODE]:
        if code.name == "wait-status":
            yield from _exits_with_wait_status(code)
    for call in flow.calls:
        if call.name in table("commands")["runner"]["calls"] and _returns_unheeded(call):
            yield Fault(
                Mark(call.span, "this result is dropped"),
                f"if a test fails, the script still exits 0: `{call.name.replace('()', '')}` only returns the result",
                table("commands")["runner"]["calls"][call.name],
                strict=_runs_own_file(flow, call) or _is_inside_a_test(flow, call),
            )


def _exits_with_wait_status(code: Value) -> Iterator[Fault]:
    for use in uses(code, as_data):
        is_unchanged = all(value.op not in (Op.COMPARE, Op.ARITHMETIC, Op.NOT, Op.AND) for value in use.path)
        if isinstance(use.step, Effect) and use.step.act is Act.EXIT and is_unchanged:
            yield Fault(
                Mark(use.step.span, "only the low 8 bits are kept"),
                "if the command exits 1, this exits 0: `os.system` returns a wait status, which is then 256",
                "exit with `os.waitstatus_to_exitcode(status)`",
                (Mark(code.span, "a wait status, not an exit code"),),
                subject=code.span,
            )


def _runs_own_file(flow: Flow, call: Call) -> bool:
    """A test module's way to be run by hand, where a person reads the result."""
    own = f"{ROOT}/{flow.project.relative(flow.fragment.text.file)}"
    return any(text_of(word) == own for argument in call.arguments for word in argument.inputs)


def _is_inside_a_test(flow: Flow, call: Call) -> bool:
    """A test that runs other tests has assertions of its own."""
    uncalled = (region.name.rpartition(".")[2] for region in call.region.outward() if not region.called)
    return is_in_test_file(flow) and any(name.startswith("test_") for name in uncalled)


def _returns_unheeded(call: Call) -> bool:
    exits = call.keywords.get("exit")
    if call.name == "unittest.main" and (exits is None or exits.constant is not False):
        return False
    return not any(uses(call.result))
