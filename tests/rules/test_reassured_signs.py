"""The rule's two quick tests restate `vouching.toml` by hand. Every claim that the table knows must get past both."""

import random
import re
from re import _parser

import pytest

from lintrules.knowledge.vouching import claim_patterns, has_cue
from lintrules.rules.writes.reassured_write import PYTHON_SIGNS
from lintrules.sources.writes.claims import claims_in

SAMPLES = 4000


def sample(nodes, chance):
    """A text that the parsed pattern may match. Anchors and look-arounds are left for the caller to test."""
    return "".join(sample_node(str(kind), given, chance) for kind, given in nodes)


def sample_node(kind, given, chance):
    match kind:
        case "LITERAL":
            return chr(given)
        case "CATEGORY" | "RANGE":
            return "e"
        case "IN":
            return sample([chance.choice(given)], chance)
        case "BRANCH":
            return sample(chance.choice(given[1]), chance)
        case "MAX_REPEAT":
            least, most, body = given
            return "".join(sample(body, chance) for _ in range(chance.randint(least, min(most, least + 1))))
        case "AT" | "ASSERT" | "ASSERT_NOT":
            return ""
    raise NotImplementedError(kind)


def comments_claiming(kind):
    pattern = _parser.parse(dict(claim_patterns())[kind].pattern)
    chance = random.Random(kind)
    phrases = {sample(pattern, chance).strip() for _ in range(SAMPLES)}
    texts = (text for phrase in phrases for text in (phrase, phrase.capitalize() + ".", f"this {phrase}, as ever"))
    comments = sorted(text for text in texts if claims_in(text))
    assert len(comments) > 100
    return comments


@pytest.mark.parametrize("kind", dict(claim_patterns()))
def test_every_claim_has_a_cue_and_a_python_sign(kind):
    comments = comments_claiming(kind)
    signs = [re.compile(sign) for sign in PYTHON_SIGNS]
    assert [text for text in comments if not has_cue(text)] == []
    assert [text for text in comments if not any(sign.search(f"# {text}\nsave()\n") for sign in signs)] == []
