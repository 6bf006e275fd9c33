"""Finds the rules. Their names come from the file names, so a run that needs no rule imports none."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cache
from importlib import import_module

from lintrules.rules.rule import PRECEDENCE, Rule

BAD_IGNORE = "bad-ignore"
"""The one rule with no `hazards`: it judges suppressions, once the other rules have run."""


@cache
def families() -> Mapping[str, str]:
    """Each rule's name, and its family. Sorted by family, then by name."""
    package = os.path.dirname(__file__)
    return {
        file.removesuffix(".py").replace("_", "-"): family
        for family in sorted(os.listdir(package))
        if family[0].isalpha() and os.path.isdir(os.path.join(package, family))
        for file in sorted(os.listdir(os.path.join(package, family)))
        if file[0].isalpha() and file.endswith(".py")
    }


def names() -> list[str]:
    """Of the families, and then of the rules."""
    return list(dict.fromkeys([*families().values(), *families()]))


def expand(name: str) -> list[str]:
    """The rules that a rule's or a family's name stands for; none if the name is unknown."""
    return [rule for rule, family in families().items() if name in (rule, family)]


def are_related(rule: str, other: str) -> bool:
    """Whether a fault may pass from one to the other between releases: within a family, or by precedence."""
    return families()[rule] == families()[other] or (rule in PRECEDENCE and other in PRECEDENCE)


@cache
def load(name: str) -> Rule:
    family = families()[name]
    module = import_module(f"lintrules.rules.{family}.{name.replace('-', '_')}")
    hazards = (lambda flow: ()) if name == BAD_IGNORE else module.hazards
    reads_prose, sequels = hasattr(module, "READS_PROSE"), getattr(module, "PYTHON_SEQUELS", {})
    return Rule(name, family, module.__doc__ or "", module.PYTHON_SIGNS, hazards, reads_prose, sequels)


def all_rules() -> list[Rule]:
    return [load(name) for name in families()]
