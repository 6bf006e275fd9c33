"""`git diff` asked about changes that it cannot see."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal

from lintrules.analysis.hazard import Passes
from lintrules.analysis.uses import Role, uses
from lintrules.analysis.wording import shown
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Flow, Placed
from lintrules.knowledge.commands import WORK
from lintrules.knowledge.gates import Topic, word_of
from lintrules.project import ROOT
from lintrules.sources.commands import is_script
from lintrules.sources.files import greps
from lintrules.sources.files.coverage import Coverage
from lintrules.sources.files.paths import texts_of
from lintrules.sources.gates.absence import (
    Standing,
    commands_before,
    described,
    shares_files,
    signs_of_absence,
    standing_of,
)
from lintrules.sources.traits import is_known_to
from lintrules.text import HOLE
from lintrules.tuples import NamedTuple

_VERDICT_FLAGS = ("--exit-code", "--quiet")
_CHANGES_FILES = (*WORK, "change", "unknown")


class Blindness(NamedTuple):
    """`word` is the flag or the path that it is about. `cause` is what stages the changes, or writes the new files."""

    command: Command
    kind: Literal["flag", "path", "staged", "untracked"]
    word: str
    scenario: Passes
    cause: Placed | None = None
    is_proved: bool = True


def blind_diffs(flow: Flow) -> Iterator[Blindness]:
    for command in (one for one in flow.commands if one.facts.subcommand and one.facts.kind != "unknown"):
        is_diff = is_known_to("diff_tracked_files", command)
        if (is_diff or is_known_to("show_status", command)) and not command.options.has("-C"):
            yield from _blindness(flow, command, is_diff=is_diff)


def _blindness(flow: Flow, command: Command, *, is_diff: bool) -> Iterator[Blindness]:
    options, paths, before = command.options, _paths(command), commands_before(flow, command)
    flag = next((path for path in paths if path in _VERDICT_FLAGS and not options.has(*_VERDICT_FLAGS)), None)
    status = Failed(1) if flag or options.has(*_VERDICT_FLAGS) else True
    scenario = Passes({command.ok: True, command.reply: ""}, {command.ok: status, command.reply: "changes\n"})
    if flag is not None:
        yield Blindness(command, "flag", flag, scenario)
        return
    revisions = [one.text for one in options.before_dashes if is_diff and one.text != "HEAD"]
    if options.after_dashes is None:
        revisions = [one for one in revisions if ".." in one or HOLE in one or "HEAD" in one or "origin/" in one]
    reaches = greps.pathspecs(flow.project, command, paths)
    is_of_paths_here = (options.after_dashes is not None or not is_diff) and not options.has("--diff-filter")
    tracked = not any(is_known_to("change_tracking", one) for one in before)
    if is_of_paths_here and paths and standing_of(flow, reaches, command, tracked=tracked) is Standing.ABSENT:
        signs = signs_of_absence(flow, [one.value for one in options.operands], command)
        tests = {value: known for value, known in signs.items() if known is False}
        yield Blindness(command, "path", shown(described(reaches[0])), scenario._replace(signs=tests))
    elif is_diff and not revisions and not options.has("--cached", "--staged"):
        if staging := [one for one in before if is_known_to("stage", one)]:
            if _hides_all(staging[-1], command, before):
                yield Blindness(command, "staged", "", scenario, staging[-1])
        elif not paths or not all(_is_file(flow, command, path) for path in paths):
            yield from _of_new_files(flow, command, before, scenario)


def _paths(command: Command) -> list[str]:
    operands = [one for one in command.options.operands[command.options.after_dashes :] if one.text != "HEAD"]
    texts = (text for one in operands for text in ([one.text] if HOLE not in one.text else texts_of(one.value)))
    return [f"{ROOT}/{text[2:]}" if text.startswith(":/") else text for text in texts]  # git's way to name the top


def _hides_all(staging: Command, diff: Command, before: Sequence[Command]) -> bool:
    options = staging.options
    is_all = options.has("-A", "--all", "-u") or [one.text for one in options.operands] in (["."], _paths(diff))
    is_last = all(one.facts.kind in ("local", "display") for one in before if one.order > staging.order)
    return is_all and is_last and "HEAD" not in diff.argv and not options.has("-N", "--intent-to-add")


def _of_new_files(flow: Flow, diff: Command, before: Sequence[Command], scenario: Passes) -> Iterator[Blindness]:
    # What ran before an earlier check of the tree is that check's business.
    checks = (one for one in before if is_known_to("diff_tracked_files", one) and one.options.has(*_VERDICT_FLAGS))
    start = max((one.order for one in checks if _paths(one) in ([], ["."])), default=0)
    work = [one for one in reversed(before) if one.order > start and _may_write(one)]
    paths = _paths(diff)
    # Work in the diff's own step or target says what it is about.
    own = [one for one in before if one.fragment.label == diff.fragment.label and one.facts.kind in _CHANGES_FILES]
    if own:
        work = [one for one in work if one.order >= own[0].order]
    known = [one for one in work if is_known_to("writes_data_files", one) or _is_named("data_files", one, diff)]
    generators = known or [one for one in work if _is_named("generator", one, diff)]
    builds = [one for one in work if one.facts.kind in ("build", "script") and not word_of("rewriter", *one.argv)]
    # A build, and then a look at one folder: the build writes there.
    causes = generators or (builds if paths not in ([], ["."]) else [])
    if (known or (causes and not _holds_one_file(flow, diff, paths))) and not _new_files_count(flow, diff, causes[0]):
        cause = next((one for one in causes if one.span.file is diff.span.file), None)
        scope = " ".join(paths) if paths and HOLE not in "".join(paths) else "."
        yield Blindness(diff, "untracked", shown(scope), scenario, cause, is_proved=bool(known))


def _may_write(command: Command) -> bool:
    is_work = command.facts.kind in ("build", "script", "migrate", "dump", "unknown")
    return command.function is None and (is_work or (is_script(command) and command.facts.kind != "check"))


def _new_files_count(flow: Flow, diff: Command, cause: Command) -> bool:
    """They are listed after the generator has run, and the list is tested."""
    listers = (one for one in flow.commands if one.order > cause.order and is_known_to("list_new_files", one))
    return any(use.role is Role.VERDICT for one in listers if shares_files(one, diff) for use in uses(one.reply))


def _holds_one_file(flow: Flow, diff: Command, paths: Sequence[str]) -> bool:
    """Then that is all that the generator writes."""
    reaches = greps.pathspecs(flow.project, diff, paths) if paths not in ([], ["."]) else []
    return len(Coverage(flow.project, reaches).paths) == 1


def _is_named(topic: Topic, command: Command, diff: Command) -> bool:
    """By its own first words, or by the name of the earlier target that it stands in."""
    words = [word.rpartition("/")[2] for word in command.argv[:4] if not word.startswith("-") and "=" not in word]
    is_in_target = command.context.job is None and command.fragment.label != diff.fragment.label
    return word_of(topic, *words, command.fragment.label * is_in_target) is not None


def _is_file(flow: Flow, command: Command, path: str) -> bool:
    resolved = flow.project.resolve(command.folder, path)
    if resolved is not None and flow.project.kind(resolved) != "missing":
        return flow.project.kind(resolved) == "file"
    return HOLE in path or ("*" not in path and "." in path.rpartition("/")[2][1:])
