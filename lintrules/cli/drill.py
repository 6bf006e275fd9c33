"""`honestlint drill [--break PROGRAM].. -- COMMAND..`."""

from __future__ import annotations

import argparse
import os
import shutil
import sys

from lintrules.cli.arguments import Parser, declare_config, overrides_of
from lintrules.cli.console import explains_wrong_calls, require_working_directory, show, tell, wants_colour
from lintrules.engine.errors import UsageError, unknown

FORMATS = ("text", "json")
USAGE = "honestlint drill [--break PROGRAM].. [--format text|json] -- COMMAND.."
DESCRIPTION = """Really runs COMMAND, several times: unbroken first, and then once for each check behind it,
with that check made to fail. Whatever else COMMAND does, such as a deployment, happens each time."""
EPILOG = """results:
  caught       the check was broken, and the command failed
  asleep       the check was broken, and the command still exited 0
  not-reached  the check could not be broken, so nothing is known

exit status:
  0  every check was caught
  1  a check is asleep
  2  wrong call or configuration
  3  a check was not reached, the command fails unbroken, or it has no check"""


@explains_wrong_calls
def main(argv: list[str]) -> int:
    options = _parse(argv)
    if os.name != "posix":
        raise UsageError("drill needs a POSIX system, such as Linux, macOS or WSL")
    require_working_directory()
    _find(options.command[0])
    from lintrules.drill import formats
    from lintrules.drill.processes import Interrupted
    from lintrules.drill.runner import drill

    programs = list(dict.fromkeys(options.programs))
    try:
        done = drill(options.command, programs, lambda step: tell(formats.shortened(step)), overrides_of(options))
    except Interrupted as interruption:
        tell("interrupted; the command was ended, and the stand-ins are removed")
        return 128 + int(interruption.args[0])
    if done.tail.strip():
        tell("the unbroken run failed, and its output ends:")
        sys.stderr.write(formats.render_tail(done.tail))
    for note in done.notes:
        tell(f"note: {note}")
    if options.format == "json" and done.problem:
        tell(done.problem)
    show(formats.render_json(done) if options.format == "json" else formats.render_text(done, wants_colour()))
    return done.exit_code


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = Parser("honestlint drill", DESCRIPTION, USAGE, EPILOG)
    broken = "break the calls of this program instead of the checks; may be repeated"
    parser.add_argument("--break", dest="programs", metavar="PROGRAM", action="append", default=[], help=broken)
    parser.add_argument("--format", default="text", help=f"{', '.join(FORMATS)} (default: text)")
    declare_config(parser)
    cut = argv.index("--") if "--" in argv else len(argv)
    options, rest = parser.parse_known_args(argv[:cut])
    options.command = argv[cut + 1 :]
    parser.refuse_flags(rest[:1])
    if rest or not options.command:
        raise UsageError("the command goes after `--`, as in `honestlint drill -- make test`")
    if options.format not in FORMATS:
        raise UsageError(unknown("format", options.format, FORMATS))
    for program in options.programs:
        if not program or "/" in program:
            raise UsageError(f"--break takes the name of a program on PATH, without a folder, and not `{program}`")
    return options


def _find(program: str) -> None:
    if shutil.which(program):
        return
    if "/" in program and os.path.exists(program):
        raise UsageError(f"`{program}` is not an executable file")
    if " " in program or "=" in program:
        raise UsageError(f"command `{program}` is not found; for a line of shell, use `-- sh -c 'LINE'`")
    hint = f"; did you mean `./{program}`?" if os.path.isfile(program) else ""
    raise UsageError(f"command `{program}` is not found{hint}")
