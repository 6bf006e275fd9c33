"""One page of a list, and what its request says about it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from copy import copy
from functools import cached_property, lru_cache
from itertools import product

from lintrules.analysis.evidence import Likelihood
from lintrules.analysis.lists import ELEMENT, Form, Shape, path_of
from lintrules.analysis.loops import loops_around, varies_in
from lintrules.frontends.http import request_of
from lintrules.frontends.http.parameters import Parameter, Parameters
from lintrules.ir.commands import Command
from lintrules.ir.graph import Call, Effect, Loop, Op, Placed, Value
from lintrules.ir.values import text_of, upstream
from lintrules.knowledge import paging
from lintrules.knowledge.paging import Ceiling, Source
from lintrules.sources.pages.jmespath import Query
from lintrules.text import HOLE

LARGE_LIMIT = 100
"""Whoever asks for this many, and could have asked for more, has thought about the limit and may well be right."""
_FEW = 30
_HANDFUL = 10


class Page:
    """`step` is None if only the reply's keys tell its source; `replies` are then all the readings of it."""

    address: Value | None = None
    query: Query | None = None
    """What the command's own `--query` does before the reply is printed."""
    fetches_all = False
    """The command goes on to the last page, as under `--paginate`."""
    is_guess = False
    """Only a common key says that it is paged, or a part of the request that cannot be read may page it."""
    subject = ""
    """What is asked for, as the rows of ceilings name it."""
    link = ""
    """The key of an earlier reply that gave its address."""
    is_whole = False
    """It stands for all the pages together, which a ceiling cuts short."""

    def __init__(self, source: Source, step: Effect | None, replies: list[Value], parameters: Parameters) -> None:
        self.source = source
        self.step = step
        self.replies = replies
        self.parameters = parameters
        self.client = paging.client(step.program if isinstance(step, Command) else "")

    @property
    def limit(self) -> Parameter | None:
        return self.parameters.get(*self.source.size_parameters)

    @property
    def cap(self) -> int | None:
        """The most that the page can hold, if that is known."""
        source = self.source
        if self.limit is None:
            return source.size or source.maximum or None
        asked = self.limit.number
        return asked and min(asked, source.maximum or asked, self.ceiling.size if self.ceiling else asked)

    @cached_property
    def ceiling(self) -> Ceiling | None:
        """The most that all the pages together hold."""
        return self._ceiling("list", may_be_given=False)

    def possible_ceiling(self, of: str) -> Ceiling | None:
        """For advice: parameters that cannot be read may be those that bring a ceiling."""
        return self._ceiling(of, may_be_given=bool(self.parameters.opaque))

    def _ceiling(self, of: str, *, may_be_given: bool) -> Ceiling | None:
        has = self.parameters.all
        rows = (row for row in paging.ceilings(self.source, self.subject) if row.of == of and not has(row.unless))
        return next((row for row in rows if not row.given or may_be_given or has(row.given)), None)

    def whole(self) -> Page | None:
        """Every page that the code fetches, seen as one reply that stops at the ceiling."""
        if self.ceiling is None or self.ceiling.few:
            return None
        whole = copy(self)
        whole.is_whole = True
        whole.source = self.source._replace(size=self.ceiling.size, maximum=0, size_parameters=())
        return whole

    @property
    def url(self) -> str:
        """Without its query. It is empty if a client builds the request."""
        request = request_of(self.step) if self.step else None
        return request.url if request else ""

    @property
    def is_narrowed(self) -> bool:
        """The request names the few that it wants."""
        searches = self.parameters.all(("--search", "-S", "q"))
        is_pinpointed = any(paging.says("pinpoints", search.text) for search in searches)
        return is_pinpointed or bool(self.parameters.all(self.source.narrowed_by))

    @property
    def is_graphql(self) -> bool:
        return self.source.name == paging.service("graphql").name

    @property
    def is_unknown_api(self) -> bool:
        return self.source.name == paging.service("unknown").name

    @property
    def is_aws(self) -> bool:
        return self.source.name == paging.aws().name

    @property
    def is_scoped(self) -> bool:
        """It asks AWS for what one parent holds, or for what passes a filter."""
        return self.is_aws and any(paging.says("scopes", name) for name in self.parameters.by_name)

    @property
    def stays_small(self) -> bool:
        """The list seldom outgrows this page."""
        source, cap = self.source, self.cap or 0
        if source.few or (source.whole if self.limit is None else cap > max(LARGE_LIMIT, source.size)):
            return True
        if self.is_scoped and not source.grows and not self.filters_late:
            return not self.parameters.all(paging.words("tallies"))
        return 0 < source.ample <= cap and (self.is_scoped or not self.is_aws)

    @property
    def likelihood(self) -> Likelihood:
        """To ask for the largest page is to want all of the list. Any other size is the author's own choice."""
        if self.is_guess:
            return Likelihood.UNKNOWN
        if self.limit is not None and self.has_window and not self.limit.is_written:
            return Likelihood.SELDOM
        if self.limit is not None and not self.filters_late and not self.has_window:
            orders = self.parameters.all(paging.words("orders"))
            is_typed = self.replies[0].fragment.role == "typed"  # Its reader has just set it.
            if not self.limit.is_written or is_typed or any(paging.says("ranks", order.text) for order in orders):
                return Likelihood.WINDOW
            if (self.cap or 0) < max(min(self.source.size or _FEW, _FEW), _HANDFUL + 1) and not self.source.few:
                return Likelihood.WINDOW if self.order == "newest" or (self.cap or 0) < _HANDFUL else Likelihood.CHOSEN
            if self._is_size_chosen and not self.stays_small:
                return Likelihood.SELDOM if (self.cap or 0) >= LARGE_LIMIT else Likelihood.CHOSEN
        return Likelihood.SELDOM if self.stays_small else Likelihood.PARTIAL

    @property
    def _is_size_chosen(self) -> bool:
        """A command's limit is on the whole list, and a request's on one page of it."""
        is_of_list = isinstance(self.step, Command) and not self.url and not self.is_graphql and not self.is_aws
        return is_of_list or (self.cap or 0) < min(self.source.maximum, LARGE_LIMIT)

    @property
    def prints_text(self) -> bool:
        output = self.parameters.get("--output")
        return self.client.operations and output is not None and output.text == "text"

    def starts(self) -> Iterator[tuple[Value, Shape]]:
        """Where the list is in each reply."""
        source, query = self.source, self.query
        is_parsed = self.step is None or (isinstance(self.step, Call) and request_of(self.step) is None)
        form = Form.LINES if self.prints_text else Form.LIST if is_parsed else Form.TEXT
        if query is not None:
            reply = self.replies[0]
            search, sort = reply if query.filtered else None, reply if query.ordered else None
            shapes = [Shape((), Form.NUMBER if query.reducer else form, search=search, sort=sort)]
        elif self.prints_text:
            shapes = [Shape((), form)]
        else:
            shapes = [Shape(path_of(key), form, guessed=self.is_unknown_api) for key in source.lists]
            shapes += [Shape(path_of(key), Form.NUMBER) for key in source.counts]
        if self.is_whole and isinstance(self.step, Command) and self.step.options.has("--slurp"):
            shapes = [shape._replace(path=(ELEMENT, *shape.path)) for shape in shapes]
        for reply, shape in product(self.replies, shapes):
            yield reply, shape._replace(search=reply) if self.filters_late else shape

    @property
    def order(self) -> str:
        """`newest`, `oldest`, `chosen` if the request names some order, or empty."""
        chosen = [parameter.text for parameter in self.parameters.all(paging.words("orders"))]
        if not chosen:
            return self.source.order
        return "newest" if any("desc" in text for text in chosen) else "chosen"

    @property
    def has_topic(self) -> bool:
        """The server has picked those of one label, author or search."""
        topics = self.parameters.all(name for name in paging.words("topics") if name not in self.source.needs)
        return bool(topics) or any("label:" in search.text for search in self.parameters.all(["q"]))

    @property
    def has_window(self) -> bool:
        return bool(self.parameters.all(paging.words("windows")))

    @property
    def mask_without_token(self) -> Parameter | None:
        """The request picks the fields of the reply, and so keeps the server from saying that there is more."""
        mask = self.parameters.get(self.source.mask) if self.source.mask else None
        if mask is None or not mask.text or mask.is_off:
            return None
        texts = (mask.text, *map(text_of, mask.values))
        may_have_it = any(HOLE in text or self.source.token in text or "*" in text.split(",") for text in texts)
        return None if may_have_it else mask

    @property
    def filters_late(self) -> bool:
        return bool(self.parameters.all(self.source.filters_late))

    @cached_property
    def positions(self) -> list[Parameter]:
        return self.parameters.all(filter(None, [self.source.position, *paging.words("positions")]))

    @property
    def is_turned_by_hand(self) -> bool:
        """The request names a page that something else chooses: a caller, a recursion, an earlier reply."""
        return any((position.number or 0) > 1 or any(map(_moves, position.values)) for position in self.positions)

    def is_second_of(self, pages: list[Page]) -> bool:
        """An `if` stands where a loop should: it asks once more, with what the first reply gave."""
        if self.step is None or loops_around(self.step):
            return False
        given = {one for position in self.positions for value in position.values for one in upstream(value)}
        firsts = (one for one in pages if one.source == self.source and one.url == self.url and not one.positions)
        return not self.is_unknown_api and any(one.replies[0] in given for one in firsts)

    @cached_property
    def pager(self) -> Loop | None:
        """The loop that asks for one page after another."""
        loops = loops_around(self.step) if self.step else []
        moving = [value for position in self.positions for value in position.values]
        for loop in loops:
            if any(varies_in(value, loop) for value in moving) or self._follows_link(loop):
                return loop
        return None

    def _follows_link(self, loop: Loop) -> bool:
        """The next address, or parameters that cannot be read, come from the reply before."""
        asked = [*filter(None, [self.address]), *self.parameters.opaque]
        heads = (one for value in asked for one in upstream(value) if one.op is Op.CARRIED and one.step is loop)
        return any(self.replies[0] in upstream(head) for head in heads)


def _moves(value: Value) -> bool:
    is_counted_on = any(isinstance(user, Value) and user.op is Op.ARITHMETIC for user in value.users)
    return is_counted_on or value.op not in (Op.CONSTANT, Op.TEXT)


def code_of(placed: Placed) -> str:
    """The file less its comments. Its imports and annotations tell whose client an object is."""
    return _without_comments(placed.source.file.content)


@lru_cache(maxsize=32)
def _without_comments(text: str) -> str:
    return re.sub(r"#(?<![^ \t\n]#).*", "", text)  # With the `#` first, it is searched for much faster.
