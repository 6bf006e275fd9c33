"""Results of earlier runs. One is used only if the file, and all that its check asked about, are as they were.

It is JSON, under the user's cache folder: in the repository, a commit could forge a clean result.
"""

from __future__ import annotations

import json
import os
import sys
import time
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from importlib.util import find_spec
from typing import Any

import lintrules
from lintrules.engine.jobs import Job, Result, Settings
from lintrules.engine.reading import Unreadable, read_text
from lintrules.engine.snapshot import Snapshot
from lintrules.engine.writing import write_atomically
from lintrules.findings import Edit, Finding, Fix, Location, NotRead, Related, Unchecked
from lintrules.project import Question, digest

LIBRARIES = ("libcst", "yaml", "regex", "jq", "markdown_it", "pathspec", "tomli")
KEPT_SECONDS = 14 * 24 * 3600


class Cache:
    def __init__(self) -> None:
        home = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME", "")
        self._folder = os.path.join(home if os.path.isabs(home) else os.path.expanduser("~/.cache"), "honestlint")
        self._shelves: dict[tuple[str, Settings], Shelf] = {}
        self._snapshots: dict[str, Snapshot] = {}

    def get(self, job: Job) -> Result | None:
        entry = self._shelf(job).entries.get(job.path)
        if entry is None or job.content is not None:
            return None
        if job.root not in self._snapshots:
            self._snapshots[job.root] = Snapshot(job.root)
        snapshot = self._snapshots[job.root]
        result = _result(entry)
        with suppress(Unreadable):
            if result.content_digest == digest(read_text(job.path)) and all(
                snapshot.answer(question) == answer for question, answer in result.answers.items()
            ):
                return result
        return None

    def put(self, job: Job, result: Result) -> None:
        if result.content_digest is not None and job.content is None:
            shelf = self._shelf(job)
            shelf.entries[job.path] = _entry(result)
            shelf.changed = True

    def save(self) -> None:
        """A cache that cannot be written costs time only, so that is no error."""
        changed = [shelf for shelf in self._shelves.values() if shelf.changed]
        if not changed or not os.path.isabs(self._folder):
            return
        with suppress(OSError):
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
            for shelf in changed:
                shelf.save()
            with os.scandir(self._folder) as entries:
                for entry in entries:
                    if entry.stat().st_mtime < time.time() - KEPT_SECONDS:
                        os.unlink(entry.path)

    def _shelf(self, job: Job) -> Shelf:
        key = job.root, job.settings
        if key not in self._shelves:
            self._shelves[key] = Shelf(os.path.join(self._folder, f"{digest(json.dumps(key))}.json"))
        return self._shelves[key]


class Shelf:
    """The entries for one root and one set of settings. A file that another program wrote, or damaged, is empty."""

    def __init__(self, path: str) -> None:
        self._path = path
        self.entries: dict[str, Any] = {}
        self.changed = False
        with suppress(OSError, ValueError), open(path, encoding="ascii") as stream:
            seal, body = stream.readline(), stream.read()
            if seal == _seal(body):
                self.entries = json.loads(body)

    def save(self) -> None:
        body = json.dumps({path: entry for path, entry in self.entries.items() if os.path.exists(path)})
        write_atomically(self._path, (_seal(body) + body).encode(), durable=False)


def _seal(body: str) -> str:
    return f'"{digest(program_digest() + body)}"\n'


@cache
def program_digest() -> str:
    """Changes with the version, with any file of the package, and with the interpreter and libraries under it."""
    hasher = blake2b(f"{lintrules.__version__} {sys.version}".encode())
    for folder, folders, names in os.walk(os.path.dirname(lintrules.__file__)):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        for name in sorted(names):
            with suppress(OSError), open(os.path.join(folder, name), "rb") as stream:
                hasher.update(os.fsencode(name) + stream.read())
    for library in LIBRARIES:
        spec = find_spec(library)
        if spec and spec.origin:
            hasher.update(f"{spec.origin!r} {os.stat(spec.origin).st_mtime_ns}".encode())
    return hasher.hexdigest()


def _entry(result: Result) -> list[object]:
    return list({**result._asdict(), "answers": list(result.answers.items())}.values())


def _result(entry: Any) -> Result:
    """JSON has made lists of all the named tuples."""
    raw: Any = Result(*entry)
    return Result(*entry)._replace(
        findings=tuple(map(_finding, raw.findings)),
        unchecked=tuple(Unchecked(*each) for each in raw.unchecked),
        not_read=tuple(NotRead(*each) for each in raw.not_read),
        aliases={fingerprint: tuple(others) for fingerprint, others in raw.aliases.items()},
        answers={Question(*question): answer for question, answer in raw.answers},
    )


def _finding(fields: Any) -> Finding:
    raw: Any = Finding(*fields)
    fix = None
    if raw.fix:
        title, edits, safe = raw.fix
        fix = Fix(title, tuple(Edit(Location(*location), text) for location, text in edits), safe)
    return Finding(*fields)._replace(
        location=Location(*raw.location),
        related=tuple(Related(Location(*location), message) for location, message in raw.related),
        notes=tuple(raw.notes),
        fix=fix,
        also=tuple(raw.also),
    )
