"""Azure's macros and expressions, with the variables and outputs that they name."""

from __future__ import annotations

import re
from collections.abc import Sequence

from lintrules.hosts.plan import Expression, Template
from lintrules.hosts.rewrite import stand_in
from lintrules.hosts.yaml.expressions import with_holes
from lintrules.hosts.yaml.nodes import Node
from lintrules.hosts.yaml.steps import EXPRESSION
from lintrules.syntax.expressions import azure, github, nodes
from lintrules.text import HOLE, Text

SET_VARIABLE = r"##vso\[task\.setvariable (?:[^\]]*;)? *variable=(?P<name>[^;\]]+)"
_RESULT = "case({0} == 'success', 'Succeeded', {0} == 'failure', 'Failed', 'Skipped')"


def spelling(variable: str) -> str:
    """The name that it has in the environment."""
    return variable.upper().replace(".", "_").replace(" ", "_")


def declared(root: Node) -> set[str]:
    """The variables that the file sets, in lower case."""
    names = []
    for node in root.descendants():
        names += [*node["variables"].fields, *(entry["name"].string for entry in node["variables"].items)]
        names += re.findall(SET_VARIABLE, node.string) if "##vso" in node.string else ()
    return {name.lower() for name in names}


class Values:
    """For one job, or for a stage if `stage` is None. `jobs` collects the labels of the jobs that are read from."""

    def __init__(self, variables: set[str], stage: str | None, steps: Sequence[Node] = ()) -> None:
        self._variables = variables
        self._stage = stage
        self._steps = {step["name"].string.lower() for step in steps}
        self.jobs: list[str] = []

    def template(self, text: Text) -> Template:
        """`$(name)` is Azure's if it is declared or is not spelt like a command; otherwise it is left to the shell."""

        def read(match: re.Match[str]) -> Expression | str:
            name, written = match["name"], text.slice(*match.span())
            if not name:
                return self.expression(text.slice(match.start() + 3, match.end() - 2))
            if name.lower() not in self._variables and re.fullmatch("[a-z0-9-]+", name):
                return match[0]
            return Expression(written, self._variable(name).placed(0, len(match[0])))

        return with_holes(text, rf"{EXPRESSION}|\$\((?P<name>\w[\w.-]*)\)", read)

    def expression(self, text: Text) -> Expression:
        return Expression(text, azure.parse(text.content, self._reference))

    def computed(self, variables: Node) -> dict[str, Template]:
        """Those that are set with `$[ ]`. Others may be replaced by a group or a template, so they stay unknown."""
        values = variables.fields | {entry["name"].string: entry["value"] for entry in variables.items}
        found = {}
        for name, node in values.items():
            if written := re.fullmatch(r"(?s)\s*\$\[(.*)\]\s*", node.string):
                expression = self.expression(node.text.slice(*written.span(1)))
                found[spelling(name)] = Template(stand_in(HOLE, node.text), {0: expression})
        return found

    def _variable(self, name: str) -> nodes.Node:
        step, dot, output = name.lower().partition(".")
        return (
            nodes.path("steps", step, "outputs", output)
            if dot and step in self._steps
            else nodes.path("env", spelling(name))
        )

    def _reference(self, path: Sequence[str]) -> nodes.Node | None:
        match [part.lower() for part in path]:
            case ["variables", _, *_]:
                return self._variable(".".join(path[1:]))
            case ["dependencies", stage, "outputs", key] if self._stage is None:
                job, _, output = key.partition(".")
                return self._output(stage, job, output)
            case ["dependencies", job, "outputs", output]:
                return self._output(self._stage or "", job, output)
            case ["stagedependencies", stage, job, "outputs", output]:
                return self._output(stage, job, output)
            case ["dependencies", job, "result"] if self._stage is not None:
                return github.parse(_RESULT.format(f"needs['{self._stage}.{job}'].result"))
        return None

    def _output(self, stage: str, job: str, output: str) -> nodes.Node:
        self.jobs.append(f"{stage}.{job}")
        return nodes.path("needs", f"{stage}.{job}", "outputs", output)
