"""`honestlint lsp`: a language server on standard input and output."""

from lintrules.cli.arguments import Parser, declare_exclusions, declare_rules, overrides_of
from lintrules.cli.console import explains_wrong_calls
from lintrules.engine.config import Configs


@explains_wrong_calls
def main(argv: list[str]) -> int:
    parser = Parser("honestlint lsp", "Serves an editor by the Language Server Protocol.")
    parser.add_argument("--stdio", action="store_true", help="changes nothing; some editors always pass it")
    declare_rules(parser)
    declare_exclusions(parser)
    overrides = overrides_of(parser.parse_flags(argv))
    Configs(overrides)  # Refuses a wrong name now. A wrong file shows as a diagnostic, and can be mended.
    from lintrules.lsp.server import serve  # pygls is slow to import.

    return serve(overrides)
