"""What the code calls a result, which tells what it is meant to be a count of."""

from __future__ import annotations

from lintrules.analysis.uses import as_input, downstream
from lintrules.ir.graph import Act, Branch, Loop, Op, Scope, Value
from lintrules.ir.values import text_of


def label_of(*results: Value) -> str:
    """Their variables, keys and messages, what a test on them prints, and the function and step around them."""
    made = {value for result in results for value in downstream(result, as_input)}
    said = [name for value in made for name in value.names]
    said += (text_of(value) for value in made if value.op is Op.TEXT)
    said += (key for value in made for key, used in zip(value.keys, value.inputs, strict=False) if key and used in made)
    branches = (user for value in made for user in value.users if isinstance(user, Branch))
    effects = (effect for one in branches if not isinstance(one, Loop) for arm in one.arms for effect in arm.effects())
    said += (text_of(effect.value) for effect in effects if effect.value and effect.act in (Act.PRINT, Act.RAISE))
    function = results[0].region.nearest(Scope.FUNCTION)
    return "\n".join([*said, function.name if function else "", results[0].fragment.label])
