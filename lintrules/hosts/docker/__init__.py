"""Dockerfiles and Containerfiles."""

from __future__ import annotations

import os
import posixpath
import re
from dataclasses import dataclass, field, replace

from lintrules.findings import Unchecked
from lintrules.hosts import shells
from lintrules.hosts.docker.instructions import Instruction, exec_form, instructions, split_keyword
from lintrules.hosts.docker.stages import Copy, Run, Stage
from lintrules.hosts.fragment import Advice, Extraction, Fragment
from lintrules.hosts.rewrite import quoted_command, rest, stand_in, substitute
from lintrules.hosts.script import script_advice
from lintrules.hosts.shells import Interpreter
from lintrules.hosts.unreadable import Unreadable
from lintrules.hosts.windows import can_only_be_windows
from lintrules.knowledge.hosts import word_list
from lintrules.project import Project
from lintrules.text import HOLE, SourceFile, Span, Text, join

_WITHOUT_CODE = ("ADD", "EXPOSE", "LABEL", "MAINTAINER", "STOPSIGNAL", "USER", "VOLUME")
_VALUE = r"""(?:[^\s"'\\]|\\.|"(?:[^"\\]|\\.)*"|'[^']*')*+"""
_REFERENCE = r"\$(?:\{(\w+)[^}]*\}|(\w+))"


@dataclass
class _Stage:
    plan: Stage
    image: str = ""
    runner: Interpreter = field(default_factory=lambda: shells.default("docker"))
    shell_words: tuple[str, ...] = ()
    may_ignore_shell: bool = False
    """Buildah before 1.44, and so Podman, runs `/bin/sh` whatever `SHELL` says."""
    variables: dict[str, Text] = field(default_factory=dict)


def extract(file: SourceFile, project: Project) -> Extraction:
    found = Extraction()
    stages: dict[str, _Stage] = {}
    stage = preamble = _Stage(Stage(Span(file, 0, 0), None))
    has_port = False
    try:
        for instruction in instructions(file):
            if instruction.keyword == "FROM":
                stage = _start_stage(instruction.arguments, preamble, stages)
                stages[str(len(found.stages))] = stage
                found.stages.append(stage.plan)
            elif instruction.keyword == "WORKDIR":
                stage.plan.folder = _path(instruction.arguments.content.strip('"'), stage)
            elif instruction.keyword == "COPY":
                _add_copy(instruction, stage, stages)
            elif instruction.keyword == "SHELL":
                stage.shell_words = tuple(word.content for word in exec_form(instruction.arguments) or ())
                stage.runner = shells.interpreter(stage.shell_words) if stage.shell_words else shells.UNKNOWN
                stage.may_ignore_shell = "containerfile" in os.path.basename(file.path).lower()
                if stage.may_ignore_shell and stage.runner.known and stage.runner.shell.pipefail:
                    stage.runner = stage.runner.with_options(["pipefail"], on=False)._replace(known=False)
            elif instruction.keyword in ("ENV", "ARG"):
                stage.variables = stage.variables | _assignments(instruction, stage.variables)
            elif instruction.keyword in ("RUN", "CMD", "ENTRYPOINT", "HEALTHCHECK"):
                _add_command(found, instruction, stage)
            elif instruction.keyword not in _WITHOUT_CODE:
                line = file.position(instruction.start)[0]
                reason = "this line is no instruction; has the one above lost its `\\`?"
                found.unchecked.append(Unchecked(file.path, line, line, reason))
            has_port = has_port or instruction.keyword == "EXPOSE"
    except Unreadable as problem:
        found.unchecked.append(problem.whole(file))
    for fragment in found.fragments:
        fragment.takes_requests = has_port and fragment.role == "healthcheck"
    return found


def _start_stage(arguments: Text, preamble: _Stage, stages: dict[str, _Stage]) -> _Stage:
    image, *alias = _expand(arguments.content, preamble.variables).lower().split() or [""]
    if image in stages:
        stage = replace(stages[image], plan=Stage(arguments.span(), stages[image].plan))
    else:
        stage = _Stage(Stage(arguments.span(), None), image)
        if re.search("windows|nanoserver|servercore", image):
            stage.runner = shells.FOREIGN
        elif image == HOLE and any(earlier.runner.shell.pipefail for earlier in stages.values()):
            stage.runner = shells.UNKNOWN
    if len(alias) == 2:
        stages[alias[1]] = stage
    return stage


def _add_copy(instruction: Instruction, stage: _Stage, stages: dict[str, _Stage]) -> None:
    written = re.search(r"--from=(\S+)", instruction.flags)
    origin = stages.get(_expand(written[1], stage.variables).strip('"').lower()) if written else None
    words = [word.content for word in exec_form(instruction.arguments) or ()] or instruction.arguments.content.split()
    if origin and origin is not stage and words:
        sources = [posixpath.normpath("/" + _expand(word, stage.variables).lstrip("/")) for word in words[:-1]]
        destination = _path(words[-1], stage)
        if words[-1].endswith(("/", ".")):
            destination = posixpath.join(destination, "")
        stage.plan.steps.append(Copy(instruction.arguments.span(), origin.plan, sources, destination))


def _path(written: str, stage: _Stage) -> str:
    return posixpath.normpath(posixpath.join(stage.plan.folder, _expand(written, stage.variables)))


def _expand(written: str, variables: dict[str, Text]) -> str:
    def value(reference: re.Match[str]) -> str:
        name = reference[1] or reference[2]
        return variables[name].content if name in variables else HOLE

    return re.sub(_REFERENCE, value, written)


def _assignments(instruction: Instruction, earlier: dict[str, Text]) -> dict[str, Text]:
    arguments = instruction.arguments
    old_style = re.match(r"(\w+)\s+", arguments.content)
    if old_style and instruction.keyword == "ENV":
        return {old_style[1]: _unquote(rest(arguments, old_style.end()))}
    assigned = {}
    for match in re.finditer(rf"(?<!\S)(\w+)(?:=({_VALUE}))?", arguments.content):
        if match[2] or (match[2] is not None and instruction.keyword == "ENV"):
            assigned[match[1]] = _unquote(arguments.slice(*match.span(2)))
        elif match[1] not in earlier:
            assigned[match[1]] = stand_in(HOLE, arguments.slice(*match.span()))
    return assigned


def _unquote(value: Text) -> Text:
    if re.fullmatch("'[^']*'", value.content):
        return value.slice(1, len(value.content) - 1)
    return substitute(value, rf'\\[ "$\\]|"|{_REFERENCE}', lambda m: {"\\": m[0][1:], '"': "", "$": HOLE}[m[0][0]])


def _add_command(found: Extraction, instruction: Instruction, stage: _Stage) -> None:
    keyword, text = instruction.keyword, instruction.arguments
    if keyword == "HEALTHCHECK":
        text = split_keyword(text)[1]
    if not text.content:
        return
    runner, advice = stage.runner, _advice(stage, bool(instruction.heredocs))
    if words := exec_form(text):
        text = quoted_command(words)
    elif instruction.heredocs:
        text, runner = _with_heredocs(instruction, runner)
        if text.content.startswith("#!"):
            advice = script_advice(runner)
    if "SHELLOPTS" in stage.variables:
        runner = runner.with_environment(stage.variables["SHELLOPTS"].content)
    fragment = Fragment(
        "shell",
        text,
        "docker",
        advice=advice,
        role="healthcheck" if keyword == "HEALTHCHECK" else "step" if keyword == "RUN" else "script",
        label=keyword,
        folder=None,
        variables=stage.variables,
        comments=instruction.comments,
    )
    fragment.editable = not words and not stage.may_ignore_shell  # The exec form's words are JSON, and no script.
    if runner.language == "shell" and not stage.shell_words and can_only_be_windows(text.content):
        runner = shells.FOREIGN
    shells.add(found, fragment, runner)
    if keyword == "RUN" and found.fragments[-1:] == [fragment]:
        stage.plan.steps.append(Run(fragment, stage.plan.folder))


def _with_heredocs(instruction: Instruction, runner: Interpreter) -> tuple[Text, Interpreter]:
    first, last = instruction.heredocs[0], instruction.heredocs[-1]
    if instruction.arguments.content != first.opener:
        bodies = first.body.file.text.slice(first.body.span().start, last.end)
        return join("\n", [instruction.arguments, bodies]), runner
    body = substitute(first.body, r"(?m)^\t+", "") if first.opener.startswith("<<-") else first.body
    words = shells.shebang_words(body.content)
    return body, shells.interpreter(words) if words else runner


def _advice(stage: _Stage, is_heredoc: bool) -> Advice:
    """Not a `SHELL` line: that changes every later instruction, and the images that are built on this one."""
    is_busybox = not stage.shell_words and any(name in stage.image for name in word_list("busybox_images"))
    if is_busybox or (stage.runner.shell.program == "bash" and not stage.may_ignore_shell):
        return Advice("start the command with `set -o pipefail;`")
    flags = "-eo" if stage.runner.shell.errexit else "-o"
    why = "older Podman ignores `SHELL`" if stage.may_ignore_shell else "the image must have bash"
    if is_heredoc:
        return Advice(f"start the heredoc with `#!/bin/bash` and `set {flags} pipefail` ({why})")
    return Advice(f"run the command through `bash {flags} pipefail -c '...'` ({why})")
