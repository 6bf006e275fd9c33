"""An ignore comment has no reason, names an unknown rule, or has nothing to suppress.

`# honestlint: ignore[rule] reason` goes on the statement or on the line above it. The reason tells the next reader why
the wrong answer cannot happen here, or does no harm. A bare assurance such as "this is fine" does not, so that comment
suppresses nothing.

An ignore that has outlived its finding would hide the next one, so it is reported too. This is judged only for rules
that ran, and an ignore stays in use while its rule finds a hazard there, also one that is strict or silent today.

This rule runs whatever `--select` says. `--ignore bad-ignore` turns it off.

## Bad

```sh install.sh
#!/usr/bin/env bash
set -euo pipefail
# honestlint: ignore[piped-status] the next step fails if nothing was installed
npm ci | tail -n 5
```

```sh warm.sh
#!/usr/bin/env bash
set -eu
npm ci | tail -n 5  # honestlint: ignore[piped-status] this is fine
```

## Good

```sh warm.sh
#!/usr/bin/env bash
set -eu
# honestlint: ignore[piped-status] only warms the cache; the build installs again
npm ci | tail -n 5
```
"""

from __future__ import annotations

from collections.abc import Collection, Iterator

from lintrules.analysis.hazard import Mark
from lintrules.knowledge.phrases import is_a_reason
from lintrules.rules.catalogue import families
from lintrules.suggestions import did_you_mean
from lintrules.text import Span
from lintrules.tuples import NamedTuple

PYTHON_SIGNS = ("honestlint:",)

_FORM = "write `honestlint: ignore[rule] reason`"


class Suppression:
    """An ignore comment. `rules` is empty if it is malformed; `used` collects the rules that it silenced."""

    def __init__(self, span: Span, rules: tuple[str, ...], reason: str) -> None:
        self.span = span
        self.rules = rules
        self.reason = reason
        self.scopes: list[Span] = []
        self.strict_only = False
        """What it covers is read only under `--strict`."""
        self.is_in_an_example = False
        """So is the comment itself."""
        self.used: set[str] = set()

    @property
    def has_reason(self) -> bool:
        return is_a_reason(self.reason)


class Objection(NamedTuple):
    """An ignore comment is no part of a run, so there is nothing for the analysis to follow."""

    at: Mark
    message: str
    help: str
    is_in_an_example: bool = False


def judge(suppression: Suppression, ran: Collection[str]) -> Iterator[Objection]:
    """`ran` holds the rules that saw all the code that the suppression covers."""
    span = suppression.span
    unknown = [name for name in suppression.rules if name not in families()]
    stale = [name for name in suppression.rules if name in ran and name not in suppression.used]
    if not suppression.rules:
        yield Objection(
            Mark(span, "suppresses nothing"), "this comment is not in the form that honestlint reads", _FORM
        )
    elif unknown:
        hint = did_you_mean(unknown[0], families()) or "`honestlint rules` lists the names"
        yield Objection(Mark(span, "unknown rule"), f"this ignore names `{unknown[0]}`, which is not a rule", hint)
    elif not suppression.has_reason:
        problem = f'"{suppression.reason}" is not a reason' if suppression.reason else "this ignore gives no reason"
        yield Objection(
            Mark(span, "needs a reason"),
            f"{problem}, so nothing is suppressed",
            "after the `]`, say why the wrong answer cannot happen here, or does no harm",
        )
    elif stale:
        names = ", ".join(stale)
        yield Objection(
            Mark(span, "nothing to suppress"),
            f"there is no {names} finding here, and this ignore would hide the next one",
            f"take {names} out of the list"
            if len(stale) < len(suppression.rules)
            else "remove the comment, or move it to the statement that is reported",
            suppression.strict_only,
        )
