"""Finds the documents, and gives each proof row its result."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from tempfile import TemporaryDirectory

from lintrules.engine.config import Configs, Overrides
from lintrules.engine.discovery import Discovery, Target
from lintrules.engine.reading import Unreadable, read_text
from lintrules.frontends.markdown.proofs import Proof, ProofRow, proof_rows, read_proof
from lintrules.frontends.markdown.refusal import Refusal
from lintrules.frontends.markdown.stages import Stage, allowed_stages
from lintrules.hosts import host_of
from lintrules.proofs.arguments import resolve_paths
from lintrules.proofs.errors import Inconclusive
from lintrules.proofs.execution import execute
from lintrules.proofs.exposure import reads_only_tracked
from lintrules.proofs.grounds import check_grounds
from lintrules.proofs.inquiry import Inquiry
from lintrules.proofs.processes import Limits, scrubbed_environment
from lintrules.proofs.redaction import HIDDEN, names_secret, redact
from lintrules.proofs.repository import git_environment
from lintrules.proofs.results import WITHHELD, Document, RowResult, Verification
from lintrules.proofs.verdicts import Verdict, judge
from lintrules.text import SourceFile

KEPT_CHARACTERS = 2000
VALUE_CHARACTERS = 12
"""A longer number is more likely a key or an account than a count."""


def verify_paths(paths: Sequence[str], show_output: bool, overrides: Overrides) -> Verification:
    """Raises UsageError."""
    discovery = Discovery(Configs(overrides))
    discovery.add_paths(paths)
    targets = [target for target in discovery.targets if _may_hold_proofs(target.job.path)]
    return Verification([_verify_target(target, show_output) for target in targets])


def _may_hold_proofs(path: str) -> bool:
    """A folder is among the targets only if it could not be listed."""
    return host_of(path, b"") == "markdown" or os.path.isdir(path)


def _verify_target(target: Target, show_output: bool) -> Document:
    path, root = target.job.path, target.job.root
    if target.problem:
        return Document(path, root, [], target.problem)
    try:
        return verify_document(SourceFile(path, read_text(path)), root, Limits(), show_output)
    except Unreadable as error:
        return Document(path, root, [], str(error))


def verify_document(file: SourceFile, root: str, limits: Limits, show_output: bool) -> Document:
    return Document(file.path, root, [_verify_row(row, root, limits, show_output) for row in proof_rows(file.text)])


def _verify_row(row: ProofRow, root: str, limits: Limits, show_output: bool) -> RowResult:
    verdict, command, value = Verdict("manual"), "", ""
    try:
        if not row.is_manual:
            proof = read_proof(row)
            command = proof.command.content
            verdict, value = _run(proof, root, limits, show_output)
    except Refusal as refusal:
        verdict = Verdict("unrunnable", refusal.reason)
    except Inconclusive as error:
        verdict = Verdict("ambiguous", str(error))
    except OSError as error:
        verdict = Verdict("ambiguous", f"the command could not be started: {error}")
    texts = map(_kept, (verdict.reason, verdict.output, verdict.complaint, value))
    return RowResult(row.text.span().line, _kept(row.fact.content), _kept(command), verdict.result, *texts)


def _run(proof: Proof, root: str, limits: Limits, show_output: bool) -> tuple[Verdict, str]:
    """The verdict as it may be printed, and the number or truth value that was compared, if any."""
    stages = allowed_stages(proof.command)
    paths = resolve_paths(stages, root)
    with TemporaryDirectory(prefix="honestlint-") as scratch:
        environment, has_git = scrubbed_environment(root, scratch), True
        try:
            environment = git_environment(root, scratch, environment, limits)
        except (Inconclusive, OSError):
            if any(stage.program.name.startswith("git ") for stage in stages):
                raise
            has_git = False
        inquiry = Inquiry(root, environment, limits)
        verdict = judge(stages, execute(stages, paths, inquiry), proof.expectation)
        if verdict.result != "ambiguous":
            check_grounds(stages, paths, inquiry, verdict.result == "fresh")
        output, expectation = verdict.output, proof.expectation
        if _picks_secret(stages, output):
            reason = "expected another value" if verdict.result == "drifted" else verdict.reason
            verdict = verdict._replace(reason=reason, output=HIDDEN)
        elif expectation and verdict.result != "ambiguous":
            if expectation.compares(output) and len(output) <= VALUE_CHARACTERS:
                return verdict, output
            if verdict.result == "fresh" and output in expectation.source:  # The document has told it already.
                return verdict, ""
        if show_output or (has_git and reads_only_tracked(stages, paths, inquiry)):
            return verdict, ""
    hidden = verdict.output if verdict.output in ("", HIDDEN) else WITHHELD
    return verdict._replace(output=hidden, complaint=verdict.complaint and WITHHELD), ""


def _picks_secret(stages: list[Stage], output: str) -> bool:
    """`jq .password` and `grep TOKEN f | cut ..` print a value without the name that would give it away."""
    if re.fullmatch(r"[0-9]{0,5}|true|false|null", output):
        return False
    extracts = any(
        stage.program.first == "jq" or stage.program.name == "cut" or stage.has(frozenset({"-o"})) for stage in stages
    )
    selectors = (argument for stage in stages for argument in stage.arguments if argument.kind in ("text", "jq"))
    return extracts and any(names_secret(selector.word.value) for selector in selectors)


def _kept(text: str) -> str:
    text = redact(text)
    if len(text) <= KEPT_CHARACTERS:
        return text
    return f"{text[:KEPT_CHARACTERS]} [first {KEPT_CHARACTERS} of {len(text)} characters]"
