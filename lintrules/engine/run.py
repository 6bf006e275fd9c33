"""One run over files and folders."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cache

from lintrules.engine.assembly import Checked, assemble
from lintrules.engine.baseline import Baseline
from lintrules.engine.cache import Cache
from lintrules.engine.config import Configs, Overrides
from lintrules.engine.discovery import Discovery, Target, loose_text
from lintrules.engine.jobs import Job, Result
from lintrules.engine.listing import Listed, in_order
from lintrules.engine.report import Report
from lintrules.engine.walk import is_within, list_files, repository_above
from lintrules.hosts.unread import why_not_read
from lintrules.project import Project, Tree
from lintrules.text import SourceFile
from lintrules.tuples import NamedTuple

Progress = Callable[[int, int], None]


class Request(NamedTuple):
    paths: Sequence[str] = ()
    stdin: tuple[str, bytes] | None = None
    """A file's name, and what to take for its content."""
    overrides: Overrides = Overrides()
    allow_unchecked: bool = False
    baseline: str | None = None
    write_baseline: str | None = None
    changed_since: str | None = None
    use_cache: bool = True


class Run:
    """Checks what was asked for on creation. `files` may then be repaired before the report is made."""

    def __init__(self, request: Request, progress: Progress = lambda done, total: None) -> None:
        self._request = request
        self._discovery = discovery = Discovery(Configs(request.overrides))
        discovery.add_paths(request.paths)
        if request.stdin:
            name, data = request.stdin
            discovery.add_file(os.path.abspath(name), os.getcwd(), data)
        targets = discovery.targets
        self._baseline = cache(self._open_baseline)
        # All that can be wrong with the call comes out before the slow part.
        self._given_baseline = self._baseline_at(None)
        baselines = [self._baseline_at(target.config.baseline) for target in targets]
        changes = None
        if request.changed_since is not None:
            from lintrules.engine.changes import Changes

            roots = {target.job.root for target in targets} or {*discovery.folders.values()} or {os.getcwd()}
            changes = Changes(request.changed_since, {repository_above(root) or root for root in roots})
        cache_of_run = Cache({target.job.root for target in targets}) if request.use_cache else None
        results = check_targets(targets, cache_of_run, progress)
        self._found = [
            Checked(target.job, target.config, result, baseline)
            for target, baseline in zip(targets, baselines, strict=True)
            if (result := results[target.job.path]).ours or result.not_read
        ] + discovery.unread
        affected = [file for file in self._found if changes is None or changes.affect(*file)]
        self.files = [file for file in affected if file.result.ours]
        self._unread = [file for file in affected if not file.result.ours]

    def write_baseline(self) -> Baseline:
        assert self._given_baseline is not None
        self._given_baseline.record([(file.job, file.result) for file in self.files], self._looked_for)
        self._given_baseline.write()
        return self._given_baseline

    def report(self) -> Report:
        stale = []
        for baseline in dict.fromkeys([self._given_baseline, *(file.baseline for file in self.files)]):
            if baseline:
                checked = [(file.job, file.result) for file in self.files if file.baseline is baseline]
                stale += baseline.stale(checked, self._looked_for)
        read = sum(file.result.ours for file in self._found)
        empty = bool(self._discovery.folders) and not read
        named = self._discovery.named_files
        skipped = named.keys() - {os.path.realpath(file.job.path) for file in self._found} if named else set()
        report = assemble([*self.files, *self._unread], self._request.allow_unchecked)
        return report._replace(
            stale=stale,
            skipped=len(skipped),
            unchanged=read - len(self.files),
            nothing_to_check=empty and not self._request.allow_unchecked,
            listing=self._with_the_rest(report.listing or (), [named[path] for path in skipped]),
        )

    def _with_the_rest(self, rows: Sequence[Listed], skipped: Sequence[str]) -> list[Listed]:
        """Adds a row for each file or folder that was left out."""
        reasons = dict.fromkeys(skipped, "it holds no code of a known kind") | self._discovery.excluded
        reasons |= {file.job.path: "the change cannot have affected it" for file in self._found}
        listed = {row.path for row in rows}
        return in_order(
            [*rows, *(Listed(path, "excluded", why) for path, why in reasons.items() if path not in listed)]
        )

    def _looked_for(self, path: str) -> bool:
        return any(is_within(path, folder) for folder in self._discovery.folders)

    def _baseline_at(self, configured: str | None) -> Baseline | None:
        path = self._request.write_baseline or self._request.baseline or configured
        return self._baseline(path) if path else None

    def _open_baseline(self, path: str) -> Baseline:
        is_new = self._request.write_baseline and not (os.path.isfile(path) and os.path.getsize(path))
        return Baseline(path) if is_new else Baseline.read(path)


def check_targets(targets: Sequence[Target], cache: Cache | None, progress: Progress) -> dict[str, Result]:
    results, jobs = {}, []
    for job, _, problem in targets:
        result = Result.failed(job.path, problem) if problem else cache and cache.get(job)
        if result:
            results[job.path] = result
        else:
            jobs.append(job)
    if jobs:
        from lintrules.engine.workers import check_all

        with closing(check_all(jobs)) as finished:
            for job, result in finished:
                results[job.path] = _settled(job, result)
                progress(len(results), len(targets))
                if cache:
                    cache.put(job, result)
    if cache:
        cache.save()
    return results


def _settled(job: Job, result: Result) -> Result:
    """A result that no check gave, because the file was too large or too slow, still has to say what the file is."""
    if result.content_digest is not None or result.findings:
        return result
    text = loose_text(job.path) if job.content is None else job.content
    if not result.ours:
        reason = why_not_read(job.path, b"", lambda: text)
        return Result.unread(job.path, reason) if reason else result
    if result.unchecked and not job.settings.strict:
        from lintrules.engine.check import provenance_of

        if origin := provenance_of(job, SourceFile(job.path, text), Project(Tree(job.root, list_files))):
            return Result.unread(job.path, f"{result.unchecked[0].reason}; {origin}")
    return result
