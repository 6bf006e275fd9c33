"""Cheap tests for code that may claim health. The rest of this package is imported only if one holds."""

import posixpath

from lintrules.ir.graph import Flow, Op
from lintrules.knowledge.gates import mentions


def may_speak_of_health(flow: Flow) -> bool:
    """A quick look at the whole text, to spare the search."""
    fragments = dict.fromkeys(context.fragment for context in flow.contexts)
    texts = (f"{one.role} {posixpath.basename(one.text.file.path)} {one.label} {one.text.content}" for one in fragments)
    return any(mentions("health", text) for text in texts)


def may_test_an_age(flow: Flow) -> bool:
    values = flow.values
    return bool(values[Op.COMPARE] or values[Op.PRESENT]) or any(
        one.name in ("-nt", "-ot") for one in values[Op.UNKNOWN]
    )
