"""One stub fails in a generated project. What the linked graph predicts must be what bash, dash and make then do."""

import os
import re
import subprocess
from collections import Counter

from support.generated_projects import Generated
from support.linking import linked
from support.programs import needs

from lintrules.analysis.supposition import Supposition
from lintrules.ir.evaluation import Failed
from lintrules.ir.graph import Act

SEEDS = range(*map(int, os.environ.get("HONESTLINT_SEEDS", "0 250").split()))
STUBS_TRIED = 3
STUB = '#!/bin/sh\necho "${0##*/}" >&2\n[ "${0##*/}" != "$FAILING" ] || exit 3\necho line\n'


def really(root, generated, failing):
    """Whether the run passes, and which stubs and markers it comes to."""
    environment = {"PATH": f"{root}/bin:{os.environ['PATH']}", "FAILING": failing}
    done = subprocess.run(
        generated.command.split(), cwd=root, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert not re.search("not found|[Ss]yntax", done.stderr), done.stderr
    return done.returncode == 0, re.findall(r"(?m)^[sm]\d+$", done.stderr)


def predicted(flow, failing):
    """The same, with None for what is not known. Only markers that stand after the stub are asked about."""
    stub = next(command for command in flow.commands if command.program == failing)
    supposed = Supposition({stub.ok: Failed(3), stub.reply: ""})
    markers = {}
    is_open = False
    for effect in flow.root.effects():
        if effect.order > stub.order:
            runs = supposed.reaches(effect) and supposed.runs(effect.region)
            if effect.act is Act.RUN and re.fullmatch(r"echo m\d+", " ".join(effect.argv)):
                markers[effect.argv[1]] = None if runs and is_open else runs
            # After a way out that may or may not be taken, nothing is sure to run.
            is_open |= runs is None and effect.act in (Act.EXIT, Act.RETURN, Act.BREAK, Act.CONTINUE)
            is_open |= runs is not False and effect.name == "errexit" and supposed.truth(effect.value) is None
    return supposed.truth(flow.commands[0].ok), markers


def compare(root, seed, tally):
    generated = Generated(seed)
    stubs = {f"bin/{name}": STUB for name in generated.stubs}
    flow = linked(root, {"main.sh": f"#!/bin/sh\n{generated.command}\n", **generated.files, **stubs})
    passes, reached = really(root, generated, "")
    # The analysis asks what one failure changes in a run that is otherwise well.
    traced = {command.program for command in flow.commands}
    for failing in [name for name in generated.stubs if name in reached and name in traced][: STUBS_TRIED * passes]:
        passes, reached_now = really(root, generated, failing)
        end, markers = predicted(flow, failing)
        tally["ends"] += 1
        tally["decided ends"] += end is not None
        tally["failures"] += not passes
        tally["foreseen failures"] += end is False
        tally["markers"] += len(markers)
        tally["decided markers"] += sum(runs is not None for runs in markers.values())
        wrong = [name for name, runs in markers.items() if runs is not None and runs != (name in reached_now)]
        wrong += ["the status"] * (end is not None and end != passes)
        if wrong:
            files = "\n".join(f"--- {name}\n{content}" for name, content in generated.files.items())
            yield f"seed {seed}: with {failing} failing, `{generated.command}` differs in {wrong}\n{files}"


@needs("bash", "dash", "make")
def test_the_predicted_end_is_the_real_one(tmp_path):
    tally = Counter()
    wrong = [report for seed in SEEDS for report in compare(tmp_path / str(seed), seed, tally)]
    assert not wrong, f"{len(wrong)} wrong predictions. The shortest: {min(wrong, key=len)}"
    assert tally["ends"] > 2 * len(SEEDS) and tally["failures"] > len(SEEDS) / 3, tally
    # A failure that is not foreseen would be a false finding. Most open ends hang on the other stubs, which pass.
    assert tally["foreseen failures"] >= 0.98 * tally["failures"], tally
    assert tally["decided ends"] >= 0.22 * tally["ends"], tally
    assert tally["decided markers"] >= 0.45 * tally["markers"], tally
