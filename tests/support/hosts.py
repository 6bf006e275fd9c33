"""Writes a small project and extracts the code from its first file."""

from textwrap import dedent

from lintrules import hosts
from lintrules.project import Project, Tree
from lintrules.text import HOLE, SourceFile


def extract(root, files, strict=True):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(content).removeprefix("\n"), encoding="utf-8", newline="")
    project = Project(Tree(str(root), lambda _: list(files)))
    return hosts.extract(SourceFile.read(str(root / next(iter(files)))), project, strict=strict)


def code(extraction):
    """Each fragment's text, with `?` for a hole."""
    assert not extraction.unchecked
    return [fragment.text.content.replace(HOLE, "?").strip() for fragment in extraction.fragments]


def options(fragment):
    """Such as `bash errexit`."""
    if not fragment.shell_known:
        return "unknown"
    return " ".join(
        [fragment.shell.program, *(name for name in ("errexit", "pipefail") if getattr(fragment.shell, name))]
    )


def place(fragment, needle):
    """The line of `needle` in the user's file, and how it is written there."""
    start = fragment.text.content.index(needle)
    span = fragment.text.span(start, start + len(needle))
    return span.line, span.source


def comments(fragment):
    return [comment.content.strip() for comment in fragment.comments]


def repaired(fragment):
    span, replacement = fragment.advice.edit
    return span.file.content[: span.start] + replacement + span.file.content[span.end :]
