"""vacuous-pass: `git diff` asked about changes that it cannot see."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lintrules.analysis.supposition import Supposition
from lintrules.flow.fallbacks.checkouts import ends_of_range
from lintrules.flow.gates.generators import writes_one_file
from lintrules.flow.gates.tree import Standing, described, earlier_flows, existence_tests, standing_of
from lintrules.flow.gates.verdicts import Gate, command_line, gate_between, led_to, message_of, objection, shown
from lintrules.frontends.trace import trace
from lintrules.ir.commands import Command
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Act, Effect, Flow, Region
from lintrules.ir.values import is_published
from lintrules.knowledge.commands import WORK
from lintrules.knowledge.gates import word_of
from lintrules.project import ROOT
from lintrules.rules.gates._marks import gate_marks, result_of
from lintrules.rules.rule import Fault, Mark
from lintrules.sources.files import greps
from lintrules.sources.files.paths import texts_of
from lintrules.text import HOLE

_VERDICT_FLAGS = ("--exit-code", "--quiet")
_DIFFS = ("git diff", "git diff-index", "git diff-files")


def faults(flow: Flow) -> Iterator[Fault]:
    for command in flow.commands:
        if command.title in _DIFFS and (fault := _of_flag_as_path(command)):
            yield fault
        elif command.program == "git" and command.title in (*_DIFFS, "git status") and _is_of_work_tree(command):
            gate = _gate(flow, command)
            fault = gate and (_of_missing_path(flow, command, gate) or _of_unseen_change(flow, command, gate))
            if gate and fault:
                # What a later step makes of the answer is not in sight.
                is_handed_on = not gate.stops and gate.refusal is not None and gate.refusal.act is Act.WRITE
                yield fault._replace(strict=True) if is_handed_on else fault
        elif command.title == "git diff" and _is_of_paths_here(command):
            gate = _gate(flow, command)
            if gate and gate.stops and (fault := _of_missing_path(flow, command, gate)):
                yield fault


def _of_flag_as_path(command: Command) -> Fault | None:
    options = command.options
    paths = [] if options.after_dashes is None else options.operands[options.after_dashes :]
    flag = next((one.text for one in paths if one.text in _VERDICT_FLAGS), None)
    if flag is None or options.has(*_VERDICT_FLAGS):
        return None
    return Fault(
        Mark(command.span, "always exits 0"),
        f"after `--`, git takes `{flag}` for a path, so the check passes whatever has changed",
        f"move `{flag}` before the `--`",
    )


def _is_of_work_tree(command: Command) -> bool:
    options = command.options
    revisions = [one.text for one in options.before_dashes if one.text != "HEAD"]
    is_between = any(
        ".." in one or HOLE in one or one.startswith(("origin/", "HEAD", "FETCH_HEAD")) for one in revisions
    )
    return (
        not is_between
        and not options.has("--no-index", "--check", "-C")
        and (options.after_dashes is None or not revisions)
    )


def _is_of_paths_here(command: Command) -> bool:
    """It compares some revision with the work tree or HEAD, whose paths are the project's."""
    options = command.options
    if options.after_dashes is None or options.has("--no-index", "-C", "--diff-filter"):
        return False
    ends = [end for one in options.before_dashes for end in ends_of_range(one.text)]
    return len(ends) == 1 or (len(ends) == 2 and ends[1] in ("", "HEAD"))


def _paths(command: Command) -> list[str]:
    operands = command.options.operands[command.options.after_dashes :]
    return [
        f"{ROOT}/{text[2:]}" if text.startswith(":/") else text  # git's way to name a path from the top
        for one in operands
        if one.text != "HEAD"
        for text in ([one.text] if HOLE not in one.text else texts_of(one.value))
    ]


def _gate(flow: Flow, command: Command) -> Gate | None:
    has_status = command.options.has(*_VERDICT_FLAGS)
    clean = Supposition({command.ok: True, command.reply: ""})
    dirty = Supposition({command.ok: Failed(1) if has_status else True, command.reply: "changes\n"})
    gate = gate_between(flow, clean, dirty)
    if gate is not None and gate.stops:
        return gate
    action = next(filter(_acts_on_changes, led_to(dirty)), None)
    return None if action is None or clean.reaches(action) else Gate(action, None)


def _acts_on_changes(effect: Effect) -> bool:
    """It commits them, or tells a later step of the job that there are some."""
    if isinstance(effect, Command):
        return effect.title == "git commit"
    return effect.act is Act.WRITE and effect.target is not None and is_published(effect.target)


def _of_missing_path(flow: Flow, command: Command, gate: Gate) -> Fault | None:
    if command.options.after_dashes is None and command.title != "git status":
        return None
    reaches = greps.pathspecs(flow.project, command, _paths(command))
    earlier = [one for each in (*earlier_flows(flow), flow) for one in each.commands]
    changes_index = any(
        one.title in ("git add", "git clone", "git init", "git checkout", "git commit") for one in earlier
    )
    if standing_of(flow, reaches, command, tracked=not changes_index) is not Standing.ABSENT:
        return None
    return Fault(
        Mark(command.span, "compares nothing"),
        f"the project has no `{shown(described(reaches))}`, so git sees no change in it and {result_of(gate)}",
        "correct the path, and test it first with `git ls-files --error-unmatch -- PATH`",
        gate_marks(flow, gate),
        strict=_is_required(flow, command),
    )


def _is_required(flow: Flow, command: Command) -> bool:
    """The code fails without one of the paths, so it is meant for another tree than this project's."""
    tests = existence_tests(flow, _paths(command), command)
    found = (objection(flow, Supposition({test: False})) for test in tests)
    return any(one is not None and one.stops for one in found)


def _of_unseen_change(flow: Flow, command: Command, gate: Gate) -> Fault | None:
    if command.title not in _DIFFS:
        return None
    before = [one for earlier in earlier_flows(flow) for one in earlier.commands]
    before += [one for one in flow.commands if one.order < command.order and _can_precede(one, command)]
    staging = [one for one in before if one.title == "git add"]
    if staging:
        return _of_staged(flow, command, staging[-1], before, gate)
    # What ran before an earlier check of the whole tree is that check's business.
    checked = [at for at, one in enumerate(before) if _checks_whole_tree(one)]
    before = before[checked[-1] + 1 :] if checked else before
    generator = next((one for one in reversed(before) if _generates(one)), None)
    paths = _paths(command)
    is_named = generator is not None or word_of("generator", *flow.fragment.prerequisites) is not None
    if generator is None and paths not in ([], ["."]):
        # A build, and then a look at one folder: the build writes there.
        generator = next((one for one in reversed(before) if _builds(one)), None)
    has_run = flow.fragment.files_arrive or any(one.facts.kind in WORK for one in before)
    descriptions = _descriptions(flow, gate) if has_run else []
    is_evident = generator is not None or is_named or word_of("generator", *descriptions)
    if not is_evident and not (has_run and word_of("generator", *paths)):
        return None
    if paths and all(_is_file(flow, command, path) for path in paths):
        return None
    if command.options.has("--cached", "--staged") or _looks_for_new_files(flow):
        return None
    origin = (
        ()
        if generator is None or generator.span.file is not command.span.file
        else (Mark(generator.span, "may write new files"),)
    )
    scope = " ".join(paths) if paths and HOLE not in "".join(paths) else "."
    # A message that speaks of generating does not show that the set of files can grow.
    is_weak = not (gate.stops and is_evident) or (not is_named and (scope == "." or _is_bundle(generator, paths)))
    outcome = result_of(gate) if gate.stops else "the file is left out"
    return Fault(
        Mark(command.span, "sees only files that git tracks"),
        f"if the generator writes a new file, `git diff` does not see it and {outcome}",
        f"run `git add --intent-to-add {shown(scope)}` first",
        (*origin, *gate_marks(flow, gate)),
        strict=is_weak or (generator is not None and writes_one_file(flow, generator)),
    )


def _checks_whole_tree(command: Command) -> bool:
    return command.title in _DIFFS and command.options.has("--exit-code") and not _paths(command)


def _of_staged(flow: Flow, command: Command, staging: Command, before: Sequence[Command], gate: Gate) -> Fault | None:
    sees_index = command.options.has("--cached", "--staged") or "HEAD" in command.argv
    stages_all = staging.options.has("-A", "--all", "-u") or [one.text for one in staging.options.operands] in (
        ["."],
        _paths(command),
    )
    if sees_index or not stages_all or staging.options.has("-N", "--intent-to-add"):
        return None
    if any(one.facts.kind not in ("local", "display") for one in before[before.index(staging) + 1 :]):
        return None
    outcome = result_of(gate) if gate.stops else "it always finds that nothing has changed"
    return Fault(
        Mark(command.span, "compares with the index, which is up to date"),
        f"after `git add` there are no unstaged changes, so {outcome}",
        "add `--cached`, to compare what is staged with HEAD",
        (Mark(staging.span, "every change is staged here"), *gate_marks(flow, gate)),
    )


def _can_precede(earlier: Command, later: Command) -> bool:
    """They are not in two arms of one branch, nor in two functions that nothing calls."""
    around = set(later.region.outward())
    apart = [region for region in earlier.region.outward() if region not in around]
    return all(region.called and (region.branch is None or around.isdisjoint(region.branch.arms)) for region in apart)


def _writes_no_file(function: Region) -> bool:
    return not any(
        one.act is Act.WRITE
        or (isinstance(one, Command) and not one.understood and one.program not in ("read", "date"))
        for one in function.effects()
    )


def _generates(command: Command) -> bool:
    if command.function is not None and _writes_no_file(command.function):
        return False
    if command.facts.kind in ("text", "local", "display", "query", "install", "destroy", "change", "download"):
        return False
    words = [word for word in command_line(command).split()[:4] if not word.startswith("-") and "=" not in word]
    return (
        command.facts.kind != "check" and word_of("generator", *(word.rpartition("/")[2] for word in words)) is not None
    )


def _builds(command: Command) -> bool:
    return command.facts.kind in ("build", "script") and not word_of("rewriter", command_line(command))


def _is_bundle(build: Command | None, paths: Sequence[str]) -> bool:
    """A build that is committed under `dist` is mostly one file of a fixed name."""
    return build is not None and word_of("bundle", *paths) is not None


def _descriptions(flow: Flow, gate: Gate) -> list[str]:
    """What the step and its complaint say."""
    complaints = gate.refusal.region.effects() if gate.refusal is not None and gate.refusal.region.guards else ()
    return [flow.fragment.label, *map(message_of, complaints)]


def _is_file(flow: Flow, command: Command, path: str) -> bool:
    resolved = flow.project.resolve(command.folder, path)
    if resolved is not None and flow.project.kind(resolved) != "missing":
        return flow.project.kind(resolved) == "file"
    return HOLE in path or ("*" not in path and "." in path.rpartition("/")[2][1:])


def _looks_for_new_files(flow: Flow) -> bool:
    others = [one for one in flow.fragment.job if one is not flow.fragment and "git" in one.text.content]
    flows = [flow, *(trace(one, flow.project, flow.knowledge, None) for one in others)]
    return any(
        (one.title == "git status" and one.options.has("--porcelain", "-s", "--short") and not _only_shown(one))
        or (one.title == "git ls-files" and one.options.has("-o", "--others"))
        for each in flows
        for one in each.commands
    )


def _only_shown(status: Command) -> bool:
    return all(isinstance(user, Effect) and user.act is Act.PRINT for user in status.reply.users)
