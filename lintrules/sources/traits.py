"""What the table of traits says of a command, or of the programs that wrap it."""

from __future__ import annotations

from lintrules.ir.commands import Command
from lintrules.knowledge.traits import Trait, has_trait


def is_known_to(trait: Trait, command: Command) -> bool:
    words = command.argv[1:]
    if (subcommand := command.facts.subcommand) and subcommand[0] in words:  # Flags may come first: `git -C dir diff`.
        words = words[words.index(subcommand[0]) :]
    return command.function is None and has_trait(trait, " ".join((command.program, *words)))


def is_wrapped_by(trait: Trait, command: Command) -> bool:
    return any(has_trait(trait, wrapper) for wrapper in command.wrappers)
