"""Whether anybody would notice that an installer was never downloaded."""

from __future__ import annotations

import re

from lintrules.analysis.effects import announces_success_after, following
from lintrules.analysis.supposition import Supposition
from lintrules.flow.outcomes import notice
from lintrules.flow.statuses import is_tested, would_be_refused
from lintrules.ir.commands import Command, Pipeline
from lintrules.ir.graph import Branch, Flow, Op, Scope, Value
from lintrules.knowledge.phrases import words_in
from lintrules.knowledge.tables import table

_RUN_ON_REQUEST = ("script", "command", "make", "just", "taskfile")
"""Hosts whose exit code answers a caller. A CI job installs a tool only for its own later steps."""
_SOON = 4
"""Within how many steps a claim of success still speaks of the installer."""
_LATER = 20
"""Within how many commands a use of the tool is looked for."""
_NEEDED_FILE = re.compile(r"(?:^|&&|;)[ \t]*(?:sudo )?(?:(?:cp|mv|chmod \S+) (?:-\S+ )*(\S+)|(\S+))", re.MULTILINE)
"""The program of each command, or the file that it copies or makes executable."""
_INSTALLED = re.compile(r"\b(?:apt|apt-get|yum|dnf) (?:-\S+ )*install ([^\n&;|]*)")
"""Without the source that was to be added, a package is refused or comes from the distribution."""


def goes_unnoticed(flow: Flow, download: Command, runner: Command | None) -> bool:
    """An image ships without the tool. Elsewhere a tool is installed to be used, so success must be claimed."""
    if runner is None or not runner.facts.interpreter:
        return not _shows_in_a_later_step(flow, download)
    placed = runner.pipeline or runner
    statuses = (placed.ok, runner.launcher.ok) if isinstance(runner.launcher, Command) else (placed.ok,)
    if any(map(_decides_a_retry, statuses)):
        return True
    if _shows_in_a_later_step(flow, download):
        return False
    if flow.fragment.host == "docker":
        return True
    is_all_it_does = flow.fragment.host in _RUN_ON_REQUEST and flow.commands[-1] is runner
    return is_all_it_does or any(map(is_tested, statuses)) or announces_success_after(placed, _SOON)


def is_exercised_later(flow: Flow, download: Command, runner: Command | Pipeline) -> bool:
    """An installer's failure shows when the tool that its URL names is run. That does not help a test of the status."""
    if download.facts.kind != "download" or is_tested(runner.ok, "if", "while"):
        return False
    named = {word for text in download.argv[1:] for word in words_in(text)}
    last = runner.stages[-1].commands if isinstance(runner, Pipeline) else [runner]
    start = flow.commands.index(last[-1]) + 1 if last else 0
    return any(
        (command.facts.kind == "display" or command.program in named or command.program in ("command", "which"))
        and command.facts.like not in ("shell", "curl")
        and would_be_refused(flow, command.ok)
        for command in flow.commands[start : start + _LATER]
    )


def _decides_a_retry(status: Value) -> bool:
    """A later step may miss the tool, but the second attempt that was to prevent that is never made."""
    return status.region.nearest(Scope.LOOP) is not None and is_tested(status, "if", "while")


def _shows_in_a_later_step(flow: Flow, download: Command) -> bool:
    """A later step uses the tool that an installer's URL names, and fails without it."""
    job = flow.fragment.job
    later = job[job.index(flow.fragment) + 1 :] if flow.fragment in job else []
    named = {word for text in download.argv if "://" in text for word in words_in(text)}
    named -= set(table("phrases")["installer"]["words"].split())
    named.update(tool for row in table("phrases")["provider"] if row["site"] in named for tool in row["tools"].split())
    rest = flow.fragment.text.content[download.node.end :] if download.launcher is None else ""
    onwards = rest if download.shell is not None and download.shell.errexit else rest.partition("&&")[2]
    if any(named.intersection(packages.split()) for packages in _INSTALLED.findall(onwards)):
        return True
    for script in (onwards, *(step.text.content for step in later)):
        needed = (one or other for one, other in _NEEDED_FILE.findall(script))
        if any(named.intersection(words_in(path.removesuffix("/bin").rpartition("/")[2])) for path in needed):
            return True
    return (
        any("--version" in step.text.content for step in later[:2])
        or _target_is_run(flow)
        or _is_sought(flow, download)
    )


def _target_is_run(flow: Flow) -> bool:
    """The recipe makes a program that another recipe runs."""
    if flow.fragment.host != "make":
        return False
    content = flow.fragment.text.file.content
    targets = re.findall(r"^([^\s:=#]+)[ \t]*:(?!=)", content[: flow.fragment.text.span().start], re.MULTILINE)
    if not targets or not {"$", "/"}.intersection(targets[-1]):
        return False
    return re.search(rf"^\t@?(?:\./)?{re.escape(targets[-1])}\s", content, re.MULTILINE) is not None


def _is_sought(flow: Flow, download: Command) -> bool:
    """The next thing after the installer is a test for a file, whose absence is reported."""
    later = following(download.pipeline or download.region)
    others = (
        step for step in later if isinstance(step, Branch) or (isinstance(step, Command) and step.facts.like != "shell")
    )
    branch = next(others, None)
    if not isinstance(branch, Branch):
        return False
    for test in {guard.test for arm in branch.arms for guard in arm.guards}:
        for exists in (one for one in (test, *test.inputs) if one.op is Op.EXISTS):
            if notice(flow, Supposition({exists: False})) is not None:
                return True
    return False
