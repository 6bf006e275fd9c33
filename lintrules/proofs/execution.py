"""Runs a row's stages. Output that is compared, or that a check must read again, goes through a scratch file."""

from __future__ import annotations

import os
import time

from lintrules.frontends.markdown.stages import Stage
from lintrules.proofs.arguments import Paths, command_line
from lintrules.proofs.inquiry import LISTING_BYTES, Inquiry
from lintrules.proofs.lookups import lookups
from lintrules.proofs.processes import Ending, Finished, run_pipeline


def execute(stages: list[Stage], paths: Paths, inquiry: Inquiry) -> Finished:
    """Adds the scratch files to `paths`. Raises Inconclusive or OSError if a stage cannot be started."""
    started = time.monotonic()
    endings: list[Ending] = []
    start = 0
    for end, stage in enumerate(stages, 1):
        is_last = end == len(stages)
        if not (is_last or stage.stands_for or (stages[end].is_fed and lookups(stages[end], stages))):
            continue
        commands = [command_line(each, paths) for each in stages[start:end]]
        limits = inquiry.limits if is_last else inquiry.limits._replace(output_bytes=LISTING_BYTES)
        source = input_file(stages, start, inquiry)
        finished = run_pipeline(commands, inquiry.root, inquiry.environment, limits, source, started)
        endings += finished.endings
        if is_last or finished.stopped:
            break
        with open(_kept(end, inquiry), "wb") as stream:
            stream.write(finished.output.encode(errors="surrogateescape"))
        if stage.stands_for:
            paths[stage.stands_for] = [_kept(end, inquiry)]
        start = end
    output = finished.output if is_last else ""
    for end, stage in enumerate(stages, 1):
        if stage.stands_for:
            names = _kept(end, inquiry), stage.stands_for.word.value
            output = output.replace(*names)
            endings = [ending._replace(errors=ending.errors.replace(*names)) for ending in endings]
    return Finished(output, endings, finished.stopped)


def input_file(stages: list[Stage], index: int, inquiry: Inquiry) -> str:
    """The standard input of a stage that starts a stretch of the pipeline."""
    return _kept(index, inquiry) if stages[index].is_fed else os.devnull


def _kept(index: int, inquiry: Inquiry) -> str:
    return os.path.join(inquiry.environment["TMPDIR"], f"output-{index:02}")
