"""Tells PowerShell and cmd from a POSIX shell, for code whose machine the file does not name."""

import re

CMDLET = r"\b(?:[A-Z][a-z]+|ForEach|Convert(?:To|From))-[A-Z][a-z]\w*(?![\w.=/-])"
_VARIABLE = r"\$[eE]nv:[A-Za-z]|\$LASTEXITCODE|\$ErrorActionPreference"
_SURE = (
    rf"(?m){_VARIABLE}"
    r"|^[ \t]*(?:\.\\\w|@echo o|(?:Get|Set|New|Remove|Copy|Write|Invoke|Import|Start)-[A-Z]\w+ )"
)
# These are also found in the awk, SQL and JavaScript that a POSIX script may hold.
_LIKELY = (
    r"(?mi)%\w+%|\bif (?:not )?(?:exist|defined|errorlevel)\b|\bfor /[a-z] "
    r"|^[ \t]*(?:\$\w+ += |(?:if|foreach) ?\(|& )"
)


def looks_like_windows(code: str) -> bool:
    return re.search(_SURE, code) is not None or can_only_be_windows(code)


def can_only_be_windows(code: str) -> bool:
    """It looks the part, and no POSIX shell would accept it."""
    if not re.search(_LIKELY, code):
        return False
    from lintrules.syntax.shell import parse  # Telling a file's kind should not cost loading the parser.

    return bool(parse(code).errors)


def is_powershell(command: str) -> bool:
    """Stricter than `looks_like_windows`: a POSIX command may hold PowerShell in a string or a heredoc."""
    if not re.search(rf"{CMDLET}|{_VARIABLE}", command):
        return False
    from lintrules.syntax.shell import nodes, parse
    from lintrules.syntax.shell.walk import walk

    script = parse(command)
    starts = (node.start for node in walk(script.statements) if isinstance(node, nodes.Simple | nodes.Parameter))
    sign = re.compile(rf"{CMDLET}|{_VARIABLE}")
    return bool(script.errors) or any(sign.match(command, start) for start in starts)
