"""The table must describe the real programs: a flag that took a value where we see none would shift every argument."""

import re
import shlex

import pytest
from support.programs import needs
from support.proofs import commit_all, proof, verify

from lintrules.knowledge.allowlist import programs
from lintrules.knowledge.tables import table

VALUES = {"file": "package.json", "name": "src", "probe": "src", "header": "A: b", "method": "GET", "format": "refname"}
MISREAD = re.compile(
    r"(?i)unknown (option|switch|predicate)|(unrecognized|invalid) (option|argument:)|is unknown|requires|takes no"
    r"|doesn't allow|missing argument|must precede|No such file|ambiguous argument|usage:"
)
OPERANDS = {
    "git cat-file": "HEAD",
    "git ls-tree": "HEAD",
    "git log": "package.json",
    "git show-ref": "refs/heads/main",
    "git merge-base": "HEAD HEAD",
    "git rev-list": "HEAD",
    "git shortlog": "HEAD",
    "jq": ". package.json",
    "yq": ". package.json",
    "tomlq": ". package.json",
    "cmp": "package.json routes.txt",
    "diff": "package.json routes.txt",
    "grep": "package.json package.json",
    "git grep": "package.json",
    "cut": "-f1 package.json",
}
# Operators, which are wrong without their operands.
JOINERS = {"(", ")", "!", "-not", "-a", "-and", "-o", "-or"}


@needs("curl", "jq")
@pytest.mark.parametrize("name", programs())
def test_the_real_program_reads_each_flag_as_the_table_says(root, server, name):
    commit_all(root)
    program = programs()[name]
    operands = server.url if name == "curl" else OPERANDS.get(name, "package.json" if program.needs_input else "")
    misread = {}
    for flag, kinds in program.flags.items():
        if program.grammar == "expression" and flag in JOINERS:
            continue
        values = [] if flag in program.optional else [VALUES.get(kind, "1") for kind in kinds]
        row = verify(root, proof(f"{name} {shlex.join([flag, *values])} {operands}"))
        if row.result == "unrunnable" or MISREAD.search(row.full_reason):
            misread[flag] = row.full_reason
    assert misread == {}


def test_no_flag_is_both_allowed_and_refused():
    assert [name for name, program in programs().items() if program.flags.keys() & program.refused.keys()] == []


def test_every_row_has_a_source():
    allowlist = table("allowlist")
    rows = allowlist["programs"] | allowlist["shared"]
    assert [name for name, row in rows.items() if not row.get("source")] == []
