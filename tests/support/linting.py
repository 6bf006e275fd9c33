"""Lints a small project in this process, so that a rule's crash shows as its own traceback."""

import os
import sys

from lintrules.engine import limits
from lintrules.engine.assembly import Checked, assemble
from lintrules.engine.check import check
from lintrules.engine.config import Configs, Overrides
from lintrules.engine.discovery import Discovery
from lintrules.engine.fixing import repair
from lintrules.engine.reading import read_text
from lintrules.engine.snapshot import Snapshot
from lintrules.project import Project
from lintrules.text import SourceFile


def write(root, files):
    """Writes each file exactly as given, text or bytes, and makes `root` a project root."""
    (root / ".git").mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def lint(tmp_path, files, *, strict=False, select=None, allow_unchecked=False, prefilter=True):
    """The findings in `files`. Fails if anything is unchecked, or if no file is of a kind that is read."""
    report = lint_report(tmp_path, files, strict=strict, select=select, prefilter=prefilter)
    assert report.files_found, f"none of {list(files)} is of a kind that is read"
    assert allow_unchecked or not report.unchecked, report.unchecked
    return report.findings


def lint_report(tmp_path, files, *, strict=False, select=None, prefilter=True):
    """The whole report. `select` is a rule or family name, or a list of them."""
    return assemble(_check_files(tmp_path, files, strict, select, prefilter))


def lint_alone(root, name, *, strict=False, select=None):
    """The report on one file of a project that is already written."""
    return assemble(_check_paths(root, [name], strict, select, True))


def checked_alone(root, name, *, strict=False):
    """The check of one file of a project that is already written, before a baseline is applied."""
    (file,) = _check_paths(root, [name], strict, None, True)
    return file


def fixed(tmp_path, files, *, unsafe=False, strict=False, select=None, lenient=False):
    """Each file's content as `--fix` would leave it. Unless `lenient`, fails if a fix is refused."""
    contents = dict(files)
    for file in _check_files(tmp_path, files, strict, select, True):
        done = repair(file, unsafe, _check)
        assert lenient or not done.refused, done.refused
        contents[os.path.relpath(file.job.path, tmp_path)] = done.after
    return contents


def _check_files(root, files, strict, select, prefilter):
    write(root, files)
    return _check_paths(root, files, strict, select, prefilter)


def _check_paths(root, names, strict, select, prefilter):
    discovery = Discovery(Configs(Overrides([select] if isinstance(select, str) else select, (), strict)))
    discovery.add_paths([str(root / name) for name in names])
    checked = []
    for job, config, problem in discovery.targets:
        assert problem is None, problem
        job = job._replace(settings=job.settings._replace(prefilter=prefilter))
        checked.append(Checked(job, config, _check(job)))
    return [file for file in checked if file.result.ours]


def _check(job):
    sys.setrecursionlimit(max(sys.getrecursionlimit(), limits.RECURSION_DEPTH))
    content = read_text(job.path) if job.content is None else job.content
    return check(job, SourceFile(job.path, content), Project(Snapshot(job.root)))
