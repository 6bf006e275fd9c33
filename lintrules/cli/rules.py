"""`honestlint rules`."""

from itertools import groupby

from lintrules.cli.arguments import Parser
from lintrules.cli.console import explains_wrong_calls, show
from lintrules.rules.catalogue import all_rules
from lintrules.rules.documentation import summary


@explains_wrong_calls
def main(argv: list[str]) -> int:
    Parser("honestlint rules", "List the rules, by family.").parse_flags(argv)
    rules = all_rules()
    width = max(len(rule.name) for rule in rules)
    for family, members in groupby(rules, key=lambda rule: rule.family):
        show(f"{family}\n" + "".join(f"  {rule.name:{width}}  {summary(rule)}\n" for rule in members) + "\n")
    show("`honestlint explain RULE` says more, with examples.\n")
    return 0
