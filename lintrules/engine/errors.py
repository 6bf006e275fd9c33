"""The error that ends a run before it has a result."""

from collections.abc import Collection

from lintrules.suggestions import did_you_mean


class UsageError(Exception):
    """A wrong call or configuration. The message is complete, and is shown as it is."""


def unknown(what: str, name: str, valid: Collection[str]) -> str:
    return f"unknown {what} `{name}`; {did_you_mean(name, valid) or 'choose from ' + ', '.join(valid)}"
