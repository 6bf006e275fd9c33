"""Seeded projects of scripts and makefiles that call each other, in which any one stub can be made to fail.

Each stub `sN` and each marker `mN` is written in one place. A stub that is well prints a line.
"""

import random
from itertools import count

STATEMENTS = [
    "<mark>",
    *["<work>"] * 12,
    "<work> && <mark>",
    "<work> || <mark>",
    "<work> || true",
    "<work> || <leave>",
    "<work> || { <mark>; <leave>; }",
    "<work> && <mark> || <mark>",
    "<work> && <work>",
    "<work> || failed=1",
    '[ "$failed" = 0 ] || <leave>',
    "<work>; code=$?; <mark>; [ $code -eq 0 ] || <leave>",
    "<work>; [ $? -eq 0 ] || <mark>",
    "if <work>; then <list>; fi",
    "if <work>; then <list>; else <list>; fi",
    "if ! <work>; then <mark>; <leave>; fi",
    "( <list> )",
    "( <list> ) || <mark>",
    "{ <list>; }",
    "{ <list>; } | cat",
    "{ <list>; } || <leave>",
    "for i in a b; do <list>; done",
    "for i in a b; do <work> || continue; <mark>; done",
    "for i in a b; do <work> || break; <mark>; done",
    "for i in a b; do <work> && break; done",
    "<stub> | while read -r line; do <mark>; done",
    "<function>",
    "<function>",
    "v=$(<work>)",
    "v=$( <list> )",
    "export v=$(<stub>)",
    'echo "$(<stub>)"',
    'v=$(<stub> | cat); [ -n "$v" ] || <leave>',
    'v=$(<stub>) || v=none; if [ "$v" = none ]; then <mark>; fi',
    'v=$(<stub> | wc -l); if [ "$v" -eq 0 ]; then <mark>; fi',
    "<stub> | cat > <file>; <mark>; test -s <file>",
    "! <stub>",
    "<work> & wait",
    "<work> & wait $!",
    "<work> || exit $?",
    'case "$(<stub>)" in line) <list>;; *) <mark>; <leave>;; esac',
    "until <stub>; do <mark>; break; done",
    "sh -c '<stub>; <mark>'",
    "sh -ec '<stub>; <mark>'",
    "eval '<stub> | cat'",
    "timeout 60 <stub>",
    "exec <stub>",
    "set -e",
    "set +e",
]
BASH_STATEMENTS = ["set -o pipefail", "<stub> | cat; [ ${PIPESTATUS[0]} -eq 0 ] || <leave>"]
WORK = ["<stub>", "<stub>", "<stub> | cat", "<stub> | sort | cat", "<call>", "<call>", "<call> | cat", "<called>"]
TRAPS = [
    "trap '<mark>' EXIT",
    "trap '<mark>; exit' EXIT",
    "trap 'exit 1' INT",
    "trap 'exit 0' EXIT",
    "trap 'code=$?; <mark>; exit $code' EXIT",
]
BASH_TRAPS = ["trap 'exit 1' ERR", "trap '<mark>' ERR", "die() { <mark>; exit 2; }; set -E; trap die ERR"]
HEADS = ["", "set -e", "set -e", "set -e"]
BASH_HEADS = ["set -eo pipefail", "set -eo pipefail", "set -o pipefail"]
MAX_DEPTH = 4


class Generated:
    """`files` by name. `command` starts the whole."""

    def __init__(self, seed):
        self._chance = random.Random(seed)
        self._numbers = count()
        self.files = {}
        self.stubs = []
        self._rules = []
        self._make_is_bash = self._chance.random() < 0.4
        self.command = self._call(0)
        settings = ["SHELL = bash", ".SHELLFLAGS = -eo pipefail -c"] if self._make_is_bash else []
        settings += [".ONESHELL:"] * (self._chance.random() < 0.15)
        self.files["Makefile"] = "\n".join([*settings, "MAKEFLAGS += -s", *self._rules, ""])

    def _call(self, depth):
        if self._chance.random() < 0.4:
            return f"make {self._target(depth)}"
        name, is_bash = f"script{next(self._numbers)}.sh", self._chance.random() < 0.6
        shell = _Shell(self, is_bash)
        lines = [self._chance.choice(HEADS + BASH_HEADS * is_bash), "failed=0"]
        if self._chance.random() < 0.2:
            lines.append(shell.expand(self._chance.choice(TRAPS + BASH_TRAPS * is_bash), depth))
        body = [shell.expand("<statement>", depth) for _ in range(self._chance.randint(1, 3))]
        program = "bash" if is_bash else "dash"
        self.files[name] = "\n".join([f"#!/usr/bin/env {program}", *lines, *shell.functions, *body, ""])
        return self._chance.choice([f"./{name}", f"./{name}", f"{program} {name}"])

    def _target(self, depth):
        name = f"t{next(self._numbers)}"
        needs = [self._target(depth + 1)] if depth < MAX_DEPTH and self._chance.random() < 0.3 else []
        lines = []
        for _ in range(self._chance.randint(1, 3)):
            shell = _Shell(self, self._make_is_bash)
            text = shell.expand("<statement>", depth)
            text = "; ".join([*["failed=0"] * ("failed" in text + "".join(shell.functions)), *shell.functions, text])
            lines.append("\t" + self._chance.choice(["", "", "", "@", "-"]) + text.replace("$", "$$"))
        self._rules += [f"{name}: {' '.join(needs)}", *lines]
        return name


class _Shell:
    """The text for one shell."""

    def __init__(self, project, is_bash):
        self._project = project
        self._chance = project._chance
        self._statements = STATEMENTS + BASH_STATEMENTS * is_bash
        self._is_in_function = False
        self.functions = []

    def expand(self, text, depth):
        text = text.replace("<file>", f"out{next(self._project._numbers)}")
        first, *pieces = text.split("<")
        for piece in pieces:
            name, _, rest = piece.partition(">")
            first += self._piece(name, depth) + rest
        return first

    def _piece(self, name, depth):
        choose, number = self._chance.choice, next(self._project._numbers)
        is_deep = depth >= MAX_DEPTH
        match name:
            case "mark":
                return f"echo m{number} >&2"
            case "leave":
                return choose(["exit 1", "exit 1", "exit 0", "exit", "false", *["return 1"] * self._is_in_function])
            case "list":
                return "; ".join(self.expand("<statement>", depth + 1) for _ in range(choose([1, 2])))
            case "statement":
                return self.expand(choose(self._statements[:4] if is_deep else self._statements), depth)
            case "work" if not is_deep:
                return self.expand(choose(WORK), depth)
            case "call":
                return self._project._call(depth + 2)
            case "function" | "called":
                outer, self._is_in_function = self._is_in_function, True
                body = self.expand("<list>", depth)
                self._is_in_function = outer
                self.functions.append(f"f{number}() {{ {body}; }}")
                return f"f{number}"
        self._project.stubs.append(f"s{number}")
        return f"s{number}"
