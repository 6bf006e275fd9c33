"""Pipelines, lists, and how reading goes on after an error."""

from __future__ import annotations

import re

from lintrules.syntax.shell.commands import COMPOUNDS, CommandReader
from lintrules.syntax.shell.nodes import Command, Pipeline, Simple, Statement
from lintrules.syntax.shell.scanner import BLANKS, SPLICE, WORD_END, Failure, any_of
from lintrules.syntax.shell.tokens import CLOSERS, PREFIXES

_JOINER = re.compile(rf"&(?:{SPLICE}&)?|\|{SPLICE}\|").match
_PIPE = re.compile(rf"\|(?!{SPLICE}\|)({SPLICE}&)?").match
_TIME_OPTIONS = "".join(rf"(?:{BLANKS}{any_of(option)}{SPLICE}{WORD_END})?" for option in ("-p", "--"))


class StatementReader(CommandReader):
    def statements(self, *closers: str) -> list[Statement]:
        found: list[Statement] = []
        self.read_into(found, closers)
        return found

    def read_into(self, found: list[Statement], closers: tuple[str, ...] = ()) -> None:
        """`found` keeps what was read before a limit was reached."""
        outer = self.awaited
        awaited = self.awaited = closers + outer
        self.descend()
        depth = self.depth
        length = len(self.source)
        while (token := self.next_token()) not in awaited and (start := self.position) < length:
            if token in CLOSERS:
                self.pass_stray_closer()
                continue
            try:
                found.append(self._statement(token))
            except Failure as failure:
                self.depth, self.awaited = depth, awaited
                self.recover(start, failure)
        self.depth -= 1
        self.awaited = outer

    def _statement(self, token: str) -> Statement:
        source = self.source
        pipeline = self._pipeline(token)
        statement = Statement(pipeline.start, pipeline.end, [pipeline], [], token == "coproc")
        while (character := source[self.position : self.position + 1]) not in "\n#)":
            if character == ";":
                self.position += source[self.position + 1 : self.position + 2] in " \n" or not self.peek()
                break
            joiner = _JOINER(source, self.position)
            if joiner is None:
                # A closing word may follow a compound command directly, as in `{ (a) }`.
                if self.peek() not in CLOSERS:
                    raise self.unexpected()
                break
            self.position = joiner.end()
            if joiner[0] == "&":
                statement.background = True
                break
            pipeline = self._pipeline(self.next_token())
            statement.operators.append(character * 2)
            statement.pipelines.append(pipeline)
            statement.end = pipeline.end
        return statement

    def _pipeline(self, token: str) -> Pipeline:
        start = self.position
        negated = False
        if token in PREFIXES:
            negated, command = self._prefixed(token)
        else:
            command = self.command(token)
        stages = [command]
        operators = []
        while self.source[self.position : self.position + 1] == "|" and (pipe := _PIPE(self.source, self.position)):
            self.position = pipe.end()
            command = self._stage(self.next_token())
            operators.append("|&" if pipe[1] else "|")
            stages.append(command)
        return Pipeline(start, command.end, stages, operators, negated)

    def _prefixed(self, token: str) -> tuple[bool, Command]:
        """Whether the pipeline is negated, and its first stage. A bare `!` or `time` gets an empty one."""
        negated = False
        while token in ("!", "time"):
            self.position = self.token_end
            if token == "time":
                self.take(_TIME_OPTIONS)
            else:
                negated = not negated
            end = self.position
            if self.skip_blanks() in "\n;#":
                return negated, Simple(end, end, [], [], [])
            token = self.peek()
        return negated, self._stage(token)

    def _stage(self, token: str) -> Command:
        if token != "coproc":
            return self.command(token)
        self.position = self.token_end
        self.skip_blanks()
        if self.peek() not in COMPOUNDS:
            # The next word names the coprocess only if a compound command follows it.
            unnamed = self.mark()
            self.word()
            self.skip_blanks()
            if self.peek() not in COMPOUNDS:
                self.rewind(unnamed)
        return self.command(self.peek())
