"""`honestlint explain RULE`."""

from lintrules.cli.arguments import Parser
from lintrules.cli.console import explains_wrong_calls, show
from lintrules.engine.config import rules_named
from lintrules.rules.catalogue import load
from lintrules.rules.documentation import page


@explains_wrong_calls
def main(argv: list[str]) -> int:
    parser = Parser("honestlint explain", "Show what a rule finds, with examples.")
    parser.add_argument("rule", metavar="RULE", help="a rule, or a family for all of its rules")
    show("\n".join(page(load(name)) for name in sorted(rules_named([parser.parse_args(argv).rule]))))
    return 0
