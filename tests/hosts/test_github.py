import pytest
from support.hosts import code, comments, extract, options, place, repaired

PATH = ".github/workflows/ci.yml"


def workflow(root, step, job="runs-on: ubuntu-latest", top="", path=PATH):
    return extract(root, {path: f"{top}\njobs:\n  a:\n    {job}\n    steps:\n      - {step}\n"})


MATRIX = "runs-on: ${{ matrix.os }}\n    strategy: {matrix: {os: [%s], sh: [bash, pwsh]}}"


@pytest.mark.parametrize(
    ("step", "job", "expected"),
    [
        ("{run: a}", "runs-on: macos-14", "bash errexit"),
        ("{run: a, shell: bash}", "runs-on: windows-latest", "bash errexit pipefail"),
        ("{run: a, shell: sh}", "", "sh errexit"),
        ("{run: a, shell: 'bash -l {0}'}", "", "bash"),
        ("{run: a, shell: 'nix develop -c bash -e {0}'}", "", "bash errexit"),
        ("{run: a, shell: '${{ inputs.shell }}'}", "", "unknown"),
        ("""{run: a, shell: 'python3 -c "import guard; guard.run()" {0}'}""", "", "unknown"),
        ("{run: a, shell: '${{ matrix.sh }}'}", MATRIX % "ubuntu-latest", "bash errexit pipefail"),
        ("{run: a, env: {SHELLOPTS: pipefail}}", "", "bash errexit pipefail"),
        ("{run: a}", "container: node", "sh errexit"),
        ("{run: a}", "defaults: {run: {shell: bash}}", "bash errexit pipefail"),
        ("{run: a, shell: sh}", "defaults: {run: {shell: bash}}", "sh errexit"),
        ("{run: a}", MATRIX % "ubuntu-latest, windows-latest", "bash errexit"),
        ("{run: a, if: runner.os != 'Windows'}", MATRIX % "ubuntu-latest, windows-latest", "bash errexit"),
        ("{uses: nick-fields/retry@v3, with: {command: a}}", "", "bash"),
    ],
)
def test_shell(tmp_path, step, job, expected):
    assert [options(fragment) for fragment in workflow(tmp_path, step, job).fragments] == [expected]


@pytest.mark.parametrize(
    ("step", "job"),
    [
        ("{run: a}", "runs-on: [self-hosted, Windows]"),
        ("{run: a}", MATRIX % "windows-2022, windows-2025"),
        ("{run: a, if: runner.os == 'Windows'}", MATRIX % "ubuntu-latest, windows-latest"),
        ("{run: 'echo $env:PATH'}", "runs-on: ${{ inputs.os }}"),
        ("{run: a, shell: pwsh}", ""),
    ],
)
def test_foreign_steps_are_out_of_scope(tmp_path, step, job):
    found = workflow(tmp_path, step, job)
    assert (code(found), len(found.not_read)) == ([], 1)


def test_the_job_beats_the_workflow(tmp_path):
    found = workflow(tmp_path, "run: a", "defaults: {run: {shell: sh}}", "defaults: {run: {shell: bash}}")
    assert options(found.fragments[0]) == "sh errexit"


def test_python_step(tmp_path):
    assert workflow(tmp_path, "{run: pass, shell: python}").fragments[0].language == "python"


def test_expressions_are_holes(tmp_path):
    found = workflow(tmp_path, "run: a ${{ format('}}{0}', x) }} | b ${{ y }}")
    assert code(found) == ["a ? | b ?"]
    assert place(found.fragments[0], "| b") == (5, "| b")


@pytest.mark.parametrize(
    ("step", "advisory"),
    [
        ("{run: a, continue-on-error: true}", True),
        ("{run: a, continue-on-error: true, id: t}\n      - {run: b, if: steps.t.outcome == 'failure'}", True),
        ("{run: a, if: failure()}", False),
        ("{run: a, if: '!failure()'}", False),
        ("{run: a, if: always(), name: Dump logs}", False),
        ("{run: a, if: always(), name: Require every job}", False),
    ],
)
def test_advisory(tmp_path, step, advisory):
    assert workflow(tmp_path, step).fragments[0].advisory == advisory


def test_what_surrounds_a_step(tmp_path):
    content = """
        env: {A: top, B: top}
        jobs:
          a:
            steps:
              - uses: actions/checkout@v4
              - run: |
                  first
                  # in the script
              - uses: actions/download-artifact@v4
              # above
              - name: "Second # no comment"
                working-directory: ./web
                env: {B: own}
                run: | # beside
                  second
              # of the next
              - run: third
    """
    first, second, third = extract(tmp_path, {PATH: content}).fragments
    assert [comments(first), comments(second), comments(third)] == [[], ["above", "beside"], ["of the next"]]
    assert {name: value.content for name, value in second.variables.items()} == {"A": "top", "B": "own"}
    assert (first.folder, second.folder) == (".", "web")


def test_the_folder_is_unknown_where_the_project_is_not_the_workspace(tmp_path):
    elsewhere = workflow(tmp_path, "{uses: actions/checkout@v4, with: {path: src}}\n      - run: a")
    template = workflow(tmp_path, "run: a", path="templates/ci.yml")
    assert [elsewhere.fragments[0].folder, template.fragments[0].folder] == [None, None]


def test_composite_action(tmp_path):
    found = extract(tmp_path, {"action.yml": "runs: {using: composite, steps: [{run: a, shell: bash}]}"})
    assert options(found.fragments[0]) == "bash errexit pipefail"


def test_an_anchor_is_kept_once_for_each_shell(tmp_path):
    content = """
        jobs:
          a: {steps: [&step {run: a}]}
          b: {steps: [*step]}
          c: {container: node, steps: [*step]}
    """
    assert [options(each) for each in extract(tmp_path, {PATH: content}).fragments] == ["bash errexit", "sh errexit"]


@pytest.mark.parametrize("step", ["run: a | b", "name: x\n        run: |\n          a | b", "{run: a | b}"])
def test_the_repair_turns_pipefail_on(tmp_path, step):
    after = extract(tmp_path, {PATH: repaired(workflow(tmp_path, step).fragments[0])})
    assert (code(after), options(after.fragments[0])) == (["a | b"], "bash errexit pipefail")


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("a | b", "set -o pipefail; a | b"),
        ("'a | b'", "set -o pipefail; a | b"),
        (">\n          a | b", "set -o pipefail; a | b"),
        ("|\n          a | b", "set -o pipefail\na | b"),
    ],
)
def test_the_repair_keeps_a_custom_shell(tmp_path, script, expected):
    before = workflow(tmp_path, f"shell: bash -l {{0}}\n        run: {script}")
    assert code(extract(tmp_path, {PATH: repaired(before.fragments[0])})) == [expected]
