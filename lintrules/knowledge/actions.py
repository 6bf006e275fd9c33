"""Typed access to `data/actions.toml`: what a published action, task, orb step or pipe is for."""

from collections.abc import Mapping, Sequence
from functools import cache

from lintrules.knowledge.checkers import Checker, Checkers
from lintrules.knowledge.commands import Program, Programs, called_as, program_of_image
from lintrules.knowledge.tables import Knowledge, Row, table


@cache
def _rows() -> Mapping[str, Row]:
    return {name.lower(): row for row in table("actions")["action"] for name in row["names"].split()}


def facts_of(argv: Sequence[str], knowledge: Knowledge) -> Program:
    """`argv` is its name without a version, then `--input value`. One with no row is guessed from its name."""
    name, inputs = argv[0], (flag.removeprefix("--") for flag in argv[1::2])
    if row := _rows().get(name.lower()):
        is_plain = "only_with" in row and set(row["only_with"].split()).isdisjoint(inputs)
        return Program("local" if is_plain else row["kind"])
    checkers = knowledge.index(Checkers)
    if checker := _of_image(argv, checkers) if name.startswith("docker://") else checkers.find(argv):
        return called_as(checker, Program(), argv[1:])._replace(steady=False)
    guess = knowledge.index(Programs).kind_of_name(name.rstrip("/").rpartition("/")[2])
    return Program(guess, guessed=True) if guess else Program()


def _of_image(argv: Sequence[str], checkers: Checkers) -> Checker | None:
    """The row of the program that an image starts with the input `args`."""
    inputs = dict(zip(argv[1::2], argv[2::2], strict=False))
    words = inputs.get("--args", "").split()
    program = "" if "--entrypoint" in inputs else program_of_image(argv[0], has_arguments=bool(words))
    checker = checkers.find((program, *words)) if program else None
    # Later the row is asked about the inputs, where a pattern for the first argument is not found.
    return checker if checker and checker.checks(words) == checker.checks(argv[1:]) else None
