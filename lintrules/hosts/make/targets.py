"""The variables that hold only while some targets are made."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from lintrules.hosts.make.variables import Scope, Variable


class TargetScopes:
    def __init__(self, specific: Mapping[str, Scope], prerequisites: Mapping[str, Sequence[str]]) -> None:
        self._specific = specific
        self._patterns = [target for target in specific if "%" in target]
        self._inherited: dict[str, dict[str, Variable]] = {}
        # A target's own variables also hold while its prerequisites are made.
        for owner, variables in specific.items():
            pending, seen = [owner], {owner}
            while pending:
                fresh = set(prerequisites.get(pending.pop(), ())) - seen
                seen |= fresh
                pending += fresh
                for target in fresh:
                    self._inherit(self._inherited.setdefault(target, {}), variables)

    @staticmethod
    def _inherit(scope: dict[str, Variable], variables: Scope) -> None:
        """Where two targets that need it differ, the value is up to the goal."""
        for name, variable in variables.items():
            other = scope.get(name, variable._replace(values=()))
            scope[name] = Variable((*other.values, *variable.values), other.expanded and variable.expanded)

    def of(self, target: str) -> Scope:
        scope = dict(self._inherited.get(target, {}))
        for pattern in self._patterns:
            if fnmatchcase(target, pattern.replace("%", "*")):
                scope |= self._specific[pattern]
        scope |= self._specific.get(target, {})
        return scope
