"""Only analysis/levels.py sets a level. The analysis and the engine may ask it, and copy its answer to a finding."""

import ast

import pytest
from support.layers import breaches, each_rule, file_of, imported, last_name, modules

TABLE = "analysis/levels.py"
LEVEL_NAMES = {"strict", "is_strict", "level"}
HOLDERS = {"Fault", "Finding", "Claim", "Ruling"}
NOT_LEVELS = {"zip", "Settings", "settings", "Overrides", "overrides", "extract"}
"""Their `strict` is a mode of the run, or Python's own."""


def given_levels(tree):
    """Each expression that is passed or assigned as a level."""
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=callee) if (
                not {last_name(callee), last_name(getattr(callee, "value", None))} & NOT_LEVELS
            ):
                yield from (each.value for each in node.keywords if each.arg in LEVEL_NAMES)
                if last_name(callee) in HOLDERS:
                    yield from (each for each in node.args if isinstance(getattr(each, "value", None), bool))
            case ast.Assign(targets=[ast.Attribute(attr=name)], value=value) if name in LEVEL_NAMES:
                yield value


def is_copy(node):
    match node:
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return is_copy(operand)
        case ast.Compare(left=left, comparators=[ast.Attribute(value=owner)]):
            return is_copy(left) and last_name(owner) == "Level"
    return last_name(node) in LEVEL_NAMES


def levels_set(tree):
    yield from (value for value in given_levels(tree) if not is_copy(value))
    read = {each for node in ast.walk(tree) if isinstance(node, ast.Compare) for each in ast.walk(node)}
    read |= {each for node in ast.walk(tree) if isinstance(node, ast.MatchValue) for each in ast.walk(node)}
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(value=owner) if last_name(owner) == "Level" and node not in read:
                yield node
            case ast.Call(func=callee) if last_name(callee) in ("Level", "Ruling"):
                yield node


def levels_touched(tree):
    """What stands before the table has no level to read, and may not go round it by making a finding."""
    yield from given_levels(tree)
    for node in ast.walk(tree):
        if any(name.startswith("lintrules.analysis.levels") for name in imported(node)):
            yield node
        if isinstance(node, ast.Call) and last_name(node.func) in {*HOLDERS, "Evidence"}:
            yield node


@each_rule()
def test_a_rule_knows_no_level(rule):
    assert not (found := breaches(levels_touched, file_of(rule))), found


def test_sources_and_repairs_know_no_level():
    assert not (found := breaches(levels_touched, *modules("sources", "repairs"))), found


def test_the_rest_only_copies_a_level():
    paths = modules("analysis", "engine", "frontends", "hosts", "ir", "link", "rules")
    assert "engine/assembly.py" in paths
    assert not (found := breaches(levels_set, *(path for path in paths if path != TABLE))), found


@pytest.mark.parametrize(
    "code",
    [
        "fault._replace(strict=True)",
        "Finding(strict=fault.strict or is_test)",
        "Finding(strict=is_vendored(file))",
        "Finding(rule, location, message, help, True, name)",
        "claim.strict = guessed",
        "def f():\n    return levels.Level.STRICT",
        "min(level, Level.STRICT)",
        "Ruling(level, 'a guess')",
    ],
)
def test_a_level_that_is_set_is_seen(code):
    assert list(levels_set(ast.parse(code)))


@pytest.mark.parametrize(
    "code",
    [
        "Finding(strict=fault.strict)",
        "Finding(strict=ruling(evidence).level is Level.STRICT)",
        "zip(a, b, strict=True)",
        "job.settings._replace(strict=True)",
    ],
)
def test_a_level_that_is_copied_is_allowed(code):
    assert not list(levels_set(ast.parse(code)))


@pytest.mark.parametrize(
    "code", ["from lintrules.analysis import levels", "Fault(mark, message, help)", "Page(strict=other.strict)"]
)
def test_a_rule_that_touches_a_level_is_seen(code):
    assert list(levels_touched(ast.parse(code)))
