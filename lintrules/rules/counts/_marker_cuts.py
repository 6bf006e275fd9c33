"""split-on-marker: judges each cut, by the file if it is in sight and else by the marker."""

import re
from collections.abc import Iterator
from functools import partial

from lintrules.analysis.uses import as_data, downstream, uses
from lintrules.flow.scans.harm import thresholds
from lintrules.ir.commands import Command
from lintrules.ir.graph import Branch, Flow, Op, Step, Value
from lintrules.knowledge.languages import FileLanguage, language_of, scan_words
from lintrules.rules.counts._evidence import SHOWN, place, quantity, quoted
from lintrules.rules.rule import Fault, Mark
from lintrules.sources.markers.comment_cuts import comment_cuts_in
from lintrules.sources.markers.cuts import Cut, cuts_in
from lintrules.sources.markers.decoys import FENCE, Decoy, Marker, find_decoy
from lintrules.sources.patterns.dialects import WILD
from lintrules.sources.scans.origins import Origin
from lintrules.sources.scans.scan import within_limit

_FENCE_HELP = "end the header at the second line that is exactly `---`, and read no further"


def faults(flow: Flow) -> Iterator[Fault]:
    faulty: list[Cut] = []
    for cut in (*comment_cuts_in(flow), *cuts_in(flow)):
        if any(cut.result in downstream(earlier.result) for earlier in faulty):
            continue
        if fault := within_limit(flow, cut.at, partial(_judge, flow, cut)):
            faulty.append(cut)
            yield fault


def _judge(flow: Flow, cut: Cut) -> Fault | None:
    origin = Origin(flow, cut.text)
    if _closes_at_once(cut):
        return Fault(
            Mark(cut.at.span, "opens and closes on one line"),
            "awk also tries the end of a range on the line that opens it, so this keeps only the marker's own line",
            "set a flag at the opening line and go to the `next` one, then clear it at the closing line",
            strict=all(_does_nothing(use.step) for use in uses(cut.result)),
        )
    if origin.partial or origin.sieves or not origin.may_be_source:
        return None
    if cut.marker.kind == "comment":
        return _seen(flow, cut, origin)
    if origin.line is not None:
        return None
    return _seen(flow, cut, origin) if origin.coverage.paths else _unseen(flow, cut, origin)


def _closes_at_once(cut: Cut) -> bool:
    marker = cut.marker
    if not isinstance(cut.at, Command) or cut.at.facts.like != "awk" or marker.end is None or WILD in marker.text:
        return False
    return bool(marker.pattern.search(marker.text) and marker.end.search(marker.text))


def _does_nothing(step: Step) -> bool:
    """A branch whose arms hold at most a `:`."""
    if not isinstance(step, Branch):
        return False
    effects = (effect for arm in step.arms for effect in arm.effects())
    idle = all(isinstance(effect, Command) and effect.program in (":", "true") for effect in effects)
    return idle and step.name == "if" and any(arm.body for arm in step.arms)


def _seen(flow: Flow, cut: Cut, origin: Origin) -> Fault | None:
    marker = cut.marker
    if origin.rewritten or (marker.kind == "key" and not marker.relies_on and not _is_manifest_key(marker)):
        return None
    files = origin.coverage.read(lambda path: marker.is_fence or language_of(path) is not None)
    found = [(path, decoy) for path, file in files if (decoy := find_decoy(marker, path, file))]
    if not found:
        return None
    path, first = found[0]
    more = f" (and in {quantity(len(found) - 1, 'more files')})" if len(found) > 1 else ""
    return Fault(
        Mark(cut.at.span, "takes any occurrence for the real one"),
        f"{quoted(first.span.source) if first.span.source else 'a blank line'} also stands {first.what}, at "
        f"{place(flow, first.span)}{more}, so the wrong part of the file is read",
        _help(marker, language_of(path)),
        tuple(Mark(decoy.span, "taken for the marker") for _, decoy in found[:SHOWN]),
        strict=(marker.is_fence and marker.kind == "range" and not _body_shows(flow, cut, [one for _, one in found]))
        or (marker.kind == "comment" and _is_only_searched(cut)),
    )


def _is_only_searched(cut: Cut) -> bool:
    """What is left is not parsed, and is sifted or counted, so the string that is cut short may not matter."""
    made = list(downstream(cut.result))
    is_parsed = any(value.op is Op.MAP and value.name in ("json", "jq") for value in made)
    sifts = (value for value in made if value is not cut.result and value.op in (Op.FILTER, Op.COMPARE, Op.COUNT))
    return not is_parsed and any(sifts)


def _body_shows(flow: Flow, cut: Cut, decoys: list[Decoy]) -> bool:
    """What a range takes from the body changes an answer, which more lines do not if only "any at all" is asked."""
    if any(decoy.alone for decoy in decoys):
        return True
    if any(not any(map(str.isalpha, sieve.pattern.outline)) for sieve in cut.marker.sieves):
        return False
    if not cut.marker.sieves and _is_only_looked_up(flow, cut):
        return False
    counts = [value for value in downstream(cut.result, as_data) if value.op is Op.COUNT]
    return not counts or any(thresholds(count) != [0] for count in counts)


def _is_only_looked_up(flow: Flow, cut: Cut) -> bool:
    """Nothing is seen to use all of it: it is searched, tested for being empty, or given to a helper not traced."""
    helpers = {function.name for function in flow.functions}

    def is_helper(step: Step | None) -> bool:
        return isinstance(step, Command) and step.program in helpers

    def is_whole(used: Value, made: Value) -> bool:
        is_search = made.op is Op.FILTER and made.name == "grep" and not made.detail
        return made.op is not Op.PRESENT and not is_search and not (made.op is Op.OUTPUT and is_helper(made.step))

    return all(is_helper(use.step) for use in uses(cut.result, is_whole))


def _unseen(flow: Flow, cut: Cut, origin: Origin) -> Fault | None:
    marker, coverage = cut.marker, origin.coverage
    language = next((language for name in coverage.names if (language := language_of(name))), None)
    if marker.is_fence:
        # Few documents hold a stray `---` where it does harm, so only one in sight makes that likely.
        is_header = bool(coverage.extensions) or _reads_a_header(cut)
        risk, is_clear = (_fence_risk(cut) if is_header or marker.relies_on != 1 else None), False
    elif language is None:
        risk, is_clear = (None if coverage.extensions else _header_risk(marker)), True
    else:
        risk, is_clear = (_header_risk(marker) or _end_risk(marker) if language.parser else None), True
        if risk is None and language.parser:
            risk, is_clear = _key_risk(marker), False
    if risk is None:
        return None
    return Fault(
        Mark(cut.at.span, "takes any occurrence for the real one"),
        f"{risk}, and then the wrong part of the file is read",
        _help(marker, language),
        strict=not is_clear,
    )


def _fence_risk(cut: Cut) -> str | None:
    marker = cut.marker
    if marker.kind == "range":
        return "this range opens again at each `---` in the body" if marker.end and marker.sieves else None
    found = marker.pattern.find_all(f"{FENCE}\na: b {FENCE} c\n{FENCE}\n")
    if any(8 < one.end() < 13 for one in found):
        return "`---` can also stand inside a value, such as a title"
    return None


def _reads_a_header(cut: Cut) -> bool:
    if cut.marker.kind != "split" or cut.marker.relies_on == 2:
        return True
    return any(value.op is Op.MAP and value.name == "json" for value in downstream(cut.result))


def _header_risk(marker: Marker) -> str | None:
    header = re.match(r"\[[a-z][a-z.-]{3,}\]", marker.text)
    found = marker.pattern.search(f'# see {header[0]}\nname = "1"\n\n[next]\n') if header else None
    if found is not None:
        return f"{_shown(marker)} can also stand in a comment or a string"
    return None


def _end_risk(marker: Marker) -> str | None:
    closer = marker.end or (marker.pattern if marker.after else None)
    if closer is not None and closer.outline in ("]", "[") and closer.search('  "name[extra]>=1",'):
        return f'the `{closer.outline}` that ends this can also stand in a string, as in `"uvicorn[standard]"`'
    return None


def _key_risk(marker: Marker) -> str | None:
    is_key = _is_manifest_key(marker) if marker.kind == "key" else re.fullmatch(r'"?[\w-]+"?:|<\w+>', marker.text)
    anchors_yaml = ":" in marker.text and not marker.pattern.search(f"  {marker.text.replace(WILD, '1')}")
    if is_key and marker.relies_on and marker.after is None and not anchors_yaml:
        return f"another section can also hold {_shown(marker)}"
    return None


def _is_manifest_key(marker: Marker) -> bool:
    return bool(scan_words("manifest_keys").intersection(marker.pattern.words[:1]))


def _shown(marker: Marker) -> str:
    return quoted(marker.text.partition(WILD)[0] or marker.text.replace(WILD, "..."))


def _help(marker: Marker, language: FileLanguage | None) -> str:
    if marker.is_fence and language is None:
        return _FENCE_HELP
    return f"read the file with {language.parser if language and language.parser else 'a parser'}, not as text"
