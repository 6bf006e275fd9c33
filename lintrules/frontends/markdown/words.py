"""Splits a proof's command into the words of each stage. Anything that needs a shell is refused."""

from __future__ import annotations

import re

from lintrules.frontends.markdown.refusal import Refusal
from lintrules.syntax.shell import nodes, parse
from lintrules.text import Text
from lintrules.tuples import NamedTuple

COMPARE = "to compare two outputs, write `diff <(ONE) <(OTHER)` (expect true)"
_ONE_PIPELINE = "write one plain pipeline, and give each further command a row of its own"
_SPELL_OUT = "write the value out, in single quotes if it holds a `$`"


class Word(NamedTuple):
    """`glob` is set if the word has an unquoted `*`, `?` or `[`; quoted ones are escaped in it."""

    value: str
    glob: str | None
    text: Text
    pipeline: Text | None = None
    """What stands inside, if the word is `<(...)`."""


def split_pipeline(command: Text) -> list[list[Word]]:
    """Raises Refusal."""
    script = parse(command.content)
    if script.errors:
        raise Refusal(f"the command cannot be parsed: {script.errors[0].reason}", command, "correct the command")
    if not script.statements:
        raise Refusal("the backticks hold no command", command, "write a command between them")
    statement = script.statements[0]
    pipeline = statement.pipelines[0]
    if len(script.statements) > 1 or statement.operators or statement.background:
        raise Refusal("a list of commands (`;`, `&&`, `||` or `&`) needs a shell", command, _ONE_PIPELINE)
    if not pipeline.stages or command.content[: pipeline.stages[0].start].strip() or "|&" in pipeline.operators:
        raise Refusal("`!`, `time`, `coproc` and `|&` need a shell", command, _ONE_PIPELINE)
    return [_stage_words(stage, command) for stage in pipeline.stages]


def _stage_words(stage: nodes.Command, command: Text) -> list[Word]:
    if stage.redirects:
        repair = "name the file as an argument, or pipe it in with `cat FILE \\|`; errors need no redirect"
        raise Refusal("a redirect needs a shell", _text(stage.redirects[0], command), repair)
    if not isinstance(stage, nodes.Simple):
        raise Refusal("a compound command or a declaration needs a shell", _text(stage, command), _ONE_PIPELINE)
    if stage.assignments:
        raise Refusal("an assignment needs a shell", _text(stage.assignments[0], command), "leave it out")
    return [_word(word, command) for word in stage.words]


def _word(word: nodes.Word, command: Text) -> Word:
    text = _text(word, command)
    value = glob = unquoted = ""
    for part in word.parts:
        if isinstance(part, nodes.Substitution):
            if part.opener == "<(" and len(word.parts) == 1:
                if not part.body:
                    raise Refusal("`<( )` holds no command", text, COMPARE)
                return Word(text.content, None, text, command.slice(part.start + 2, part.end - 1))
            raise Refusal("a command substitution needs a shell", _text(part, command), f"{_SPELL_OUT}; {COMPARE}")
        if not isinstance(part, nodes.Literal | nodes.Escape):
            at = _text(part, command)
            raise Refusal(f"`{at.content}` is an expansion, and a proof has no variables", at, _SPELL_OUT)
        active = isinstance(part, nodes.Literal) and not part.quoted
        value += part.value
        glob += part.value if active else re.sub(r"[*?[]", r"[\g<0>]", part.value)
        unquoted += part.value if active else "_"
    if re.search(r"[\0\ud800-\udc7f\udd00-\udfff]", value):
        raise Refusal("an argument holds a character that no program can be given", text, "remove it")
    if unquoted.startswith("~"):
        raise Refusal("`~` is outside the project", text, "use a path from the project root")
    if re.search(r"\{[^{},]*(,|\.\.)[^{}]*\}", unquoted):
        raise Refusal("brace expansion needs a shell", text, "write each word out, or quote the braces")
    return Word(value, glob.replace("[^", "[!") if re.search(r"[*?[]", unquoted) else None, text)


def _text(node: nodes.Node, command: Text) -> Text:
    return command.slice(node.start, node.end)
