"""`honestlint gates [PATH...]`."""

from __future__ import annotations

import os
from contextlib import closing

from lintrules.cli.arguments import Parser, declare_config, declare_exclusions, overrides_of
from lintrules.cli.console import ProgressLine, explains_wrong_calls, show, wants_colour
from lintrules.engine.errors import UsageError, unknown

FORMATS = ("text", "json", "markdown")
EPILOG = """states:
  enforced  if it finds a fault, the run fails
  advisory  the author has said that it may fail
  masked    its failure is lost, and nothing says that this is meant
  skipped   it never runs, or examines nothing
  unknown   honestlint could not follow it

exit status:
  0  the checks are listed, whatever their states
  2  wrong call or configuration
  3  a file went unchecked, or no check was found"""


@explains_wrong_calls
def main(argv: list[str]) -> int:
    description = "Lists the checks that CI reaches, and says which can fail without turning it red. It runs nothing."
    parser = Parser("honestlint gates", description, epilog=EPILOG)
    parser.add_argument("paths", nargs="*", metavar="PATH", help="folders, or files to start from (default: .)")
    parser.add_argument("--format", default="text", help=f"{', '.join(FORMATS)} (default: text)")
    declare_config(parser)
    declare_exclusions(parser)
    options = parser.parse_paths_and_flags(argv)
    if options.format not in FORMATS:
        raise UsageError(unknown("format", options.format, FORMATS))
    from lintrules.engine.gates import inventory_of
    from lintrules.reporters import gates

    with closing(ProgressLine()) as line:
        inventory = inventory_of(options.paths or [os.curdir], line.update, overrides_of(options))
    if options.format == "text":
        show(gates.render_text(inventory, wants_colour()))
    else:
        show(gates.render_json(inventory) if options.format == "json" else gates.render_markdown(inventory), exact=True)
    return inventory.exit_code
