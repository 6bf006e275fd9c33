"""Runs a pipeline with no shell, under limits on time, memory and output."""

from __future__ import annotations

import math
import os
import resource
import selectors
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from functools import partial
from importlib.util import find_spec
from typing import IO

from lintrules.engine.walk import is_within
from lintrules.knowledge.allowlist import built_in_programs
from lintrules.proofs.errors import Inconclusive
from lintrules.tuples import NamedTuple


class Limits(NamedTuple):
    seconds: float = 10
    output_bytes: int = 64 * 1024
    memory_bytes: int = 2 * 1024**3


class Ending(NamedTuple):
    """A negative `status` is the signal that ended the stage."""

    status: int
    errors: str


class Finished(NamedTuple):
    """`stopped` says why the pipeline was ended early, or is empty."""

    output: str
    endings: list[Ending]
    stopped: str


def scrubbed_environment(root: str, scratch: str) -> dict[str, str]:
    """Of the caller's variables only PATH is kept, less any folder that the project itself could have filled."""
    folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder) and not _in_project(folder, root)]
    path = os.pathsep.join(folders) or os.defpath
    return {"PATH": path, "HOME": scratch, "TMPDIR": scratch, "LC_ALL": "C.UTF-8", "TZ": "UTC"}


def _in_project(path: str, root: str) -> bool:
    real_root = os.path.realpath(root)
    return is_within(os.path.abspath(path), root) or is_within(os.path.realpath(path), real_root)


def run_pipeline(
    commands: list[list[str]],
    root: str,
    environment: dict[str, str],
    limits: Limits,
    source: str = os.devnull,
    started: float | None = None,
) -> Finished:
    """Reads the file `source`. Time counts from `started`. Raises Inconclusive or OSError if a stage cannot start."""
    deadline = (started or time.monotonic()) + limits.seconds
    commands = [[*_own_python(), *command] if command[0] in built_in_programs() else command for command in commands]
    executables = [_executable(command[0], root, environment) for command in commands]
    processes: list[subprocess.Popen[bytes]] = []
    with ExitStack() as cleanup:
        upstream: IO[bytes] | None = cleanup.enter_context(open(source, "rb"))
        for command, executable in zip(commands, executables, strict=True):
            process = subprocess.Popen(
                command,
                executable=executable,
                cwd=root,
                env=environment,
                stdin=upstream,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
                preexec_fn=partial(_restrict, limits),
            )
            processes.append(cleanup.enter_context(process))
            cleanup.callback(_end_group, process)
            if upstream:
                upstream.close()  # Or its writer would never learn that the reader has gone.
            upstream = process.stdout
        streams = [stream for stream in (upstream, *(process.stderr for process in processes)) if stream]
        received = {stream.fileno(): bytearray() for stream in streams}
        stopped = _collect(processes, received, limits, deadline)
    output, *errors = (data[: limits.output_bytes].decode(errors="surrogateescape") for data in received.values())
    endings = [Ending(process.returncode, text) for process, text in zip(processes, errors, strict=True)]
    return Finished(output, endings, stopped)


def _own_python() -> list[str]:
    """Starts yq.py with the libraries that we have, and nothing from the working folder. It writes no bytecode."""
    specs = map(find_spec, ("lintrules", "yaml", "tomli", "jq"))
    homes = [(spec.submodule_search_locations or [spec.origin or ""])[0] for spec in specs if spec]
    folders = [os.path.dirname(home) for home in homes]
    code = f"import sys; sys.path += {folders!r}; from lintrules.proofs.yq import main; main()"
    return [sys.executable, "-I", "-S", "-B", "-c", code]


def _executable(name: str, root: str, environment: dict[str, str]) -> str:
    if name == sys.executable:
        return name
    found = shutil.which(name, path=environment["PATH"])
    if found is None or _in_project(found, root):
        raise Inconclusive(f"`{name}` is not installed outside the project")
    return found


def _restrict(limits: Limits) -> None:
    """A core dump would be written into the project. The limit on CPU time holds even if we are killed."""
    for kind, most in (
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_DATA, limits.memory_bytes),
        (resource.RLIMIT_CPU, math.ceil(limits.seconds) * 8),
    ):
        with suppress(ValueError, OSError):  # It is lower already, or this system has no such limit.
            resource.setrlimit(kind, (most, most))


def _collect(
    processes: list[subprocess.Popen[bytes]], received: dict[int, bytearray], limits: Limits, deadline: float
) -> str:
    """Fills `received` until every stage has ended. Returns the limit that was reached first, if any."""
    timed_out = f"timed out after {limits.seconds:g} s"
    with selectors.DefaultSelector() as selector:
        for descriptor in received:
            selector.register(descriptor, selectors.EVENT_READ)
        while selector.get_map():
            if time.monotonic() >= deadline:
                return timed_out
            for key, _ in selector.select(deadline - time.monotonic()):
                chunk = os.read(key.fd, 65536)
                if not chunk:
                    selector.unregister(key.fd)
                received[key.fd] += chunk
                if len(received[key.fd]) > limits.output_bytes:
                    return f"the output was cut at {limits.output_bytes} bytes"
    try:
        for process in processes:
            process.wait(max(deadline - time.monotonic(), 0))
    except subprocess.TimeoutExpired:
        return timed_out
    return ""


def _end_group(process: subprocess.Popen[bytes]) -> None:
    if process.returncode is None:  # Once it has been waited for, its number may be somebody else's.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
