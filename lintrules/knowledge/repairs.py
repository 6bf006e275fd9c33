"""Typed access to `data/repairs.toml`."""

import re
from typing import Literal

from lintrules.knowledge.tables import table

Trait = Literal["answers", "lists", "ends", "follows"]


def has_trait(trait: Trait, line: str) -> bool:
    return any(
        re.match(row["command"], line) and not ("unless" in row and re.search(row["unless"], line))
        for row in table("repairs")[trait]
    )
