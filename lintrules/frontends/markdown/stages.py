"""Reads each stage's words as its program would, and refuses what the allowlist does not name."""

from __future__ import annotations

import re
from collections import deque

from lintrules.frontends.markdown.refusal import Refusal
from lintrules.frontends.markdown.values import Argument, check_value
from lintrules.frontends.markdown.words import COMPARE, Word, split_pipeline
from lintrules.knowledge.allowlist import Program, interpreters, programs
from lintrules.text import Text
from lintrules.tuples import NamedTuple

MAX_STAGES = 16


class Flag(NamedTuple):
    name: str
    values: tuple[Argument, ...]


class Stage(NamedTuple):
    """A `--` keeps its place among the `operands`, because git tells revisions from paths by it."""

    program: Program
    flags: list[Flag]
    operands: list[Argument]
    is_fed: bool = False
    stands_for: Argument | None = None
    """The operand of a later stage that this one's output is."""

    @property
    def arguments(self) -> list[Argument]:
        return [*(value for flag in self.flags for value in flag.values), *self.operands]

    def has(self, names: frozenset[str]) -> bool:
        return any(flag.name in names for flag in self.flags)


def allowed_stages(command: Text) -> list[Stage]:
    """In the order that they run, so what `<( )` holds comes before its reader. Raises Refusal, and reads no file."""
    stages = _pipeline(command, is_inner=False)
    if len(stages) > MAX_STAGES:
        raise Refusal(f"the pipeline has more than {MAX_STAGES} stages", command, "shorten it")
    return stages


def _pipeline(command: Text, is_inner: bool) -> list[Stage]:
    stages: list[Stage] = []
    for words in split_pipeline(command):
        stage = _stage(deque(words), fed=bool(stages))
        sides = [operand for operand in stage.operands if operand.kind == "output"]
        for word in words:
            if word.pipeline is not None and (is_inner or all(side.word is not word for side in sides)):
                raise Refusal("this process substitution needs a shell", word.text, COMPARE)
        for side in sorted(sides, key=lambda side: side.word.pipeline is not None):
            if side.word.pipeline is not None:
                stages += _pipeline(side.word.pipeline, is_inner=True)
            stages[-1] = stages[-1]._replace(stands_for=side)
        stages.append(stage)
    return stages


def _stage(words: deque[Word], fed: bool) -> Stage:
    at = words[0].text
    program = _program(words)
    if words and words[0].value in program.skips:
        words.popleft()
    read = _read_expression if program.grammar == "expression" else _read_options
    flags, operands, separator = read(program, words)
    stage = Stage(program, flags, [], is_fed=fed and not program.compares)
    if program.first and not stage.has(program.first_unless):
        if not operands:
            raise Refusal(f"`{program.name}` lacks its first argument", at, "complete the command")
        stage.operands.append(Argument(program.first, _quote_keys(operands[0]) if program.built_in else operands[0]))
    others = operands[len(stage.operands) :]
    stage.operands.extend(
        _sides(program, others, at, fed) if program.compares else (Argument(program.operands, word) for word in others)
    )
    _check_operands(stage, others)
    for argument in stage.arguments:
        check_value(argument, program)
    starved = program.needs_input and not others and not stage.has(program.own_input)
    if not fed and (starved or any(argument.is_standard_input for argument in stage.arguments)):
        raise Refusal(f"`{program.name}` is given nothing to read", at, "name what it should read")
    if separator is not None and not program.built_in:
        stage.operands.insert(separator, Argument("text", Word("--", None, at)))
    return stage


def _quote_keys(word: Word) -> Word:
    """To the commoner yq `.runs-on` is a key. jq would subtract."""
    string_or_key = r'"(?:\\.|[^"\\])*"|\.([A-Za-z_]\w*(?:-\w+)+)'
    return word._replace(value=re.sub(string_or_key, lambda it: f'."{it[1]}"' if it[1] else it[0], word.value))


def _sides(program: Program, words: list[Word], at: Text, fed: bool) -> list[Argument]:
    if len(words) != 2 or any(word.glob for word in words):
        raise Refusal(f"`{program.name}` takes two files, and no glob", at, f"name both; {COMPARE}")
    if sum(word.value == "-" for word in words) != fed:
        reason = "must read what is piped in as one `-`" if fed else "is given nothing to read"
        raise Refusal(f"`{program.name}` {reason}", at, "correct the command")
    if words[0].value == words[1].value:
        raise Refusal(f"`{program.name}` compares `{words[0].value}` with itself", at, "name the other side")
    return [Argument("file" if word.pipeline is None and word.value != "-" else "output", word) for word in words]


def _program(words: deque[Word]) -> Program:
    word = words.popleft()
    if word.value == "git":
        return _git_subcommand(word, words)
    names = sorted({name.split()[0] for name in programs()})
    if word.value in names:
        return programs()[word.value]
    if word.value == "cd":
        raise Refusal("`cd` needs a shell", word.text, "write paths from the project root")
    why = "can run any code" if word.value in interpreters() else "is not an allowed program"
    raise Refusal(f"`{word.value}` {why}", word.text, f"use only {', '.join(names)}")


def _git_subcommand(git: Word, words: deque[Word]) -> Program:
    if words and words[0].value == "--no-pager":
        words.popleft()
    word = words.popleft() if words else git._replace(value="")
    name = f"git {word.value}".rstrip()
    if name not in programs():
        allowed = ", ".join(known.removeprefix("git ") for known in programs() if known.startswith("git "))
        raise Refusal(f"`{name}` is not an allowed subcommand", word.text, f"follow `git` with one of {allowed}")
    return programs()[name]


def _read_options(program: Program, words: deque[Word]) -> tuple[list[Flag], list[Word], int | None]:
    """The flags, the operands, and how many of those stand before `--`."""
    flags: list[Flag] = []
    operands: list[Word] = []
    while words:
        word = words.popleft()
        if word.value == "--":
            return flags, [*operands, *words], len(operands)
        if word.value.startswith("--"):
            name, equals, attached = word.value.partition("=")
            flags.append(_flag(program, name, attached if equals else None, word, words))
        elif program.number and re.fullmatch(r"-[0-9]+", word.value):
            flags.append(_flag(program, program.number, word.value[1:], word, words))
        elif word.value.startswith("-") and word.value != "-":
            flags.extend(_bundle(program, word, words))
        else:
            operands.append(word)
    return flags, operands, None


def _bundle(program: Program, word: Word, words: deque[Word]) -> list[Flag]:
    """`-cim5`: switches, up to the first letter that takes the rest as its value."""
    flags = []
    for end, letter in enumerate(word.value[1:], 2):
        takes_value = bool(program.flags.get(f"-{letter}"))
        flags.append(_flag(program, f"-{letter}", (takes_value and word.value[end:]) or None, word, words))
        if takes_value:
            break
    return flags


def _read_expression(program: Program, words: deque[Word]) -> tuple[list[Flag], list[Word], None]:
    operands = []
    while words and not words[0].value.startswith("-") and words[0].value not in program.flags:
        operands.append(words.popleft())
    flags = []
    while words:
        word = words.popleft()
        flags.append(_flag(program, word.value, None, word, words))
    return flags, operands, None


def _flag(program: Program, name: str, attached: str | None, word: Word, words: deque[Word]) -> Flag:
    kinds = program.flags.get(name)
    if kinds is None:
        why = program.refused.get(name, "is not on the allowlist")
        raise Refusal(f"`{program.name} {name}` {why}", word.text, f"do without `{name}`")
    values = [] if attached is None else [Word(attached, None, word.text)]
    if name in program.optional and not values:
        return Flag(name, ())
    while words and len(values) < len(kinds):
        values.append(words.popleft())
    if len(values) != len(kinds):
        why = "lacks its value" if kinds else "takes no value"
        raise Refusal(f"`{program.name} {name}` {why}", word.text, "correct the command")
    arguments = tuple(map(Argument, kinds, values))
    for argument in arguments:
        if argument.is_path and argument.word.glob:
            raise Refusal(f"`{program.name} {name}` takes one path, not a glob", argument.word.text, "name the path")
    return Flag(name, arguments)


def _check_operands(stage: Stage, operands: list[Word]) -> None:
    program = stage.program
    if operands and program.operands_need and not stage.has(program.operands_need):
        repair = f"add `{min(program.operands_need)}` to list by pattern"
        raise Refusal(f"`{program.name} NAME` changes the repository", operands[0].text, repair)
    if program.most is None:
        return
    if len(operands) > program.most:
        extra = operands[program.most]
        raise Refusal(f"`{extra.value}` is one argument too many for `{program.name}`", extra.text, "leave it out")
    for word in operands:
        if word.glob:
            raise Refusal(f"a glob could give `{program.name}` a file to write", word.text, "pipe the files in")
