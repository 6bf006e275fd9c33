"""Typed access to `data/traits.toml`."""

import re
from functools import lru_cache
from typing import Literal

from lintrules.knowledge.tables import table

Trait = Literal[
    "answers",
    "lists",
    "ends",
    "follows",
    "serves",
    "changes_the_shell",
    "prints",
    "tells_the_time",
    "diff_tracked_files",
    "show_status",
    "list_new_files",
    "writes_data_files",
    "stage",
    "change_tracking",
    "list_files",
    "skip_empty_input",
    "verify",
    "only_ask",
    "copy",
    "list_processes",
    "list_containers",
    "see_short_names",
    "see_own_ancestors",
    "show_command_lines",
    "signal",
    "tell_age",
    "pages",
    "cuts",
    "takes_q",
    "takes_pipefail",
    "runs_for_each_path",
    "runs_for_each_line",
    "limits_time",
    "prints_one",
    "prints_only_on_success",
    "undoes_little",
    "checks_all_by_default",
    "names_records_in_input",
    "unpacks",
    "refreshes",
    "only_filters",
    "remakes_all",
    "runs_containers",
    "asks_how_it_ended",
    "brings_sources",
    "prints_decimal",
    "keeps_number",
]


@lru_cache(maxsize=4096)
def has_trait(trait: Trait, line: str) -> bool:
    return any(
        re.match(row["command"], line) and not ("unless" in row and re.search(row["unless"], line))
        for row in table("traits")[trait]
    )
