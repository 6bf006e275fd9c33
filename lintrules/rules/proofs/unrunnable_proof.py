"""A row of a proof table has a proof that cannot be run.

A proof table has a `Re-verify` column, or a `Verify` or `Proof` column beside a `Fact` or `Claim` column. It makes
every fact in it look checked, but a cell that is empty, is prose, or needs a shell will never notice that its fact
has changed. Give each row one command in backticks and `(expect VALUE)`, or start the cell with `manual`.

The rule runs nothing. It reports the rows that `honestlint verify` refuses, by the same allowlist.

## Bad

```markdown docs/service.md
| Fact | Re-verify | Drift looks like |
|---|---|---|
| The port is 8080 | look in the settings file | Another port |
```

## Good

```markdown docs/service.md
| Fact | Re-verify | Drift looks like |
|---|---|---|
| The port is 8080 | `grep -c '^port = 8080$' settings.ini` (expect 1) | 0 |
| The sample is current | `cmp settings.ini settings.sample.ini` (expect true) | They differ |
| Support prefers email | manual | Tickets arrive by phone |
```

## Given

```ini settings.ini
port = 8080
```

```ini settings.sample.ini
port = 8080
```
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from lintrules.analysis.evidence import Likelihood, SinkKind
from lintrules.analysis.hazard import Hazard, Mark, Reaches, Repair, Source

if TYPE_CHECKING:
    from lintrules.frontends.markdown.words import Word
    from lintrules.ir.graph import Flow
    from lintrules.project import Project

PYTHON_SIGNS = ()


def hazards(flow: Flow) -> Iterator[Hazard]:
    if flow.fragment.language != "markdown":
        return
    # Imported here so that `hook` and `-c`, which see no Markdown, start faster.
    from lintrules.frontends.markdown.confinement import confine
    from lintrules.frontends.markdown.proofs import proof_rows, read_proof
    from lintrules.frontends.markdown.refusal import Refusal
    from lintrules.frontends.markdown.stages import allowed_stages

    for row in proof_rows(flow.fragment.text):
        if row.is_manual:
            continue
        try:
            for stage in allowed_stages(read_proof(row).command):
                for argument in stage.arguments:
                    if argument.is_path:
                        confine(argument, _matches(argument.word, flow.project), flow.project.root)
        except Refusal as refusal:
            at, fact = refusal.at.span(), row.fact.span()
            yield Hazard(
                Source(flow.root, Likelihood.CERTAIN),
                Mark(at, "`honestlint verify` cannot run this"),
                Reaches(SinkKind.ALL_CLEAR),
                f"the fact looks checked, but {refusal.reason}",
                Repair(f"{refusal.repair}; or start the cell with `manual`"),
                related=(Mark(fact, "nothing notices if this changes"),)
                if fact.end > fact.start and not fact.overlaps(at)
                else (),
            )


def _matches(word: Word, project: Project) -> list[str]:
    """The project's files that `verify` would put in place of a glob, which skips names that start with a dot."""
    if word.glob is None:
        project.kind(word.value)  # Recorded, so that the document is linted again when the path changes.
        return []
    pattern = word.glob.removeprefix("./")
    written = pattern.split("/")
    return [
        path for path in project.glob(pattern) if all(name in written for name in path.split("/") if name[:1] == ".")
    ]
