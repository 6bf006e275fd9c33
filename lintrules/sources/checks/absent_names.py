"""A filter that no test's name can match."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from lintrules.analysis.wording import shown
from lintrules.ir.commands import Command
from lintrules.ir.graph import Flow
from lintrules.knowledge.checkers import Checker
from lintrules.knowledge.selections import Search
from lintrules.project import Project
from lintrules.sources.checks.absent_files import is_accepted
from lintrules.sources.checks.arguments import Selection, Void, has_flag
from lintrules.sources.gates.absence import may_be_filled
from lintrules.text import HOLE

_MAX_FILES = 6000
_REPAIR = "name a test that exists, and fail the run when none has run"


def absent_names(flow: Flow, command: Command, checker: Checker, search: Search, selection: Selection) -> Void | None:
    by_operand = checker.selects == "names"
    filters = selection.operands if by_operand else selection.filters
    if not filters or any(HOLE in word.text for word in filters) or has_flag(search.none_with, command):
        return None
    if not (checker.passes_on_no_match(command.argv[1:]) or search.fails_since) or command.folder is None:
        return None
    if search.defines:
        filters = filters[-1:]
        is_absent = _matches_no_definition(flow, command, checker, search, selection)
    else:
        texts = [word.text for word in (*filters, *(selection.doubtful if by_operand else ()))]
        is_absent = bool(search.named_in) and _has_a_word_unwritten(flow.project, search, texts)
    if not is_absent or may_be_filled(flow, [] if search.runs_in_build else [command.folder], command, checker.sources):
        return None
    assumes = "no submodule holds such a test" * (not search.defines and flow.project.kind(".gitmodules") == "file")
    return Void(f"no test matches `{shown(filters[0].text)}`", _REPAIR, assumes, filters[0].value)


def _matches_no_definition(
    flow: Flow, command: Command, checker: Checker, search: Search, selection: Selection
) -> bool:
    from lintrules.sources.patterns.pattern import Pattern, TooCostly

    project, written = flow.project, selection.filters[-1].text.partition("/")[0]
    folders = [_package(project, command, search, word.text) for word in selection.operands]
    if not re.search(r"[A-Za-z]{3}", written) or written.count("(") != written.count(")") or None in folders:
        return False
    is_narrowed = folders and all(HOLE not in word.text for word in selection.doubtful)
    places = [one for one in folders if one] if is_narrowed and not _any_is_a_path(selection) else ["."]
    keys = [(_definitions, folder, checker.sources, search.defines) for folder in places]
    names = [project.shared(key, partial(_definitions, *key[1:]), is_small=True) for key in keys]
    try:
        pattern = Pattern([written], "rust", "m")
        return any(names) and None not in names and pattern.search("\n".join(filter(None, names))) is None
    except TooCostly:
        return False


def _any_is_a_path(selection: Selection) -> bool:
    return any(word.text.startswith(".") or "/" in word.text for word in selection.doubtful)


def _package(project: Project, command: Command, search: Search, written: str) -> str | None:
    """The folder below which its tests are. None if it may be outside the project, or is not there."""
    if HOLE in written:
        return "."
    folder = project.resolve(command.folder, written.removesuffix(search.deep_suffix))
    return folder if folder and is_accepted(project, search, folder, written) else None


def _definitions(folder: str, sources: str, defines: str, project: Project) -> str | None:
    paths = project.files(folder, lambda path: re.search(sources, path) is not None)
    files = [project.read(path) for path in paths] if len(paths) <= _MAX_FILES else [None]
    if None in files:
        return None
    return "\n".join(name for file in files if file for name in re.findall(defines, file.content))


def _has_a_word_unwritten(project: Project, search: Search, filters: Sequence[str]) -> bool:
    """Each of the alternatives needs a word that is in no source, and in no file's name."""
    if any(HOLE in text or re.search(r"\(\?|\)[?*{]", text) for text in filters):
        return False
    key = (_vocabulary, search)
    vocabulary, is_composed = project.shared(key, partial(_vocabulary, search), is_small=True)
    if vocabulary and not is_composed and all(re.search(search.never, text) for text in filters):
        return True
    choices = [choice for text in filters for choice in re.split("[|,]", re.sub(search.syntax, " ", text))]
    spelled = (re.sub(r"\\[a-zA-Z]|\[[^]]*\]|\w[?*{]|\d+", " ", choice).lower() for choice in choices)
    needed = [re.findall(r"[a-z]{3,}" if is_composed else r"[a-z]\w{2,}", choice) for choice in spelled]
    return bool(vocabulary) and all(any(word not in vocabulary for word in words) for words in needed)


def _vocabulary(search: Search, project: Project) -> tuple[str, bool]:
    """The words of the sources and of the paths, in lower case. Empty if there are none, or too many to read."""
    paths = project.files(".", lambda _: True, search.named_in.split())
    if not 0 < len(paths) <= _MAX_FILES:
        return "", False
    words, unused, is_composed = set(project.files(".", lambda _: True)), [], False
    # One file at a time, or a large project would pass the memory limit.
    for path, content in ((path, file.content) for path in paths if (file := project.read(path))):
        is_composed = is_composed or bool(re.search(search.composed, content))
        if not re.search(search.path_counts_if, content):
            unused.append(path)
        # Splitting at white space first leaves far less for the pattern to read.
        words.update(re.findall(r"\w+", " ".join(set(re.sub(search.nameless, "", content).split()))))
    return " ".join(words if is_composed else words.difference(unused)).lower(), is_composed
