"""What a model of a library call is."""

from collections.abc import Callable, Mapping

from lintrules.frontends.python.tracer import Tracer
from lintrules.ir.graph import Call, Value
from lintrules.knowledge.python import Meaning

Operands = tuple[Value, ...]
"""The positional arguments, after the receiver if it is a method."""

Models = Mapping[str, Callable[[Tracer, Call, Meaning, Operands], Value | None]]
"""A model gives the call's result, or None if the call is not what the row describes and so stays opaque."""
