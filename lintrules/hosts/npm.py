"""The scripts of a package.json."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator

from lintrules.hosts import json_text, shells
from lintrules.hosts.folders import ancestors
from lintrules.hosts.fragment import Advice, Extraction, Fragment
from lintrules.hosts.shells import Interpreter
from lintrules.hosts.targets import Target, Targets, Use, add_step
from lintrules.hosts.unreadable import Unreadable
from lintrules.hosts.windows import looks_like_windows
from lintrules.project import Project
from lintrules.text import SourceFile, Span, Text


def extract(file: SourceFile, project: Project) -> Extraction:
    found = Extraction()
    if '"scripts"' not in file.content:
        return found
    relative = project.relative(file)
    runner = _script_shell(project, relative)
    found.targets = Targets("npm", relative)
    steps: dict[str, tuple[Span, Fragment | Use]] = {}
    for name, script in scripts_in(file):
        # Keys such as "//" and "_comment" hold prose.
        if script.content.strip() and not re.match(r"\W*(?://|#|$)|_*comment|[-=*]{2}", name):
            fragment = Fragment("shell", script, "npm", advice=_advice(runner), role="step", label=name)
            fragment.folder = posixpath.dirname(relative) or "."
            chosen = shells.FOREIGN if looks_like_windows(script.content) else runner
            steps[name] = script.span(), add_step(found, fragment, chosen)
    for name, (span, step) in steps.items():
        target = Target(name, span)
        target.steps = [steps[key][1] for key in (f"pre{name}", name, f"post{name}") if key in steps]
        target.extended = step if isinstance(step, Fragment) else None
        found.targets.own.append(target)
    return found


def scripts_in(file: SourceFile, *, has_lists: bool = False) -> Iterator[tuple[str, Text]]:
    """The name and value of each string in the top-level `scripts` object."""
    try:
        json.loads(file.content, parse_int=str)
    except json.JSONDecodeError as error:
        raise Unreadable(f"not valid JSON: {error.msg}", error.pos) from None
    except RecursionError:
        raise Unreadable("JSON nested too deeply to read") from None
    path: list[str] = []
    key = ""
    for token in re.finditer(rf"({json_text.STRING})(\s*:)?|[{{}}\[\]]", file.content):
        if token[2]:
            key = json.loads(token[1])
        elif token[1]:
            if path == ["{", "{scripts"] or (has_lists and path == ["{", "{scripts", f"[{key}"]):
                yield key, json_text.decoded(file.text, *token.span())
        elif token[0] in "{[":
            path.append(token[0] + key)
        else:
            path.pop()


def _script_shell(project: Project, package: str) -> Interpreter:
    for folder in ancestors(package):
        settings = project.read(posixpath.normpath(f"{folder}/.npmrc"))
        if settings and (chosen := re.search(r"(?m)^[ \t]*script-shell[ \t]*=[ \t]*(.*\S)", settings.content)):
            runner = shells.interpreter([chosen[1]])
            # Any other program is usually the project's own wrapper, written to turn options on.
            return runner if runner.language or re.search("cmd|pwsh|powershell", chosen[1]) else shells.UNKNOWN
    return shells.default("npm")


def _advice(runner: Interpreter) -> Advice:
    if runner.shell.program == "bash":
        return Advice("start the script with `set -o pipefail;`")
    # npm appends the words after `--` to the script.
    return Advice("""wrap the script as `bash -o pipefail -c '... "$@"' bash`, which still forwards arguments""")
