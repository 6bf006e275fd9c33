"""One page of a list, and what its request says about it."""

from __future__ import annotations

import math
from copy import copy
from functools import cached_property

from lintrules.flow.pages.jmespath import Query
from lintrules.frontends.http import request_of
from lintrules.frontends.http.parameters import Parameter, Parameters
from lintrules.ir.graph import Effect, Loop, Op, Placed, Scope, Value
from lintrules.ir.values import upstream
from lintrules.knowledge import paging
from lintrules.knowledge.paging import Ceiling, Source
from lintrules.text import HOLE

LARGE_LIMIT = 100
"""Whoever asks for more than this has thought about the limit, and may well be right."""
_FEW = 30


class Page:
    """`step` is None if only the reply's keys tell its source; `replies` are then all the readings of it."""

    address: Value | None = None
    query: Query | None = None
    """What the command's own `--query` does before the reply is printed."""
    fetches_all = False
    """The command goes on to the last page, as under `--paginate`."""
    is_guess = False
    """Nothing but the usual name of its list says that the API is paged."""
    doubtful = False
    """There is reason to think that one page is all there is, or that the request pages after all."""

    subject = ""
    """What is asked for, as the rows of ceilings name it."""
    is_whole = False
    """It stands for all the pages together, which a ceiling cuts short."""

    def __init__(
        self, source: Source, step: Effect | None, replies: list[Value], parameters: Parameters, client: str
    ) -> None:
        self.source = source
        self.step = step
        self.replies = replies
        self.parameters = parameters
        self.client = client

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
        if self.ceiling is None:
            return None
        whole = copy(self)
        whole.is_whole = True
        whole.source = self.source._replace(size=self.ceiling.size, maximum=0, size_parameters=(), few=self.ceiling.few)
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
    def is_scoped(self) -> bool:
        """It asks AWS for what one parent holds, or for what passes a filter."""
        return self.source.name == "AWS" and any(paging.says("scopes", name) for name in self.parameters.by_name)

    @property
    def seldom_overflows(self) -> bool:
        source = self.source
        is_large = (self.cap or math.inf) > max(LARGE_LIMIT, source.size)
        bases = self.parameters.all(paging.words("stacks"))
        is_stack = self.limit is None and any(HOLE in base.text for base in bases)
        return self.doubtful or is_stack or source.few or (source.whole if self.limit is None else is_large)

    @property
    def asks_for_few(self) -> bool:
        """It asks for fewer than it would get anyway, and not for a span of time."""
        return self.limit is not None and (self.cap or 0) < min(self.source.size or _FEW, _FEW) and not self.has_window

    @property
    def order(self) -> str:
        """`newest`, `oldest`, `chosen` if the request names some order, or empty."""
        chosen = [parameter.text for parameter in self.parameters.all(paging.words("orders"))]
        if not chosen:
            return self.source.order
        return "newest" if any("desc" in text for text in chosen) else "chosen"

    @property
    def has_window(self) -> bool:
        return bool(self.parameters.all(paging.words("windows")))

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

    def is_one_more(self, pages: list[Page]) -> bool:
        """It follows the token of a request just before it, once: an `if` stands where a loop should."""
        if self.step is None or loops_around(self.step) or self.step.region.scope is not Scope.ARM:
            return False
        asked = {one for position in self.positions for value in position.values for one in upstream(value)}
        earlier = (page.replies[0] for page in pages if page is not self and page.source == self.source)
        return any(reply in asked and reply.region is self.step.region.region for reply in earlier)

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


def loops_around(placed: Placed) -> list[Loop]:
    """Innermost first."""
    regions = (region for region in placed.region.outward() if region.scope is Scope.LOOP)
    return [region.branch for region in regions if isinstance(region.branch, Loop)]


def varies_in(value: Value, loop: Loop) -> bool:
    made_from = upstream(value, lambda one: one.order > loop.order)
    return any(one.step is loop and one.op in (Op.CARRIED, Op.ITEM) for one in made_from)
