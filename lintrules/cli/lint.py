"""`honestlint [PATH...]`, `-c` and standard input."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import closing

from lintrules import hosts
from lintrules.cli.arguments import overrides_of, parse
from lintrules.cli.console import (
    ProgressLine,
    explains_wrong_calls,
    require_working_directory,
    show,
    tell,
    wants_colour,
)
from lintrules.engine.assembly import Checked
from lintrules.engine.config import Overrides
from lintrules.engine.errors import UsageError
from lintrules.engine.reading import Unreadable, read_bytes
from lintrules.engine.report import Report
from lintrules.project import MAX_FILE_BYTES
from lintrules.reporters import render
from lintrules.reporters.summary import counted, file_list, statistics, summary_line
from lintrules.reporters.terminal import printable


@explains_wrong_calls
def main(argv: list[str]) -> int:
    options = parse(argv)
    if options.schema:
        from lintrules.engine.config_schema import schema_text

        show(schema_text())
        return 0
    overrides = overrides_of(options)
    require_working_directory()
    if options.output:
        _check_output(options)
    if options.command is None:
        report, patch = _lint_files(options, overrides)
    else:
        from lintrules.engine.command import lint_command

        report, patch = lint_command(options.command, os.curdir, overrides, options.allow_unchecked), None
    report = report._replace(exit_zero=options.exit_zero)
    _deliver(report if options.show_files else report._replace(listing=None), patch, options)
    return report.exit_code


def _lint_files(options: Namespace, overrides: Overrides) -> tuple[Report, str | None]:
    """The report, and the patch if that was asked for in its place."""
    from lintrules.engine.run import Request, Run

    if options.stdin_filename and sys.stdin is None:
        raise UsageError("standard input is closed")
    stdin = (options.stdin_filename, sys.stdin.buffer.read(MAX_FILE_BYTES + 1)) if options.stdin_filename else None
    request = Request(
        paths=() if stdin else options.paths or [os.curdir],
        stdin=stdin,
        overrides=overrides,
        allow_unchecked=options.allow_unchecked,
        baseline=options.baseline,
        write_baseline=options.write_baseline,
        changed_since=options.changed_since,
        use_cache=not options.no_cache,
    )
    with closing(ProgressLine()) as progress:
        run = Run(request, progress.update)
    if options.write_baseline:
        baseline = run.write_baseline()
        held = f"{counted(len(baseline.entries), 'finding')} and {counted(len(baseline.unchecked), 'unchecked file')}"
        tell(f"{options.write_baseline} now holds {held}")
    offers_fixes = options.format in (None, "text") and not stdin
    if not (options.fix or options.diff or (offers_fixes and _has_fixes(run.files))):
        return run.report(), None
    from lintrules.cli import fixes

    if options.diff:
        return run.report(), fixes.patch(run.files, options.unsafe_fixes)
    fixed = fixes.fix(run.files, options.unsafe_fixes) if options.fix else 0
    run = Run(request) if fixed else run
    return run.report()._replace(fixed=fixed, repairable=fixes.repairable(run.files) if offers_fixes else (0, 0)), None


def _has_fixes(files: Sequence[Checked]) -> bool:
    return any(finding.fix for file in files for finding in file.new_findings)


def _check_output(options: Namespace) -> None:
    output = os.path.realpath(options.output)
    if os.path.isdir(output) or not os.path.isdir(os.path.dirname(output)):
        raise UsageError(f"--output {options.output}: that is not a file in a folder that exists")
    inputs = [*options.paths, options.baseline, options.write_baseline, *(options.config or ())]
    is_used = any(path and os.path.realpath(path) == output for path in inputs)
    if is_used or (os.path.isfile(output) and _holds_code(output)):
        raise UsageError(f"--output {options.output}: the report would overwrite a file that honestlint reads")


def _holds_code(path: str) -> bool:
    """Markdown does not count, because a report may well be called report.md. Any TOML file may be extended."""
    try:
        host = hosts.host_of(path, read_bytes(path, hosts.HEAD_BYTES))
    except Unreadable:
        return False
    return host not in (None, "markdown") or path.endswith(".toml")


def _deliver(report: Report, patch: str | None, options: Namespace) -> None:
    name = options.format or "text"
    text = render(name, report, wants_colour() and not options.output) if patch is None else patch
    # Beside a report that a program reads, what is meant for people goes to standard error.
    for_people = name in ("text", "concise") and patch is None and not options.output
    if options.show_files and for_people:
        text = f"{file_list(report)}\n{text}" if report.listing else text
    elif options.show_files and name != "json":
        print(file_list(report), end="", file=sys.stderr)
    if options.output:
        from lintrules.engine.writing import write_atomically

        try:
            write_atomically(options.output, text.encode(errors="surrogateescape"))
        except OSError as error:
            raise UsageError(f"--output {options.output}: cannot be written: {error.strerror}") from error
    elif patch is not None and sys.stdout.isatty():
        show("\n".join(printable(line.removesuffix("\r").expandtabs()) for line in patch.split("\n")))
    else:
        show(text, exact=patch is not None)
    if options.output or patch is not None:
        print(summary_line(report), file=sys.stderr)
    if options.statistics:
        print(statistics(report), end="", file=sys.stdout if for_people else sys.stderr)
