"""A quick look at the comments, before anything is loaded to read them."""

from __future__ import annotations

from lintrules.ir.graph import Flow
from lintrules.knowledge.vouching import has_cue


def may_vouch(flow: Flow) -> bool:
    of_hosts = (text.content for context in flow.contexts for text in context.fragment.comments)
    texts = [*(comment.text for comment in flow.comments), *of_hosts]
    return bool(texts) and has_cue(" ".join(texts))
