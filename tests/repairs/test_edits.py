"""Which edit is offered where. test_before_and_after.py runs them."""

import json

import pytest
from support.linting import fixed, lint

BASH = "#!/bin/bash\nset -e\n"
PIPE = "npm ci | tail"
ALONE = f"(set -o pipefail; {PIPE})"
WORKFLOW = ".github/workflows/a.yml"
NO_CHANGES = 'bad=$(git diff --name-only main)\nif [ -n "$bad" ]; then exit 1; fi\n'
PYTHON = (
    "import subprocess, sys\ndone = subprocess.run(%s, capture_output=True, text=True)\n"
    'if done.stdout:\n    sys.exit(1)\nprint("ok")\n'
)


def workflow(step, job="runs-on: ubuntu-latest"):
    return f"on: push\njobs:\n  a:\n    {job}\n    steps:\n      - {step}\n"


def test_pipefail_goes_below_the_header_that_a_scheduler_reads(tmp_path):
    header = "#!/bin/bash\n#SBATCH --time=5\n"
    assert fixed(tmp_path, {"a.sh": f"{header}{PIPE}\n"}, unsafe=True)["a.sh"] == f"{header}set -o pipefail\n{PIPE}\n"


@pytest.mark.parametrize(
    "other",
    [
        "n=$(ls | grep x | wc -l)",
        "n=$(( $(ls | grep x | wc -l) ))",
        "yes | head -n 1",
        "if make | grep -q FAILED; then exit 1; fi",
        '. "$PROFILE"',
        '"$@"',
        "unused() { ls | wc -l; }",
        '[[ ${BASH_SOURCE[0]} == "$0" ]] || return',
    ],
)
def test_pipefail_stays_in_one_pipeline_if_it_could_harm_another(tmp_path, other):
    files = {"a.sh": f"{BASH}{other}\n{PIPE}\n"}
    assert fixed(tmp_path, files, unsafe=True)["a.sh"] == f"{BASH}{other}\n{ALONE}\n"
    assert "this pipeline alone" in lint(tmp_path, files)[-1].help


@pytest.mark.parametrize(
    ("name", "before", "old", "new"),
    [
        ("Makefile", f"SHELL := env A=b bash\nt:\n\t@{PIPE}\n", PIPE, f"set -o pipefail; {PIPE}"),
        ("Dockerfile", f'FROM a\nSHELL ["conda", "run", "-n", "e", "bash", "-c"]\nRUN {PIPE}\n', PIPE, None),
        ("Taskfile.yml", f"version: '3'\ntasks:\n  a:\n    cmds:\n      - {PIPE}\n", PIPE, None),
        ("justfile", f"set shell := ['bash', '-O', 'globstar', '-c']\na:\n  {PIPE}\n", PIPE, None),
        (".travis.yml", f"script:\n  - {PIPE}\n", PIPE, ALONE),
        ("a.sh", f'{BASH}bash --norc -c "{PIPE}"\n', "-c", "-o pipefail -c"),
        (WORKFLOW, workflow(f"run: {PIPE}"), "run: ", "shell: bash\n        run: "),
        (
            "a.sh",
            f"{BASH}export {NO_CHANGES}",
            "export bad=$(git diff --name-only main)",
            "bad=$(git diff --name-only main); export bad",
        ),
    ],
)
def test_the_edit_keeps_the_rest(tmp_path, name, before, old, new):
    after = before.replace(old, new or f"set -o pipefail; {old}")
    assert fixed(tmp_path, {name: before}, unsafe=True)[name] == after


@pytest.mark.parametrize(
    "files",
    [
        {"a.sh": f"{BASH}if pytest 2>&1 | grep FAILED; then exit 1; fi\necho all passed\n"},
        {"a.sh": f"{BASH}{PIPE} && make check\necho done\n"},
        {"a.sh": f"{BASH}export SHELLOPTS\n{PIPE}\n"},
        {"lib.sh": f"{BASH}{PIPE}\n", "a.sh": f"{BASH}. ./lib.sh\n"},
        {"Makefile": f"t:\n\t{PIPE}\n"},
        {"Makefile": f"SHELL := bash\ndefine m\necho a\n{PIPE}\nendef\nt:\n\t$(m)\n"},
        {"Makefile": "SHELL := bash\nCI = 1\nt:\n\t$(if $(CI),npm ci,yarn) | tail\n"},
        {WORKFLOW: workflow(f"run: {PIPE}\n        shell: ${{{{ inputs.shell }}}}")},
        {"package.json": json.dumps({"scripts": {"test": PIPE}})},
        {"Dockerfile": f"FROM python:${{TAG}}\nRUN {PIPE}\n"},
        {"Dockerfile": f'FROM debian\nRUN ["bash", "-c", "{PIPE}"]\n'},
        {"Containerfile": f'FROM debian\nSHELL ["/bin/bash", "-c"]\nRUN {PIPE}\n'},
        {WORKFLOW: workflow(f"run: {PIPE}", "runs-on: self-hosted")},
        {WORKFLOW: workflow(f"run: {PIPE}", "runs-on: ${{ matrix.os }}\n    strategy: {matrix: {os: [macos, win]}}")},
        {"Taskfile.yml": "version: '3'\ntasks:\n  a:\n    cmd: '{{if .A}}npm ci{{else}}yarn{{end}} | tail'\n"},
        {"a.sh": f'{BASH}[ -n "$CHECK" ] && \\\n  export {NO_CHANGES}'},
        {"a.sh": f"{BASH}set -o pipefail\nexport {NO_CHANGES.replace('main)', 'main | grep -v gen)')}"},
        {"a.sh": f"{BASH}set -o pipefail\nif kubectl logs -f web | grep -q Ready; then echo up; else exit 1; fi\n"},
        {"a.sh": f'{BASH}n=$(test -d out && ls out | grep -c x || echo 0)\necho "n=$n" >> "$GITHUB_OUTPUT"\n'},
        {"a.sh": f"{BASH}make && ! grep -q x log\n! ./tidy.sh\necho done\n"},
        {"a.sh": f"{BASH}{PIPE}\n", "Makefile": "all:\n\tsh a.sh\n"},
        {"a.sh": f"{BASH}for i in 1 2 3; do\n  {PIPE}\n  if [ -d node_modules ]; then break; fi\ndone\n"},
        {"a.sh": f"{BASH}! grep -v '^#' conf.in > conf\ncat conf\n"},
        {"a.sh": f"{BASH}! grep -c WARN log\necho done\n"},
        {"a.sh": f'{BASH}n=$(echo "$1" | sudo grep -c x || echo 0)\n[ "$n" -lt 1 ] && exit 1\n'},
        {"a.py": PYTHON % '["git", "diff", "/tmp/a", "/tmp/b"]'},
        {"a.py": PYTHON % '["git", "diff", "--exit-code", "main"]'},
    ],
)
def test_where_an_edit_might_do_harm_there_is_only_help(tmp_path, files):
    findings = lint(tmp_path, files, strict=True)
    assert findings
    assert [finding.fix for finding in findings if finding.fix] == []


@pytest.mark.parametrize(
    ("name", "caller", "may_be_sourced"),
    [
        ("steps/a.sh", 'for f in steps/*.sh; do . "$f"; done', True),
        ("steps/a.sh", '. "./steps/${1:-a}.sh"', True),
        ("etc/profile.d/a.sh", "", True),
        ("steps/a.sh", '. "$(dirname "$0")/other.sh"; bash steps/a.sh; ssh host steps/a.sh', False),
    ],
)
def test_a_script_that_may_be_sourced_keeps_its_option_to_itself(tmp_path, name, caller, may_be_sourced):
    files = {name: f"{BASH}{PIPE}\n", "main.sh": f"{BASH}{caller}\n"}
    assert (ALONE in fixed(tmp_path, files, unsafe=True)[name]) == may_be_sourced


@pytest.mark.parametrize("shebang", ["", "#!/bin/bash\n"])
def test_a_library_is_not_told_to_change_its_callers(tmp_path, shebang):
    files = {"lib.sh": f"{shebang}prepare() {{\n  {PIPE}\n}}\n", "a.sh": f"{BASH}. ./lib.sh\n"}
    (finding,) = lint(tmp_path, files, strict=True)
    assert "this pipeline alone" in finding.help


def test_only_a_command_that_never_answers_by_its_status_is_split_safely(tmp_path):
    built = "f() {\n  local out=$(make build)\n  if [ $? -ne 0 ]; then exit 1; fi\n}\nf\n"
    findings = lint(tmp_path, {"a.sh": f"{BASH}export {NO_CHANGES}", "b.sh": BASH + built})
    assert [finding.fix.safe for finding in findings] == [True, False]


def test_a_containerfile_may_not_get_pipefail_from_its_shell(tmp_path):
    content = f'FROM debian\nSHELL ["/bin/bash", "-o", "pipefail", "-c"]\nRUN {PIPE}\n'
    (finding,) = lint(tmp_path, {"Containerfile": content, "Dockerfile": content}, strict=True)
    assert finding.location.path.endswith("Containerfile")
    assert finding.strict
    assert "Podman" in finding.help
