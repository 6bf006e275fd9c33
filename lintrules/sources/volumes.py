"""How much is written into a pipe: a writer is only killed if it still has more to write."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Literal

from lintrules.analysis.evidence import Likelihood
from lintrules.analysis.statuses import is_tested
from lintrules.ir.commands import Command, Pipeline, Stage
from lintrules.ir.graph import Op, Value
from lintrules.ir.values import upstream
from lintrules.knowledge.tables import table
from lintrules.project import ROOT
from lintrules.sources.commands import is_script
from lintrules.sources.traits import is_known_to

Volume = Literal["large", "occasional", "unsure", "short"]
"""`occasional` output comes from a program that can print a lot, but here seldom will."""


_LIKELIHOODS = {
    "large": Likelihood.CRAFTED,
    "occasional": Likelihood.LOCAL,
}


def likelihood_of_overflow(pipeline: Pipeline, reader: Command) -> Likelihood | None:
    """How likely the writer is to have more than the pipe holds. None if nothing says that it may."""
    writer = writer_for(pipeline, reader).command
    if writer is not None and is_known_to("follows", writer):
        return Likelihood.CERTAIN
    volume = _volume_before(pipeline, reader)
    # Whoever takes the first lines of what is seldom long expects no more than those.
    is_a_pick = reader.facts.like != "grep" and not is_tested(pipeline.ok, "if")
    return None if volume == "occasional" and is_a_pick else _LIKELIHOODS.get(volume)


def _volume_before(pipeline: Pipeline, reader: Command) -> Volume:
    """How much the reader is sent."""
    writer = writer_for(pipeline, reader)
    volume = _volume(writer)
    between = takewhile(lambda stage: stage.command is not reader, pipeline.stages[pipeline.stages.index(writer) + 1 :])
    is_cut_down = volume == "large" and any(_keeps_little(stage.command) for stage in between)
    return "occasional" if is_cut_down else volume


def _keeps_little(command: Command | None) -> bool:
    """It reads to the end, and then writes the few lines that it kept in one go."""
    if command is None:
        return False
    is_search = command.facts.like == "grep" and not command.options.has("-v", "--invert-match")
    return is_search or (command.output.op is Op.CUT and command.output.name == "tail")


def writer_for(pipeline: Pipeline, reader: Command) -> Stage:
    """The stage whose output the reader gets, less any text tools between the two."""
    before = list(takewhile(lambda stage: stage.command is not reader, pipeline.stages))
    return next((stage for stage in reversed(before) if not _passes_volume_on(stage.command)), before[0])


def _passes_volume_on(command: Command | None) -> bool:
    return command is not None and command.facts.kind == "text" and not _is_one_line(command)


def _volume(stage: Stage) -> Volume:
    command = stage.command
    if stage.ok.op is Op.OR:
        return "short"  # `{ cmd || true; }` hides the broken pipe.
    if command is None or command.function is not None:
        return _bulk(stage.commands) or "unsure"
    if _searches_a_log(command):
        return "large"
    if not is_known_to("prints", command):
        return _bulk([command]) or ("short" if _is_one_line(command) else "unsure")
    sources = [value for value in upstream(command.output, _keeps_volume) if not _keeps_volume(value)]
    commands = [value.step for value in sources if isinstance(value.step, Command) and value.op is Op.OUTPUT]
    if saved := [one for one in commands if _is_bulky(one) and not is_script(one) and "--name-only" not in one.argv]:
        return _saved_bulk([one for one in saved if _is_asked_for_much(one)])
    is_short = all(map(_is_one_line, commands)) and not any(map(_may_be_many_lines, sources))
    return "short" if is_short else "unsure"


def _searches_a_log(command: Command) -> bool:
    options = command.options
    if command.facts.like != "grep" or _is_one_line(command) or options.has("-m", "--max-count", "-l", "-q"):
        return False
    files = options.operands[0 if options.has("-e", "--regexp", "-f", "--file") else 1 :]
    return any(re.search(table("volumes")["searched"]["large"], one.text.replace(ROOT, ".")) for one in files)


def _saved_bulk(commands: Sequence[Command]) -> Volume:
    """A variable is written in one go, so it has to hold more than a pipe does."""
    large = table("volumes")["saved"]["large"]
    is_log = any(one.facts.kind == "build" and one.stderr == "merged" for one in commands)
    is_large = is_log or any(re.fullmatch(large, one.title) for one in commands)
    return "large" if is_large else "occasional"


def _may_be_many_lines(value: Value) -> bool:
    is_listing = value.name == "jq" and any(made.op is Op.ITEM for made in upstream(value.inputs[0], _is_per_item))
    return is_listing or value.op in (Op.FILE, Op.FILTER)


def _is_per_item(value: Value) -> bool:
    return value.op in (Op.FIELD, Op.FILTER, Op.TEXT)


def _keeps_volume(value: Value) -> bool:
    return value.op in (Op.TEXT, Op.MERGE, Op.STREAM, Op.FALLBACK, Op.LIST) or (
        value.op is Op.MAP and value.name != "jq"
    )


def _bulk(commands: Sequence[Command]) -> Volume | None:
    bulky = [command for command in commands if _is_bulky(command)]
    if any((command.facts.bulky or not is_script(command)) and _is_asked_for_much(command) for command in bulky):
        return "large"
    return "occasional" if bulky else None


def _is_bulky(command: Command) -> bool:
    if command.facts.kind in ("check", "build") and not command.facts.bulky:
        return command.facts.kind == "check" or command.facts.subcommand[-1:] in (("build",), ("all",))
    narrowing = command.facts.narrowed_by
    is_narrowed = bool(narrowing) and re.search(narrowing, " ".join(command.argv[1:])) is not None
    return command.facts.bulky and not is_narrowed and not _is_one_line(command)


def _is_asked_for_much(command: Command) -> bool:
    line = " ".join((command.program, *command.argv[1:])).replace(ROOT, ".")
    return all(
        re.search(row.get("when", ""), line) and not ("unless" in row and re.search(row["unless"], line))
        for row in table("volumes")["volume"]
        if re.fullmatch(row["command"], command.title)
    )


def _is_one_line(command: Command) -> bool:
    output = command.output
    is_limited = output.op is Op.COUNT or (output.op is Op.CUT and output.inputs[1].constant == "1")
    return command.facts.one_line or is_limited or _finds_one_file(command) or is_known_to("prints_one", command)


def _finds_one_file(command: Command) -> bool:
    """`find` starts from a path that has just passed `-f`."""
    if command.facts.like != "find" or len(command.arguments) < 3 or not command.argv[2].startswith("-"):
        return False
    tests = (guard.test for region in command.region.outward() for guard in region.guards if guard.when)
    return any(test.op is Op.EXISTS and test.name == "file" and command.arguments[1] in test.inputs for test in tests)
