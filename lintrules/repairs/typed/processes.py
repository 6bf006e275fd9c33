"""A shell or subshell of a typed command, which saves failures as they come and ends with them."""

from __future__ import annotations

import re
from collections.abc import Sequence

from lintrules.repairs.typed.draft import Draft
from lintrules.repairs.typed.reading import changes_the_shell, end_of, is_an_exit
from lintrules.syntax.shell import nodes


class Process:
    """It `lives_on` if it is the agent's own shell. There, what is added goes in a subshell, or is unset again."""

    def __init__(self, draft: Draft, body: Sequence[nodes.Statement], *, lives_on: bool, has_errexit: bool) -> None:
        self._draft, self._body, self._lives_on, self._has_errexit = draft, body, lives_on, has_errexit
        self.variables: list[str] = []
        """The first holds the status."""
        self._first = 0
        """The first statement that needs them."""
        self._start = ""
        self._stays = False
        """Some statement from there on has to run in the shell that lives on."""
        self._jobs = ""

    def variable(self, name: str) -> str:
        self.variables.append(self._draft.variable(f"work_{name}" if self._stays else name))
        return self.variables[-1]

    def status(self, at: nodes.Node) -> str:
        """The variable for a failure inside `at`."""
        if not self.variables:
            self._begin(next(index for index, one in enumerate(self._body) if one.end >= at.end), "0")
        return self.variables[0]

    def save(self, statement: nodes.Statement, reads: Sequence[nodes.Node]) -> None:
        """`reads` were meant to give its status."""
        draft = self._draft
        if not self.variables and statement in self._body[:-1]:  # A subshell that starts after it still has its `$?`.
            own = self._begin(self._body.index(statement) + 1, "$?")
        elif reads or self._has_errexit:  # `||` would switch that off.
            status, own = self.status(statement), self.variable("last")
            draft.append(statement.end, f"; {own}=$?; [ ${own} = 0 ] || {status}=${own}")
        else:
            own = self.status(statement)
            draft.append(statement.end, f" || {own}=$?")
        for read in reads:
            is_joined = re.match(r"[\w[:]", draft.source.text.content[read.end : read.end + 1])
            draft.replace(read, f"${{{own}}}" if is_joined else f"${own}")

    def note_job(self, job: nodes.Statement) -> None:
        if not self._jobs:
            self.status(job)
            self._jobs = self.variable("jobs")
            self._start += f"{self._jobs}=(); "
        end = end_of(job, self._draft.source)
        is_line_end = re.match(r"[ \t]*(?:\n|#|$)", self._draft.source.text.content[end:])
        self._draft.append(end, f" {self._jobs}+=($!){'' if is_line_end else ';'}")

    def wait_for_each(self, wait: nodes.Node) -> None:
        if self._jobs:
            job, jobs, status = self.variable("job"), self._jobs, self.variables[0]
            each = f'for {job} in "${{{jobs}[@]}}"; do wait ${job} || {status}=$?; done'
            self._draft.replace(wait, f"{{ {each}; {jobs}=(); [ ${status} = 0 ]; }}")

    def finish(self, *, counts_last: bool, needs_subshell: bool) -> None:
        last = self._body[-1]
        if counts_last and (self._stays or self._has_errexit) and not is_an_exit(last):
            self.save(last, ())
            counts_last = False
        status, start, then = self.variables[0], self._start, " " if last.background else "; "
        if is_an_exit(last):
            ending = ""
        elif self._stays:
            forget = f"unset {' '.join(self.variables)}"
            ending = f"{then}if [ ${status} = 0 ]; then {forget}; else {forget}; false; fi"
        else:
            ending = f"{' && ' if counts_last else then}exit ${status}"
        if needs_subshell and not self._stays:
            start, ending = f"({start}", f"{ending})"
        self._draft.wrap(nodes.Node(self._body[self._first].start, end_of(last, self._draft.source)), start, ending)

    def _begin(self, first: int, value: str) -> str:
        self._first = first
        self._stays = self._lives_on and any(map(changes_the_shell, self._body[first:]))
        self._start = f"{self.variable('rc')}={value}; "
        return self.variables[0]
