"""Runs a flagged jq filter on made-up pages, to show the wrong answer."""

from __future__ import annotations

import json
import re
from typing import Any

from lintrules.analysis.lists import ANY_DEPTH, ANY_KEY, path_of
from lintrules.analysis.uses import downstream
from lintrules.ir.graph import Op, Value
from lintrules.ir.values import plain, upstream
from lintrules.sources.pages.page import Page

_TOTAL = 2450
_USUAL_SIZE = 30
_LARGEST_PAGE = 1000
_PAGE_SIZES = (100, 100, 50)
_LONGEST_SHOWN = 60


def one_page(page: Page, result: Value) -> str | None:
    size = page.cap or _USUAL_SIZE
    if size > _LARGEST_PAGE or not _reads_reply(page, result):
        return None
    item, total = _item(result), page.source.total
    if total:
        outputs = _run(result, [_reply(page, [item] * size, claimed) for claimed in (size, _TOTAL)])
        if outputs and outputs[0] == outputs[1] and (shown := _shown(outputs[0])):
            return f"this prints {shown} whether {total} is {size} or {_TOTAL}"
        return None
    outputs = _run(result, [_reply(page, [item] * count, count) for count in (size, _TOTAL)])
    wrong, right = map(_shown, outputs or ([], []))
    if wrong and right and wrong != right:
        return f"with {_TOTAL} such {page.source.noun} this prints {wrong}, not {right}"
    return None


def many_pages(page: Page, result: Value, *, wrapped: bool) -> str | None:
    if not _reads_reply(page, result):
        return None
    replies = [_reply(page, [_item(result)] * size, sum(_PAGE_SIZES)) for size in _PAGE_SIZES]
    outputs = _run(result, [replies] if wrapped else replies)
    shown = _shown([one for output in outputs for one in output]) if outputs else None
    return shown and f"with {sum(_PAGE_SIZES)} such {page.source.noun} in {len(_PAGE_SIZES)} pages this prints {shown}"


def _reads_reply(page: Page, result: Value) -> bool:
    """The filter that made `result` is given the reply as it came."""
    if (
        result.language != "jq"
        or len(page.source.lists) != 1
        or {ANY_KEY, ANY_DEPTH} & set(path_of(page.source.lists[0]))
    ):
        return False
    read = (one for one in upstream(result, lambda one: one.source is result.source) if one.op is Op.MAP and one.inputs)
    given = [plain(one.inputs[0]) for one in read if one.name in ("json", "slurp") and one.source is not result.source]
    return page.step is None or any(one in page.replies for one in given)


def _run(result: Value, inputs: list[Any]) -> list[list[object]] | None:
    from lintrules.frontends.jq import witness
    from lintrules.frontends.jq.source import JqSource

    if not isinstance(result.source, JqSource):
        return None
    program = result.source.text.content
    return witness.run(program, inputs, dict.fromkeys(set(re.findall(r"\$(\w+)", program)) - {"ENV", "__loc__"}, "x"))


def _shown(outputs: list[object]) -> str | None:
    text = ", ".join(json.dumps(output) for output in outputs)
    return text if 0 < len(text) <= _LONGEST_SHOWN else None


def _reply(page: Page, items: list[Any], total: int) -> Any:
    holder: dict[str, Any] = {}
    _put(holder, ("reply", *path_of(page.source.lists[0])), items)
    if page.source.total and isinstance(holder["reply"], dict):
        _put(holder["reply"], path_of(page.source.total), total)
    return holder["reply"]


def _item(result: Value) -> dict[str, Any]:
    """An element with the fields that the filter reads, set so that its tests hold."""
    item: dict[str, Any] = {}
    for field in upstream(result, lambda one: one.source is result.source):
        keys, owner = [], field
        while owner.op in (Op.FIELD, Op.FILTER):
            keys += [owner.name] if owner.op is Op.FIELD else []
            owner = owner.inputs[0]
        if field.op is Op.FIELD and owner.op is Op.ITEM and not any(_is_field(user) for user in field.users):
            _put(item, tuple(reversed(keys)), _wanted(field))
    return item


def _is_field(user: object) -> bool:
    return isinstance(user, Value) and user.op is Op.FIELD


def _wanted(field: Value) -> Any:
    test = next((one for one in downstream(field, lambda used, made: used is field) if one.op is Op.COMPARE), None)
    if test is None:
        return 1
    other = test.inputs[test.inputs[0] is field]
    return other.constant if other.op is Op.CONSTANT and test.name != "!=" else "x"


def _put(record: dict[str, Any], path: tuple[str, ...], leaf: Any) -> None:
    for key in path[:-1]:
        if not isinstance(record.get(key), dict):
            record[key] = {}
        record = record[key]
    record[path[-1]] = leaf
