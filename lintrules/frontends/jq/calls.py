"""Lowers calls: the filter's own definitions are inlined, and builtins come from their table."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping

from lintrules.frontends.jq.emitter import Emitter
from lintrules.frontends.jq.scope import Closure, Scope
from lintrules.ir.graph import Act, Op, Value
from lintrules.knowledge.jq import Primitive, builtins
from lintrules.syntax.jq import nodes
from lintrules.syntax.jq.nodes import Node


class CallLowering(ABC):
    emit: Emitter
    input: Value
    """What the whole filter reads."""
    globals: Mapping[str, Value]

    @abstractmethod
    def lower(self, node: Node, subject: Value, scope: Scope) -> Value:
        """The outputs of `node` for the input `subject`."""

    @abstractmethod
    def operand(self, node: Node, subject: Value, scope: Scope) -> Value:
        """As `lower`, in a place where a hole is more likely data than code."""

    def call(self, call: nodes.Call, subject: Value, scope: Scope) -> Value:
        at = scope.place(call)
        meaning = scope.functions.get(call.signature, builtins().get(call.signature))
        match meaning:
            case Value():
                return meaning
            case Closure(nodes.Definition() as definition, home):
                return self._inline(definition, home, call, subject, scope)
            case Closure(argument, home):
                return self.lower(argument, subject, home)
            case nodes.Definition():
                return self._inline(meaning, Scope(self.globals, {}, at), call, subject, scope)
            case Primitive():
                return self._primitive(meaning, call, subject, scope)
        if call.signature not in scope.functions and (result := self._control(call, subject, scope)):
            return result
        # What it does with a filter that it is given is not known, and that may be never to run it.
        with self.emit.catching():
            arguments = [self.lower(argument, subject, scope) for argument in call.arguments]
        return self.emit.value(Op.UNKNOWN, at, subject, *arguments, name=call.name)

    def _inline(
        self, definition: nodes.Definition, home: Scope, call: nodes.Call, subject: Value, caller: Scope
    ) -> Value:
        for parameter, argument in zip(definition.parameters, call.arguments, strict=True):
            if parameter.startswith("$"):
                value = self.operand(argument, subject, caller)
                home = home.with_variable(parameter[1:], value).with_function(f"{parameter[1:]}/0", value)
            else:
                home = home.with_function(f"{parameter}/0", Closure(argument, caller))
        return self.lower(definition.body, subject, home)

    def _primitive(self, primitive: Primitive, call: nodes.Call, subject: Value, scope: Scope) -> Value:
        emit, at = self.emit, scope.place(call)
        if primitive.per_item and call.arguments:
            item = emit.items(at, subject)
            arguments = [emit.value(Op.LIST, at, self.lower(key, item, scope)) for key in call.arguments]
        else:
            arguments = [self.operand(argument, subject, scope) for argument in call.arguments]
        return emit.value(Op[primitive.op], at, subject, *arguments, name=primitive.name)

    def _control(self, call: nodes.Call, subject: Value, scope: Scope) -> Value | None:
        """The builtins that steer the run, and so are neither one op nor a definition."""
        emit, at = self.emit, scope.place(call)
        match call.signature:
            case "select/1":
                test = emit.truth(at, self.lower(call.arguments[0], subject, scope))
                return emit.value(Op.FILTER, at, subject, test, name="if")
            case "not/0":
                return emit.falsity(at, subject)
            case "empty/0":
                return emit.stream(at, ())
            case "input/0" | "inputs/0":
                read = emit.value(Op.MAP, at, self.input, name="same")
                read.detail = call.name
                if call.name == "input":
                    emit.builder.effect(Act.ASSERT, at, emit.has_output(at, read), name="implicit")
                return read
            case "error/1" | "halt_error/0" | "halt_error/1":
                message = self.lower(call.arguments[0], subject, scope) if call.name == "error" else subject
                with emit.only_for(at, subject):
                    return emit.fail(at, call.name, message)
        return None
