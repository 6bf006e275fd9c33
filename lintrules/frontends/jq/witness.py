"""Runs a literal filter with libjq on made-up inputs, to show the wrong answer that a finding speaks of.

libjq cannot be interrupted, can abort its process and reads the environment, so it runs only in a child process.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from importlib.util import find_spec

from lintrules.frontends.jq.growth import growth
from lintrules.syntax.jq import parse
from lintrules.text import HOLE

_CHILD = os.path.join(os.path.dirname(__file__), "witness_child.py")
# The child limits its own CPU time; this is for one that is starved or stuck, or on Windows.
_WALL_SECONDS = 10
_SAFE_GROWTH = 1000
"""A filter that grows less than this may run without a limit on memory."""
_NEEDED_TO_START = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT")
"""Some interpreters do not start without these. The child drops them before the filter runs."""


def run(source: str, inputs: list[object], variables: Mapping[str, object]) -> list[list[object]] | None:
    """The filter's outputs for each input, or None if it fails on any, passes a limit or may not be run.

    `variables` are named without their `$`.
    """
    binding = find_spec("jq")
    if not _is_self_contained(source) or not binding or not binding.origin:
        return None
    is_small = growth(parse(source).body).factor < _SAFE_GROWTH
    try:
        child = subprocess.run(
            [sys.executable, "-I", "-S", _CHILD, os.path.dirname(binding.origin)],
            input=json.dumps([source, inputs, dict(variables), is_small]).encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ},
            timeout=_WALL_SECONDS,
            check=True,
        )
        outputs: list[list[object]] = json.loads(child.stdout)
    except (OSError, subprocess.SubprocessError, ValueError, RecursionError):
        return None
    return outputs


def _is_self_contained(source: str) -> bool:
    """`modulemeta` opens a module as `import` does, and libjq would stop reading at a NUL."""
    if any(sign in source for sign in (HOLE, "modulemeta", "\0")):
        return False
    program = parse(source)
    return not program.errors and not program.imports
