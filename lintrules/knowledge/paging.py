"""Sources that answer with one page: how each is reached, where its list is, and what says that there is more."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import Any

from lintrules.knowledge.additions import Addition, Key
from lintrules.knowledge.tables import DATA_FOLDER, Knowledge, Row, table
from lintrules.text import HOLE
from lintrules.tuples import NamedTuple

CONFIGURATION_KEY = "paged-sources"


class Source(NamedTuple):
    name: str
    noun: str = ""
    lists: tuple[str, ...] = ("",)
    """Where the list is in the reply, as dotted keys. The empty string is the reply itself."""
    counts: tuple[str, ...] = ()
    """Where there is a number that covers this page only."""
    total: str = ""
    bounds: tuple[str, ...] = ()
    """Other keys that tell whether there is more."""
    size: int = 0
    """How many a page holds by default; 0, here and in `maximum`, if that is not known."""
    maximum: int = 0
    maximum_signs: tuple[str, ...] = ()
    """`maximum` holds only for a host that one of these gives away."""
    site_maximum: int = 0
    """What it is elsewhere, until the site's administrator changes it."""
    size_parameters: tuple[str, ...] = ()
    size_position: int | None = None
    options_position: int | None = None
    """Where the call takes a mapping of its parameters."""
    position: str = ""
    """The parameter that says which page is wanted, unless it has a usual name."""
    position_first: bool = False
    """The call's first argument is the page's number, from 0."""
    order: str = ""
    """`newest` or `oldest` first."""
    newest_last: bool = False
    """The page has the newest, but in the order that they came."""
    repair: str = ""
    more_flags: str = ""
    """What makes a list command give far more than a page."""
    count_repair: str = ""
    """What to do for a plain count, if there is no `total` or reading it is not enough."""
    signs: tuple[str, ...] = ()
    """One of these must be in the URL, the headers or their variables' names; for a call, in the file."""
    telltales: tuple[str, ...] = ()
    """Its envelope's key is too common to identify it, unless one of these keys is read too."""
    needs: tuple[str, ...] = ()
    """It is capped only if one of these parameters is given."""
    fields: tuple[str, ...] = ()
    """Parameters that name the fields of the reply, which has the list only if they name it."""
    mask: str = ""
    """The parameter that picks the fields of the reply, which has its `token` only if that is among them."""
    token: str = ""
    pages_itself: bool = False
    """The client goes on to the last page."""
    unless: tuple[str, ...] = ()
    narrowed_by: tuple[str, ...] = ()
    """Parameters that leave only a handful."""
    filters_late: tuple[str, ...] = ()
    """Parameters that filter the page after it is cut."""
    few: bool = False
    """It seldom has a second page."""
    few_unless: str = ""
    """The same, unless a name that the call is given, such as a table's, matches this."""
    ample: int = 0
    """What one parent or prefix holds seldom fills a page of this size."""
    grows: bool = False
    """It piles up with use, even under one parent or filter."""
    history: bool = False
    """Its entries are past events, of which the recent ones matter most."""
    thread: bool = False
    """Its entries answer one post, and one that is looked up, such as a bot's, mostly comes early."""
    whole: bool = False
    """It usually sends everything, unless a page size is asked for."""
    short_pages: bool = False
    """A short page need not be the last."""
    empty_pages: bool = False
    """Nor need an empty one."""
    zero_lifts: bool = False
    """A size of 0, False or -1 means all of them."""
    saturates: bool = False
    """Its `counts` are totals that stop at `size`."""
    posts: bool = False
    """A POST can read it."""
    beside: bool = False
    """It caps another part of a reply that some other row describes too."""


class Client(NamedTuple):
    """What a program does about pages. paging.toml describes the fields."""

    operations: bool = False
    merges_arrays: bool = False
    header_flags: tuple[str, ...] = ()
    paging_flag: str = ""
    repair: str = ""
    joining_repair: str = ""
    ceiling_repair: str = ""


@cache
def client(program: str) -> Client:
    fields = _fields(table("paging")["clients"].get(program, {}))
    return Client(**{key: value for key, value in fields.items() if key in Client._fields})


class Ceiling(NamedTuple):
    """A cap on a whole result, which no paging and no limit lifts. paging.toml describes the fields."""

    size: int
    of: str = "list"
    given: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
    repair: str = ""
    count_repair: str = ""
    few: bool = False


def ceilings(source: Source, subject: str) -> Iterator[Ceiling]:
    for row in table("paging")["ceilings"]:
        if service(row["service"]).name == source.name and re.search(f"(?:{row['asked']})$", subject):
            yield Ceiling(**{key: value for key, value in _fields(row).items() if key in Ceiling._fields})


@cache
def fold(parameter: str) -> str:
    """A parameter's name as it is compared: `--max-keys` is `MaxKeys`. Short flags keep their case."""
    return parameter if len(parameter) == 2 and parameter[0] == "-" else re.sub(r"[-_]", "", parameter).lower()


@cache
def service(name: str) -> Source:
    services = table("paging")["services"]
    return _amended(Source(""), (services if name in services else table("paging_services")["services"])[name])


def aws() -> Source:
    return service("aws")


def words(name: str) -> list[str]:
    return list(table("paging")["words"][name])


def http(name: str) -> list[str]:
    return list(table("paging")["http"][name])


@lru_cache(maxsize=128)
def says(name: str, text: str) -> bool:
    return re.search(table("paging")["words"][name], text) is not None


def sources_at(url: str, hints: str, knowledge: Knowledge) -> list[Source]:
    """`url` has no query. `hints` is all that may tell whose API it is, in lower case."""
    found = [source for glob, source in knowledge.index(_added_urls) if _ends_with(glob, url)]
    if _is_signed(service("github"), hints) or re.match(f"({HOLE}|/|{HOLE}/)?repos/", url):
        found += filter(None, [_github_route(url)])
        hints += " github"
    for source, globs in _url_sources():
        if _is_signed(source, hints) and any(_ends_with(glob, url) for glob in globs):
            found.append(_as_hosted(source, hints))
    return first_and_those_beside(found)


@lru_cache(maxsize=8)
def hints_in(code: str) -> str:
    """All of a file that `sources_at` could take for a hint. Every request in the file asks, so it is read once."""
    sources = [service("github"), *(source for source, _ in _url_sources())]
    signs, lowered = {sign for source in sources for sign in (*source.signs, *source.maximum_signs)}, code.lower()
    return "\n".join(sorted(sign for sign in signs if sign in lowered))


@cache
def _url_sources() -> list[tuple[Source, list[str]]]:
    return [(_source(row), row["urls"]) for row in _rows("urls")]


def sources_called(name: str, file_text: str) -> list[Source]:
    called = _sources_named(name)
    hints = f"{name} {file_text}".lower() if called else ""
    return first_and_those_beside([_as_hosted(source, hints) for source in called if _is_signed(source, hints)])


@lru_cache(maxsize=4096)
def _sources_named(call: str) -> list[Source]:
    return [source for pattern, source in _call_patterns() if pattern.search(call)]


@cache
def _call_patterns() -> list[tuple[re.Pattern[str], Source]]:
    return [(re.compile(f"(?:{row['calls']})$"), _source(row)) for row in _rows("calls")]


def linked_url(key: str, url: str, hints: str) -> str:
    """`url`, which starts with what a reply has under `key`, with that written out. Empty if it is no known list."""
    links = table("paging")["links"]
    if key not in links["routes"] or (key in links["common"] and not _is_signed(service("github"), hints)):
        return ""
    linked = str(links["routes"][key]).replace("*", HOLE) + url[1:]
    return linked if _github_route(linked) else ""


def command_sources(knowledge: Knowledge) -> dict[str, list[tuple[list[str], Source]]]:
    """For each program, its capped subcommands."""
    rows = [(row["command"], _added(row)) for row in knowledge.added(CONFIGURATION_KEY) if "command" in row]
    rows += [(command, _source(row)) for row in _rows("commands") for command in row["commands"]]
    programs: dict[str, list[tuple[list[str], Source]]] = {}
    for command, source in rows:
        program, *subcommand = command.split()
        programs.setdefault(program, []).append((subcommand, source))
    return programs


@cache
def envelopes() -> dict[str, Source]:
    return {key: _source(row)._replace(lists=(key,)) for row in _rows("envelopes") for key in row["envelopes"]}


def aws_operations(operation: str) -> dict[str, Source]:
    """By service. `operation` is spelled as boto3 or the command line does."""
    found = {}
    for line in _aws_lines().get(fold(operation), ()):
        name, title, lists, bounds, position, limit, size, maximum = _cells(line, 8)
        source = aws()._replace(
            lists=tuple(filter(None, lists.split(","))),
            bounds=tuple(bounds.split(",")),
            position=position,
            size_parameters=(limit,) if limit else (),
            size=int(size or 0),
            maximum=int(maximum or 0),
        )
        found[name] = _with_amendments(source, "operations", f"{name} {title}")
    return found


@cache
def is_aws_service(name: str) -> bool:
    return any(line.startswith(f"{name}\t") for line in _generated("paging_aws.tsv"))


@cache
def _aws_lines() -> dict[str, list[str]]:
    by_operation: dict[str, list[str]] = {}
    for line in _generated("paging_aws.tsv"):
        by_operation.setdefault(line.split("\t", 2)[1].lower(), []).append(line)
    return by_operation


def _github_route(url: str) -> Source | None:
    routes = _github_routes()
    for segments in _github_readings(url):
        fitting = [route for route in _github_routes_of(len(segments)) if all(map(_fits, route, segments))]
        if fitting:
            route, key, total, size, maximum, order = routes[min(fitting, key=lambda route: route.count("*"))]
            source = service("github")._replace(
                lists=(key,), total=total, size=int(size or 0), maximum=int(maximum or 0), order=order
            )
            return _with_amendments(source, "routes", route)
    return None


def _github_readings(url: str) -> Iterator[list[str]]:
    """A variable may stand for the API's address, for `owner/name`, or for all that precedes a repository's routes."""
    path = re.sub(f"^(.*(api\\.github\\.com|/api/v3)|{HOLE}+)?/?", "", url, count=1)
    segments = path.split("/")
    if segments[0] == "repos" and len(segments) > 2 and HOLE in segments[1]:
        below_repository = {route[3] for route in _github_routes() if route[0] == "repos"}
        if segments[2] in below_repository:
            segments.insert(1, HOLE)
    if url.startswith(HOLE):
        yield ["repos", HOLE, HOLE, *segments]
    yield segments


def _fits(expected: str, segment: str) -> bool:
    return expected in ("*", segment)


@cache
def _github_routes() -> dict[tuple[str, ...], list[str]]:
    rows = (_cells(line, 6) for line in _generated("paging_github.tsv"))
    return {tuple(row[0].split("/")): row for row in rows}


@cache
def _github_routes_of(length: int) -> list[tuple[str, ...]]:
    return [route for route in _github_routes() if len(route) == length]


def _generated(name: str) -> list[str]:
    with open(os.path.join(DATA_FOLDER, name), encoding="utf-8") as stream:
        return [line for line in stream.read().splitlines() if not line.startswith("#")]


def _cells(line: str, count: int) -> list[str]:
    return (line + "\t" * count).split("\t")[:count]


@cache
def _rows(way: str) -> list[Row]:
    tables = ("paging_services", "paging") if way in ("urls", "calls") else ("paging",)
    return [row for name in tables for row in table(name)["sources"] if way in row]


def _source(row: Row) -> Source:
    return _amended(service(row["service"]) if "service" in row else Source(""), row)


def _amended(source: Source, row: Row) -> Source:
    return source._replace(**{key: value for key, value in _fields(row).items() if key in Source._fields})


def _fields(row: Row) -> dict[str, Any]:
    return {key.replace("-", "_"): tuple(value) if isinstance(value, list) else value for key, value in row.items()}


def _with_amendments(source: Source, way: str, name: str) -> Source:
    for row in _rows(way):
        if any(re.fullmatch(_translate(glob), name) for glob in row[way]):
            source = _amended(source, row)
    return source


def first_and_those_beside(sources: list[Source]) -> list[Source]:
    return sources[:1] + [source for source in sources[1:] if source.beside]


def _is_signed(source: Source, hints: str) -> bool:
    return not source.signs or any(sign in hints for sign in source.signs)


def _as_hosted(source: Source, hints: str) -> Source:
    is_fixed = not source.site_maximum or any(sign in hints for sign in source.maximum_signs)
    return source._replace(site_maximum=0) if is_fixed else source._replace(maximum=source.site_maximum)


def _ends_with(glob: str, url: str) -> bool:
    last = glob.rpartition("/")[2]
    if last.isalnum() and not url.endswith(last):  # Saves compiling most globs.
        return False
    return re.search(f"(?:^|[/{HOLE}]){_translate(glob)}$", url) is not None


@cache
def _translate(glob: str) -> str:
    def piece(match: re.Match[str]) -> str:
        if match[1] is not None:
            return "(?:" + "|".join(map(_translate, match[1].split(","))) + ")"
        return {"**": ".*", "*": "[^/]*"}.get(match[0]) or re.escape(match[0])

    return re.sub(r"\{([^{}]*)\}|\*+(?<=\*\*)|.", piece, re.sub(r"\*{3,}", "**", glob), flags=re.DOTALL)


def _added_urls(knowledge: Knowledge) -> Iterable[tuple[str, Source]]:
    rows = knowledge.added(CONFIGURATION_KEY)
    return [(row["url"].split("://")[-1].strip("/"), _added(row)) for row in rows if "url" in row]


def _added(row: Row) -> Source:
    source = _amended(service("unknown")._replace(bounds=()), row)
    parameters = (row["size-parameter"],) if "size-parameter" in row else source.size_parameters
    position = row.get("page-parameter", "")
    return source._replace(lists=(row.get("list", ""),), size_parameters=parameters, position=position, posts=True)


def _problem(row: Row) -> str | None:
    if not row.get("url", row.get("command", "")).strip():
        return "give either `url` or `command`, and not a blank one"
    if "?" in row.get("url", ""):
        return "`url` is matched without its query: drop the part from `?`"
    if "maximum" in row and row.get("size", 1) > row["maximum"]:
        return "`size` must not be above `maximum`"
    return None


ADDITIONS = {
    CONFIGURATION_KEY: Addition(
        "APIs and commands that give one page of a list.",
        {
            "name": Key(str, "What its items are called in messages."),
            "url": Key(str, "A glob for the URL without its query."),
            "command": Key(str, "The command that prints one page."),
            "list": Key(str, "The reply's key that holds the items."),
            "total": Key(str, "The reply's key with the full count."),
            "bounds": Key(list, "Other keys that tell whether there is more."),
            "size": Key(int, "The default page size.", is_positive=True),
            "maximum": Key(int, "The largest page size that the server allows.", is_positive=True),
            "size-parameter": Key(str, "The parameter that sets the size."),
            "page-parameter": Key(str, "The parameter that sets the page."),
            "order": Key(str, "Which items come first.", choices=("newest", "oldest")),
        },
        required=("name",),
        either=("url", "command"),
        problem=_problem,
    )
}
