"""Random changes to a project: each file whose findings differ is reported, and none that the change cannot reach."""

import os
import random

import pytest

from lintrules.engine.config import Overrides
from lintrules.engine.run import Request, Run

PIPE = "npm ci | tail -n 5\n"
SCRIPT = "#!/bin/bash\nset -e\n"
RUST = "#[test]\nfn a() {}\n"
COUNT = SCRIPT + 'n=$({} | wc -l)\necho "$n tests"\n'

# Each group is a set of files that depend on each other and on nothing else, with each file's possible contents.
GROUPS = [
    {
        "user.sh": [SCRIPT + ". ./options.sh\n" + PIPE],
        "options.sh": ["set -eo pipefail\n", "set -e\n", None],
    },
    {
        "lib/helpers.sh": ["set -e\n" + PIPE],
        "caller.sh": [SCRIPT + "set -o pipefail\n. lib/helpers.sh\n", SCRIPT + ". lib/helpers.sh\n", SCRIPT, None],
    },
    {
        "app/Makefile": ["include mk/*.mk\n", "all:\n", None],
        "app/mk/test.mk": ["test:\n\t" + PIPE],
        "app/mk/shell.mk": ["SHELL := bash -o pipefail\n", "A = 1\n", None],
    },
    {
        "shared/rules.mk": ["test:\n\t" + PIPE],
        "build/Makefile": ["SHELL := bash -o pipefail\ninclude ../shared/rules.mk\n", "all:\n", None],
    },
    {
        "count.sh": [COUNT.format(r"grep -r '#\[test\]' --include='*.rs' .")],
        "src/a.rs": [RUST, RUST + "#[tokio::test]\nasync fn b() {}\n"],
        "src/new/b.rs": [RUST, "#[tokio::test]\nasync fn b() {}\n", None],
    },
    {
        "gate.sh": [SCRIPT + "if grep -r TODO packages/core; then exit 1; fi\necho 'check passed'\n"],
        "packages/core/a.c": ["int a;\n", None],
    },
    {
        "specs.sh": [COUNT.format("find web -name '*.test.ts'")],
        "web/a.test.ts": ["a\n"],
        "web/b.test.tsx": ["b\n", None],
    },
    {
        "ops/job.sh": [SCRIPT + PIPE],
        "ops/honestlint.toml": ['ignore = ["piped-status"]\n', 'exclude = ["job.sh"]\n', "", None],
    },
    {"README.md": ["# a\n", "# b\n. See the docs\n", None], "docs/new.md": ["# c\n", None]},
    {"src/notes.txt": ["a\n", None], "web/logo.svg": ["a\n", None]},
    {"pyproject.toml": ['[project]\nname = "a"\n', '[project]\nname = "b"\n', None]},
    {"tool.sh": [SCRIPT + ". ./elsewhere.sh\n", SCRIPT + PIPE, None], "other/Makefile": ["include a.mk\n", None]},
]


def scramble(workspace, chance, groups):
    for group in groups:
        for name, contents in group.items():
            if (content := chance.choice(contents)) is not None:
                workspace.write({name: content})
            elif os.path.exists(name):
                os.unlink(name)
                if (folder := os.path.dirname(name)) and not os.listdir(folder):
                    os.removedirs(folder)


def findings(**request):
    files = Run(Request(["."], overrides=Overrides(strict=True), **request)).files
    return {os.path.relpath(file.job.path): file.result.findings for file in files}


@pytest.mark.parametrize("seed", range(12))
def test_what_differs_is_reported_and_what_is_out_of_reach_is_not(workspace, seed):
    chance = random.Random(seed)
    workspace.git("init", "--initial-branch", "main")
    scramble(workspace, chance, GROUPS)
    workspace.git("add", "--all")
    workspace.git("commit", "--message", "base")
    before = findings()
    touched = chance.sample(GROUPS, len(GROUPS) // 2)
    scramble(workspace, chance, touched)
    after, reported = findings(use_cache=False), findings(changed_since="main")
    assert {path for path in after if after[path] != before.get(path)} <= reported.keys()
    assert reported.keys() <= {name for group in touched for name in group}
    assert findings() == after
