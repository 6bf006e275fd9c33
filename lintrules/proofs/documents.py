"""Turns YAML and TOML into the JSON text that libjq reads."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from functools import cache

import tomli
import yaml

MAX_JSON_CHARACTERS = 20_000_000

ReadNumber = Callable[[str], int | float | str]

_PLAIN = "plain"
_TYPED = [_PLAIN, *(f"tag:yaml.org,2002:{name}" for name in ("null", "bool", "int", "float"))]
# YAML 1.2.2, section 10.3.2. So `on`, `yes`, `22:22` and dates are text.
_CONSTANTS = r"null|Null|NULL|true|True|TRUE|false|False|FALSE"
_INTEGER = r"[-+]?[0-9]+|0o[0-7]+|0x[0-9a-fA-F]+"
_FLOAT = r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)"


class _Composer(yaml.CBaseLoader):
    """Gives nodes only, so no tag can construct an object."""


_Composer.add_implicit_resolver(_PLAIN, re.compile(""), None)


def number(text: str) -> int | float:
    if re.fullmatch(_INTEGER, text):
        return int(text, 0 if text[1:2] in ("o", "x") else 10)
    return float(text.replace(".", "") if text[-1].isalpha() else text)


def toml_documents(text: str, read_number: ReadNumber) -> list[str]:
    """Raises ValueError."""
    return [json.dumps(tomli.loads(text, parse_float=read_number), default=lambda moment: moment.isoformat())]


def yaml_documents(text: str, read_number: ReadNumber) -> list[str]:
    """Raises ValueError. An alias is the very node that it names, so each node is converted once."""

    @cache
    def convert(node: yaml.Node) -> str:
        if isinstance(node, yaml.ScalarNode):
            return _scalar(node, read_number)
        if isinstance(node, yaml.SequenceNode):
            return f"[{joined([('', item) for item in node.value])}]"
        return f"{{{joined([(json.dumps(key) + ':', value) for key, value in _entries(node).items()])}}}"

    def joined(members: list[tuple[str, yaml.Node]]) -> str:
        if sum(len(key) + len(convert(value)) for key, value in members) > MAX_JSON_CHARACTERS:
            raise ValueError(f"with its aliases expanded it has more than {MAX_JSON_CHARACTERS:,} characters")
        return ",".join(key + convert(value) for key, value in members)

    try:
        return [convert(root) for root in yaml.compose_all(text, _Composer)]
    except yaml.MarkedYAMLError as error:
        raise ValueError(
            f"{error.problem} at line {error.problem_mark.line + 1 if error.problem_mark else 1}"
        ) from None
    except yaml.YAMLError:
        raise ValueError("it holds a character that YAML does not allow") from None


def _scalar(node: yaml.ScalarNode, read_number: ReadNumber) -> str:
    text: str = node.value
    if node.tag in _TYPED:
        if text in ("", "~") or re.fullmatch(_CONSTANTS, text):
            return text.strip("~").lower() or "null"
        if re.fullmatch(f"{_INTEGER}|{_FLOAT}", text):
            return json.dumps(read_number(text))
    return json.dumps(text)


@cache
def _entries(node: yaml.Node) -> dict[str, yaml.Node]:
    """A mapping's own keys win over merged ones, and an earlier merged mapping over a later one."""
    if not isinstance(node, yaml.MappingNode):
        raise ValueError(f"what is merged from line {node.start_mark.line + 1} is no mapping")
    merged: dict[str, yaml.Node] = {}
    own: dict[str, yaml.Node] = {}
    for key, value in node.value:
        line = key.start_mark.line + 1
        if not isinstance(key, yaml.ScalarNode):
            raise ValueError(f"the key at line {line} is a list, a mapping or a template")
        if key.value == "<<" and key.tag == _PLAIN:
            for source in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                merged = _entries(source) | merged
        elif key.value in own:
            raise ValueError(f"the key at line {line} repeats an earlier one")
        else:
            own[key.value] = value
    return merged | own
