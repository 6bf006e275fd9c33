"""A handler that only carries on, although the `try` holds the verdict itself."""

from __future__ import annotations

from lintrules.analysis.effects import announces_success_after
from lintrules.flow.failures.context import is_check_file
from lintrules.flow.failures.handler import Handler
from lintrules.flow.failures.swallowed import Pass
from lintrules.flow.failures.verdicts import leading
from lintrules.ir.graph import Act, Call, Effect, Scope
from lintrules.knowledge.failures import speaks_of

_GOES_ON = "the program goes on and can exit with 0"


def verdict_ignored(handler: Handler) -> Pass | None:
    if not _only_carries_on(handler):
        return None
    own = [effect for effect in handler.attempted if effect.region.nearest(Scope.TRY) is handler.tried]
    found = _falls_through(handler, own)
    if found is not None or any(one.constant is not None for merged in handler.outcomes for one in merged.inputs):
        return found
    catches_assertions = not handler.caught.isdisjoint(("Exception", "BaseException", "AssertionError"))
    for effect in (one for one in own if one.act is Act.ASSERT):
        if effect.name == "assert" and handler.name.startswith("test") and catches_assertions:
            return Pass("the test passes, even when this assertion fails", effect, is_outright=True)
        if effect.name == "check" and handler.checker is not None and handler.is_outermost:
            return Pass(_GOES_ON, effect)
    check = handler.raising_check if handler.is_outermost else None
    is_gate = check is not None and (is_check_file(handler.flow) or announces_success_after(handler.branch))
    return Pass(_GOES_ON, check) if check is not None and is_gate else None


def _only_carries_on(handler: Handler) -> bool:
    region = handler.region
    if handler.changes or (region.leaves is not None and region.leaves.act is not Act.CONTINUE):
        return False
    if any(one.act is Act.STORE or (isinstance(one, Call) and not one.understood) for one in region.effects()):
        return False
    loop = region.nearest(Scope.LOOP)
    pauses = loop is not None and any(isinstance(one, Call) and one.method == "sleep" for one in loop.effects())
    return loop is None or not (pauses or handler.tried.leaves)


def _falls_through(handler: Handler, attempted: list[Effect]) -> Pass | None:
    """Only the `try` can return False, and the function ends in `return True`."""
    function, name = handler.function, handler.name
    last = None if function is None else function.leaves
    if last is None or last.act is not Act.RETURN or last.value is None or leading(last.value).constant is not True:
        return None
    if not speaks_of("check", name) or speaks_of("cautious", name):
        return None
    returns = (one for one in attempted if one.act is Act.RETURN and one.region.nearest(Scope.FUNCTION) is function)
    is_verdict = any(one.value is not None and leading(one.value).constant is False for one in returns)
    return Pass(f"`{name}` goes on to return True", last) if is_verdict else None
