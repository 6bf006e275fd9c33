"""`honestlint verify [PATH...]`."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from lintrules.cli.arguments import Parser, declare_config, declare_exclusions, overrides_of
from lintrules.cli.console import explains_wrong_calls, show, wants_colour
from lintrules.engine.errors import UsageError, unknown
from lintrules.proofs.formats import render_json, render_text, summary
from lintrules.proofs.tickets import render_tickets

FORMATS = ("text", "json", "tickets")
EPILOG = """exit status:
  0  no drift and no concerns
  1  a row drifted
  2  wrong call or configuration
  3  concerns: a row is ambiguous or unrunnable, most are manual, a document is unreadable, or there is no row"""


@explains_wrong_calls
def main(argv: list[str]) -> int:
    parser = Parser("honestlint verify", "Runs the commands in Markdown proof tables.", epilog=EPILOG)
    parser.add_argument("paths", nargs="*", metavar="PATH", help="documents and folders (default: .)")
    parser.add_argument("--format", default="text", help=f"{', '.join(FORMATS)} (default: text)")
    parser.add_argument("--show-output", action="store_true", help="also print output that is not from tracked files")
    declare_config(parser)
    declare_exclusions(parser)
    options = parser.parse_paths_and_flags(argv)
    if options.format not in FORMATS:
        raise UsageError(unknown("format", options.format, FORMATS))
    if os.name != "posix":
        raise UsageError("verify needs a POSIX system, such as Linux, macOS or WSL")
    from lintrules.proofs.runner import verify_paths

    with _unwinding_on_termination():
        verification = verify_paths(options.paths or [os.curdir], options.show_output, overrides_of(options))
    if options.format == "tickets":
        show(render_tickets(verification))
        print(summary(verification), file=sys.stderr)
    else:
        show(render_json(verification) if options.format == "json" else render_text(verification, wants_colour()))
    return verification.exit_code


@contextmanager
def _unwinding_on_termination() -> Iterator[None]:
    """A proof's stages are in sessions of their own, so a cancelled job's signal reaches only us."""
    previous = signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
