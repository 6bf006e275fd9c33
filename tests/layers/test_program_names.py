"""Program names are compared and listed only in tables and command models. In messages and pages they are prose."""

import ast
import re
from functools import cache

import pytest
from support.layers import PACKAGE, breaches, each_rule, file_of, last_name, modules

from lintrules.knowledge.tables import table

COMMAND_WORDS = {"program", "argv", "title", "wrappers", "program_name"}
OTHER_NAMES = {"host", "language", "dialect", "method", "like"}
"""Attributes that hold no program, though their values may be spelled like one. `like` is a column of the table."""
PLAIN_WORDS = """alias basename column command date dirname env expand false groups id kind make more node python
realpath rmdir set sleep source stack stat strings task time timeout touch tree true truncate unlink unset yes"""
MATCHERS = {"startswith", "endswith", "removeprefix", "removesuffix", "index", "count"}
COLLECTIONS = ast.Tuple | ast.List | ast.Set


@cache
def programs():
    """Each name in the tables, with its subcommand and without."""
    rows = (*table("commands")["command"], *table("writes")["command"], *table("checkers")["checker"])
    names = {" ".join(name.split()) for row in rows for name in row["names"].split(",")}
    return names | {name.split()[0] for name in names}


@cache
def unmistakable():
    """Less those that are also a tag or a plain word, as `head`, `sort` and `build` are.

    Those count only where they are compared with a command's own words.
    """
    graph = (PACKAGE / "ir" / "graph.py").read_text(encoding="utf-8")
    tags = re.findall(r"\w+", graph[graph.index("class Op") : graph.index("class Source")])
    kinds = (row["kind"] for row in table("commands")["command"] if "kind" in row)
    methods = (name for kind in (str, list, dict, set) for name in dir(kind))
    return {name for name in programs() if len(name) > 1} - {*tags, *kinds, *methods, *PLAIN_WORDS.split()}


def strings(node, constants):
    """The strings that an operand stands for: itself, its elements or keys, or those of the constant that it names."""
    match node:
        case ast.Constant(value=str(text)):
            yield text
        case ast.Name(id=name) if name in constants:
            yield from strings(constants[name], {})
        case ast.Dict(keys=parts) | ast.Tuple(elts=parts) | ast.List(elts=parts) | ast.Set(elts=parts):
            yield from (text for part in parts for text in strings(part, constants))
        case ast.Starred(value=part) | ast.Call(func=ast.Name(id="frozenset" | "set" | "tuple"), args=[part]):
            yield from strings(part, constants)
        case ast.Call(func=ast.Attribute(value=ast.Constant(value=str(text)), attr="split")):
            yield from re.split(r"[\s,]+", text)


def operands(node):
    """What a node compares with one another, or lists."""
    match node:
        case ast.Compare(left=left, comparators=others):
            return [left, *others]
        case ast.Match(subject=subject, cases=cases):
            patterns = (each for case in cases for each in ast.walk(case.pattern))
            return [subject, *(each.value for each in patterns if isinstance(each, ast.MatchValue))]
        case ast.Call(func=ast.Attribute(value=owner, attr=method), args=arguments) if method in MATCHERS:
            return [owner, *arguments]
        case ast.Assign(value=ast.Constant() as value) | ast.Call(args=[*_, ast.Constant() as value]):
            return [value]
    return [node] if isinstance(node, ast.Dict | ast.Call | COLLECTIONS) else []


def is_command_word(node):
    return last_name(node) in COMMAND_WORDS


def is_other_name(node):
    return isinstance(node, ast.Attribute) and (node.attr in OTHER_NAMES or ast.unparse(node).endswith("shell.program"))


def names_of_programs(tree):
    assigned = (each for each in tree.body if isinstance(each, ast.Assign | ast.AnnAssign))
    constants = {
        last_name(each.targets[0] if isinstance(each, ast.Assign) else each.target): each.value for each in assigned
    }
    spared = set(ast.walk(constants.get("PYTHON_SIGNS") or ast.Pass()))  # They only choose the files to parse.
    for node in ast.walk(tree):
        parts = [] if node in spared else operands(node)
        if not isinstance(node, COLLECTIONS) and any(map(is_other_name, parts)):
            spared.update(parts)
            continue
        if any(map(is_command_word, parts)):
            texts = {text.strip() for part in parts for text in strings(part, constants)} - {""}
            if texts & programs() or (texts and any(last_name(part) == "program" for part in parts)):
                yield node
        elif {text.strip() for part in parts for text in strings(part, {})} & unmistakable():
            yield node
        if isinstance(node, ast.Call) and last_name(getattr(node.func, "value", None)) == "re" and node.args:
            patterns = (re.sub(r"\\\w", " ", text) for text in strings(node.args[0], constants))
            if {word for text in patterns for word in re.findall(r"\w[\w-]+", text)} & unmistakable():
                yield node


@each_rule()
def test_a_rule_names_no_program(rule):
    assert not (found := breaches(names_of_programs, file_of(rule))), found


@pytest.mark.parametrize("part", ["analysis", "sources", "repairs", "rules"])
def test_a_layer_names_no_program(part):
    assert not (found := breaches(names_of_programs, *modules(part))), found


@pytest.mark.parametrize(
    "code",
    [
        "command.program == 'head'",
        "command.program != 'no-table-has-this'",
        "_CUTS = ('head', 'tail')\ndef f(command):\n    return command.program in _CUTS",
        "command.argv[:2] == ['git', 'diff']",
        "command.title.startswith('npm ')",
        "'sudo' in command.wrappers",
        "match command.program:\n    case 'sort' | 'cat': pass",
        "name == 'curl'",
        "FETCHERS = frozenset({'curl', 'wget'})",
        "FLAGS = {'kubectl': '--limit'}",
        "TOOLS = 'pytest mypy'.split()",
        "TOOL = 'docker'",
        "is_run(command, 'gh api')",
        "re.compile(r'\\b(?:curl|wget)\\b')",
    ],
)
def test_a_program_name_is_seen(code):
    assert list(names_of_programs(ast.parse(code)))


@pytest.mark.parametrize(
    "code",
    [
        '"""curl"""',
        "Repair('give curl --fail')",
        "f'if {command.title} fails, tee hides it'",
        "value.name in ('head', 'tail', 'grep')",
        "command.facts.kind == 'build'",
        "command.language == 'python'",
        "fragment.host in ('docker', 'npm')",
        "command.facts.like == 'gh'",
        "command.shell.program == 'sh'",
        "command.program == other.program",
        "'--fail' in command.argv",
        "PYTHON_SIGNS = ('curl', 'wget')",
    ],
)
def test_prose_and_the_graph_s_tags_are_allowed(code):
    assert not list(names_of_programs(ast.parse(code)))
