"""Does what each help line says, and runs the result on healthy input and with a command failing."""

import json
import shutil
import subprocess

import pytest
from support.linting import lint
from support.programs import needs
from support.worlds import Stage

pytestmark = needs("bash", "busybox", "dash", "just", "make", "npm", "task", "zsh")

PIPE = "pytest | cat"
BASH = "#!/bin/bash\n"
TASK = "version: '3'\ntasks:\n  all:\n    cmds:\n      - |\n        %s\n"
GATE = "if pytest | grep FAILED; then exit 1; fi\necho all passed\n"
RUNNERS = {
    "a.sh": ["bash", "a.sh"],
    "b.sh": ["dash", "b.sh"],
    "Makefile": [shutil.which("make"), "-s"],
    "justfile": ["just"],
    "Taskfile.yml": ["task", "-s", "all"],
    "package.json": [shutil.which("npm"), "--no-update-notifier", "-s", "test", "--", "-n"],
}


def package(script):
    return json.dumps({"scripts": {"test": script}})


@pytest.mark.parametrize(
    ("name", "before", "words", "after"),
    [
        ("Makefile", f"t:\n\t{PIPE}\n", "`bash -o pipefail -c '...'`", f"t:\n\tbash -o pipefail -c '{PIPE}'\n"),
        ("justfile", f"t:\n  {PIPE}\n", "`bash -uo pipefail -c '...'`", f"t:\n  bash -uo pipefail -c '{PIPE}'\n"),
        (
            "package.json",
            package(PIPE),
            """`bash -o pipefail -c '... "$@"' bash`""",
            package(f"""bash -o pipefail -c '{PIPE} "$@"' bash"""),
        ),
        ("a.sh", f"{BASH}sh -c '{PIPE}'\n", "`bash -o pipefail` in place", f"{BASH}bash -o pipefail -c '{PIPE}'\n"),
        (
            "a.sh",
            f"{BASH}{PIPE}\necho all passed\n",
            "then add `|| exit`",
            f"{BASH}set -o pipefail\n{PIPE} || exit\necho all passed\n",
        ),
        ("a.sh", f"{BASH}pytest | head -20\n", "`sed -n 1,20p`", f"{BASH}set -o pipefail\npytest | sed -n 1,20p\n"),
        (
            "b.sh",
            "#!/bin/sh\nset -e\npytest | grep -v skipped | cat\n",
            "`cmd >out.txt || exit`",
            "#!/bin/sh\nset -e\npytest >out.txt || exit\ngrep -v skipped out.txt | cat\n",
        ),
        (
            "Taskfile.yml",
            TASK % f"{PIPE}; exit ${{PIPESTATUS[0]}}",
            "`cmd >out.txt || exit`",
            TASK % "pytest >out.txt || exit; cat out.txt",
        ),
        (
            "a.sh",
            f"{BASH}zsh -c '{PIPE}; exit ${{PIPESTATUS[0]}}'\n",
            "`${pipestatus[1]}`",
            f"{BASH}zsh -c '{PIPE}; exit ${{pipestatus[1]}}'\n",
        ),
        ("a.sh", f"{BASH}pytest | sed /passed/q\n", "`cmd >out.txt", f"{BASH}pytest >o || exit\nsed /passed/q o\n"),
        (
            "Makefile",
            "SHELL := bash\nRUN = @pytest\nt:\n\t$(RUN) | cat\n",
            "with the `@` moved to the front",
            "SHELL := bash\nRUN = pytest\nt:\n\t@set -o pipefail; $(RUN) | cat\n",
        ),
        (
            "a.sh",
            f'{BASH}n=$(pytest | grep -c skipped || echo 0)\nif [ "$n" -gt 0 ]; then exit 1; fi\n',
            "`out=$(cmd) || exit`",
            f'{BASH}out=$(pytest) || exit\nn=$(grep -c skipped <<<"$out" || true)\n[ "$n" -eq 0 ]\n',
        ),
        (
            "a.sh",
            f"{BASH}set -e\nfor i in 1 2; do\n  {PIPE}\n  [ -d . ] && exit 0\ndone\nexit 1\n",
            "`if cmd >out.txt; then ..`",
            f"{BASH}set -e\nfor i in 1 2; do\n  if pytest >o; then cat o; exit 0; fi\ndone\nexit 1\n",
        ),
        ("b.sh", f"#!/bin/sh\n{PIPE}\nexit $PIPESTATUS\n", "run it with bash", None),
        (
            "a.sh",
            f"{BASH}pytest\necho all passed\n",
            "`|| exit` after each",
            f"{BASH}pytest || exit\necho all passed\n",
        ),
    ],
)
def test_following_the_help_shows_the_failure_and_changes_no_healthy_run(tmp_path, name, before, words, after):
    stage, command = Stage(tmp_path), RUNNERS[name]
    assert words in lint(tmp_path / "before", {name: before}, strict=True)[0].help
    repaired, repaired_command = (
        after or before.replace("#!/bin/sh", "#!/bin/bash"),
        command if after else ["bash", name],
    )
    assert lint(tmp_path / "after", {name: repaired}, strict=True) == []
    assert stage.run({name: repaired}, repaired_command, "clean") == stage.run({name: before}, command, "clean")
    assert stage.run({name: before}, command, "clean", "pytest").status == 0
    assert stage.run({name: repaired}, repaired_command, "clean", "pytest").status


def test_a_gate_that_searches_the_output_is_not_told_to_use_pipefail(tmp_path):
    (finding,) = lint(tmp_path, {"a.sh": f"{BASH}set -e\n{GATE}"}, strict=True)
    assert "pipefail" not in finding.help


@pytest.mark.parametrize(
    ("image", "words", "shell", "line"),
    [
        ("alpine", "`set -o pipefail;`", ["busybox", "sh"], "set -o pipefail; %s"),
        ("debian", "`bash -o pipefail -c '...'`", ["dash"], "bash -o pipefail -c '%s'"),
    ],
)
def test_the_help_for_an_image_suits_its_shell(tmp_path, image, words, shell, line):
    assert words in lint(tmp_path, {"Dockerfile": f"FROM {image}\nRUN {PIPE}\n"})[0].help
    assert lint(tmp_path, {"Dockerfile": f"FROM {image}\nRUN {line % PIPE}\n"}, strict=True) == []
    stage, command = Stage(tmp_path), [*shell, "-c", line % PIPE]
    assert [stage.run({}, command, "clean", broken).status for broken in ("", "pytest")] == [0, 2]


def test_the_help_for_a_followed_log_still_ends(tmp_path):
    script = f"{BASH}set -euo pipefail\nif %s; then echo up; else exit 1; fi\n"
    (finding,) = lint(tmp_path, {"a.sh": script % "kubectl logs -f web | grep -q Ready"})
    assert "`reader < <(writer)`" in finding.help
    stage, files = Stage(tmp_path), {"a.sh": script % "grep -q Ready < <(kubectl logs -f web)"}
    assert [stage.run(files, ["bash", "a.sh"], "clean", broken).status for broken in ("", "kubectl")] == [0, 1]


@pytest.mark.parametrize(
    ("before", "words", "after", "numbers"),
    [
        ('n=$(grep -c a "$1" || echo 0)', "`n=$(..) || n=0`", 'n=$(grep -c a "$1") || n=0', [0, 2, 0]),
        (
            'x=$(cat "$1"); n=$(echo "$x" | wc -l)',
            """`printf %s "$x" | awk 'END { print NR }'`""",
            """x=$(cat "$1"); n=$(printf %s "$x" | awk 'END { print NR }')""",
            [0, 3, 0],
        ),
    ],
)
def test_the_help_for_a_count_gives_the_right_number(tmp_path, before, words, after, numbers):
    use = '\n[ "$n" -eq 0 ] && echo none >&2\necho "$n"\n'
    files = {"a.sh": BASH + before + use, "empty": "", "gap": "a\n\na\n"}
    assert words in lint(tmp_path, files, strict=True, select="miscounted-lines")[0].help
    runs = (["bash", "-c", after + use, "-", name] for name in ("empty", "gap", "absent"))
    assert [int(subprocess.run(run, cwd=tmp_path, capture_output=True).stdout) for run in runs] == numbers


def test_the_help_for_a_negation_in_a_list_keeps_the_guard(tmp_path):
    script = f'{BASH}set -e\n[ -n "$1" ] && %s\necho done\n'
    findings = lint(tmp_path, {"a.sh": script % "! grep -q fixup history"}, strict=True, select="vacuous-pass")
    assert ["`{ ! cmd || exit 1; }`" in finding.help for finding in findings] == [True]
    stage, files = Stage(tmp_path), {"a.sh": script % "{ ! grep -q fixup history || exit 1; }"}
    runs = [("", "findings"), ("on", "clean"), ("on", "findings")]
    assert [stage.run(files, ["bash", "a.sh", guard], world).status for guard, world in runs] == [0, 0, 1]
