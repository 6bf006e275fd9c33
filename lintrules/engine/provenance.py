"""Tells whether a file is vendored or generated. A folder's name is no evidence; something written down is."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache

from lintrules.engine.globs import Globs
from lintrules.knowledge.files import evidence, manifests
from lintrules.project import Project

_HEADER = r"(?:\s*+(?:#.*|---(?=\n)))*+"
_MARKDOWN_HEADER = r"(?:\s*+<!--(?s:.*?)-->)*+"
_LEAD = r"(?i:\W*+(?:(?:note|warning|important|caution|do not edit[\w ]*)\W++)*+)"


def provenance(project: Project, path: str, content: str) -> str:
    """Such as `vendored: see vendor/modules.txt`, or nothing for the project's own code. `path` is from the root."""
    marks = _attributes(project, path)
    if kind := next((kind for kind, is_set in marks.items() if is_set), None):
        return f"{kind}: .gitattributes says so"
    if "generated" not in marks and _has_generated_header(path, content):
        return "generated: its header says so"
    if "vendored" not in marks and (proof := next(_vendoring_records(project, path), None)):
        return f"vendored: see {proof}"
    return ""


def _attributes(project: Project, path: str) -> dict[str, bool]:
    """Whether the file is marked as vendored or as generated, or as not so. Later and deeper lines win."""
    marks: dict[str, bool] = {}
    for folder in _folders(path):
        name, rest = posixpath.join(folder, ".gitattributes"), path[len(folder) :].lstrip("/")
        file = project.read(name) if project.search(name, _line_that_may_mark(rest)) else None
        for globs, kind, state in _marking_lines(file.content) if file else ():
            if globs.verdict(rest):
                marks.pop(kind, None)
                marks |= {} if state is None else {kind: state}
    return marks


def _line_that_may_mark(path: str) -> str:
    """One whose pattern spells no character that the path lacks. The result is to depend on no other line."""
    characters = re.escape("".join(sorted({*path, *'*?/\\"'})))
    return rf"(?m)^[ \t]*+[{characters}]*(?:[ \t]|\[).*(?:{'|'.join(evidence().attributes)})"


@lru_cache(maxsize=64)
def _marking_lines(content: str) -> list[tuple[Globs, str, bool | None]]:
    lines = []
    for quoted, plain, attributes in re.findall(r'(?m)^[ \t]*(?:"([^"\n]*)"|([^\s#!]\S*))[ \t](.*)', content):
        for sign, name, value in re.findall(r"(?<!\S)([-!]?)([\w-]+)(?:=(\S*))?", attributes):
            if kind := evidence().attributes.get(name):
                state = None if sign == "!" else sign != "-" and value != "false"
                lines.append((Globs("", [quoted or plain]), kind, state))
    return lines


def _has_generated_header(path: str, content: str) -> bool:
    """Only the comments before any code count: a generator holds the same words further down."""
    header = re.match(_MARKDOWN_HEADER if path.lower().endswith((".md", ".markdown")) else _HEADER, content[:4000])
    lines = header[0].split("\n") if header else []
    if any(re.match(rf"[\s#<!-]*(?:{'|'.join(evidence().marks)})", line) for line in lines):
        return True
    has_origin = any(re.match(f"{_LEAD}(?:{'|'.join(evidence().origins)})", line) for line in lines)
    return has_origin and re.search(evidence().warnings, " ".join(lines)) is not None


def _vendoring_records(project: Project, path: str) -> Iterator[str]:
    """The files that show `path` to be a copy."""
    is_below_a_place = False
    for folder in _folders(path)[1:]:
        is_place = posixpath.basename(folder).lower() in evidence().places
        yield from _manifests(project, folder, path[len(folder) + 1 :], is_place)
        if is_below_a_place:
            yield from _licences(project, folder)
            if project.search(".gitmodules", rf'(?m)^\s*path\s*=\s*"?{re.escape(folder)}"?\s*$'):
                yield ".gitmodules"
        is_below_a_place = is_below_a_place or is_place


def _manifests(project: Project, folder: str, rest: str, is_place: bool) -> Iterator[str]:
    own_folders = "|".join(map(re.escape, _folders(rest)[1:])) or "(?!)"
    for row in manifests():
        name = f"{folder}/{row.file}"
        fits = (is_place or not row.in_place) and re.search(row.folder, folder) and re.match(row.covers, rest)
        if fits and project.search(name, row.holds.replace("{folder}", f"(?:{own_folders})")):
            yield name


def _licences(project: Project, folder: str) -> Iterator[str]:
    """A monorepo gives each of its packages a copy of its own licence."""
    for name in evidence().licences:
        if project.kind(f"{folder}/{name}") == "file":
            theirs, ours = project.read(f"{folder}/{name}"), project.read(name)
            if theirs and not (ours and ours.content == theirs.content):
                yield f"{folder}/{name}"


def _folders(path: str) -> list[str]:
    """From the root, which is the empty string, down to the file's own."""
    names = path.split("/")
    return ["/".join(names[:depth]) for depth in range(len(names))]
