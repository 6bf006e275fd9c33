"""A thorough run follows workspaces, the runners of package scripts, and the tasks of project managers."""

import json

import pytest
from support.linking import KNOWLEDGE, linked, programs, stops, thorough, write

from lintrules import hosts
from lintrules.link.runs import trace_runs
from lintrules.project import Project

NAMES = ("one", "two", "three", "four")


def manifest(name, **scripts):
    return json.dumps({"name": name, "workspaces": ["packages/*"] * (name == "root"), "scripts": scripts})


def reached(flow):
    return ", ".join(" ".join(one.argv) for one in flow.commands if one.program in NAMES)


WORKSPACE = {
    "package.json": manifest("root", **{"lint:a": "three", "lint:b:c": "four"}),
    "packages/a/package.json": manifest("@scope/a", test="one"),
    "packages/b/package.json": manifest("b", test="two", lint="three"),
    "packages/c/package.json": manifest("c"),
    "elsewhere/package.json": manifest("d", test="four"),
}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("npm test --workspaces --if-present", "one, two"),
        ("npm run test -w packages/b -- x", "two x"),
        ("npm --workspace=@scope/a test", "one"),
        ("npm test -w unknown", ""),
        ("pnpm -r test", "one, two"),
        ("pnpm --filter '!b' run test", "one"),
        ("pnpm -F './packages/*' test x", "one x, two x"),
        ("pnpm --filter a... test", "one"),
        ("yarn workspace b test", "two"),
        ("yarn workspaces foreach -Ap run test", "one, two"),
        ("yarn workspaces run lint", "three"),
        ("bun run lint:a", "three"),
        ("bun test", ""),
        ("node --run lint:a", "three"),
        ("turbo run test lint --filter=b", "two, three"),
        ("pnpm turbo test", "one, two"),
        ("turbo run test --dry-run", ""),
        ("npx lerna run test --stream", "one, two"),
        ("run-s 'lint:*'", "three"),
        ("npm-run-all -p 'lint:**'", "three, four"),
        ("concurrently -n a,b 'one x' npm:lint:a", "one x, three"),
        ("concurrently --success first one two", ""),
        ("for p in a b; do npm test --prefix packages/$p; done", "one, two"),
    ],
)
def test_package_scripts(tmp_path, line, expected):
    flow = thorough(tmp_path, f"set -e; {line}", WORKSPACE)
    assert reached(flow) == expected
    assert all(stops(flow, name) for name in NAMES if name in expected)


def test_pnpm_has_its_own_list_of_packages(tmp_path):
    files = {**WORKSPACE, "pnpm-workspace.yaml": "packages:\n- '**'\n- '!packages/a'\n"}
    assert reached(thorough(tmp_path, "pnpm -r test", files)) == "four, two"


def test_linting_follows_no_workspace(tmp_path):
    assert programs(linked(tmp_path, {"main.sh": "#!/bin/sh\npnpm -r test\n", **WORKSPACE})) == ["pnpm"]


def test_a_variable_on_the_command_line_beats_the_makefile(tmp_path):
    flow = thorough(
        tmp_path, "make TOOL=two", {"Makefile": "TOOL := one\nTOOL += x\nall:\n\t$(MAKE) b\nb:\n\t$(TOOL) y\n"}
    )
    assert reached(flow) == "two y"
    assert not any(context.has_unseen_code for context in flow.contexts)


@pytest.mark.parametrize(
    "makefile",
    [
        "TOOL := $(abspath bin/two)\nb: $(TOOL)\n\t$(TOOL)\n$(TOOL):\n\tone\n",
        "b: $(addprefix in-,x y)\nin-x:\n\tone\n$(addsuffix -y,in):\n\ttwo\n",
        "b: out.bin\n\ttwo\nout.bin: $(shell find src)\n\tone\n",
    ],
)
def test_prerequisites_that_functions_give(tmp_path, makefile):
    flow = thorough(tmp_path, "make b", {"Makefile": makefile})
    assert programs(flow) == ["make", "one", "two"]
    assert not any(context.has_unseen_code for context in flow.contexts)


def test_the_last_parameter_of_a_recipe_may_take_the_rest(tmp_path):
    flow = thorough(tmp_path, "just a x --fast k=v", {"justfile": "a first *rest:\n  one {{rest}} {{first}}\n"})
    assert reached(flow) == "one --fast k=v x"


PYPROJECT = """
[project]
name = "p"
version = "1"
[tool.hatch.envs.default]
skip-install = true
scripts = {a = "one {args:d}", all = ["a x", "- two"]}
[tool.hatch.envs.other.scripts]
b = ["three | four", "a"]
[tool.pdm.scripts]
pre_a = "two 'x | y'"
a = {cmd = ["one", "{args:d}"]}
all = {composite = ["a x", "three"]}
b = {shell = "three; four"}
[tool.poe.tasks]
a = "one"
all = ["a x", {shell = "two; three"}]
b = {sequence = ["a"], ignore_fail = true, deps = ["c"]}
c.cmd = '''two
  y'''
"""
TASKS = [
    ("hatch run a", "one d", "one"),
    ("hatch run all", "one d x, two", "one"),
    ("hatch run other:b", "three, four, one d", "one four"),
    ("pdm run a -k z", "two x | y, one -k z", "one two"),
    ("pdm run all", "two x | y, one x, three", "one two three"),
    ("pdm run b", "three, four", "four"),
    ("poe a -k z", "one -k z", "one"),
    ("poe all", "one x, two, three", "one three"),
    ("poe b", "two y, one", "two"),
]


@pytest.mark.parametrize(("line", "expected", "enforced"), TASKS)
def test_python_tasks(tmp_path, line, expected, enforced):
    flow = thorough(tmp_path, line, {"pyproject.toml": PYPROJECT})
    assert reached(flow) == expected
    assert [name for name in NAMES if name in expected and stops(flow, name)] == enforced.split()


MANAGERS = {
    "pixi.toml": """
[workspace]
channels = []
platforms = ["linux-64"]
[tasks]
a = "one; two"
test = {cmd = ["three", "x", "&&", "four"], depends-on = [{task = "a"}]}
twice = "one"
[feature.f.tasks]
b = "one\\ntwo ||\\nthree; four"
twice = "two"
[environments]
f = ["f"]
""",
    "mise.toml": """
[tasks]
a = {run = "one; two", alias = "short"}
all = {run = ["three", {task = "a"}, "four\\n"]}
"lint:x" = "one | two"
b = {depends = ["lint:*"], depends_post = ["c y"]}
c = "three"
other = {run = "one", shell = "node -e"}
""",
    "composer.json": json.dumps(
        {
            "scripts": {
                "a": "one; two",
                "all": ["Composer\\Config::disableProcessTimeout", "@a x", "@putenv A=1", "three"],
            }
        }
    ),
}
MANAGED = [
    ("pixi run a -k", "one, two -k", "two"),
    ("pixi run --frozen test", "one, two, three x, four", "two three four"),
    ("pixi run -e f b", "one, two, three, four", "four"),
    ("pixi run -e f twice", "", ""),
    ("mise short", "one, two", "one two"),
    ("mise run all z", "three, one, two, four z", "one two three four"),
    ("mise r b", "one, two, three y", "two three"),
    ("mise run other", "", ""),
    ("composer a", "one, two", "two"),
    ("composer run-script all z", "one, two x z, three z", "two three"),
    ("composer install", "", ""),
]


@pytest.mark.parametrize(("line", "expected", "enforced"), MANAGED)
def test_tasks_of_other_managers(tmp_path, line, expected, enforced):
    flow = thorough(tmp_path, line, MANAGERS)
    assert reached(flow) == expected
    assert [name for name in NAMES if name in programs(flow) and stops(flow, name)] == enforced.split()


PROJECT = {
    "Makefile": "a:\n\tone\nb:\n\ttwo\nc:\n\tthree\n",
    "tox.ini": "[tox]\nenvlist = py3{11,12}-unit\n[testenv]\ncommands =\n  unit: one\n  lint: two\n",
    "ci/a.sh": "#!/bin/sh\nfour\n",
    ".pre-commit-config.yaml": "repos:\n- repo: local\n  hooks:\n  - {id: a, entry: one, pass_filenames: false}\n"
    "  - {id: b, entry: two, pass_filenames: false}\n",
}


@pytest.mark.parametrize(
    ("matrix", "step", "expected"),
    [
        ("x: [a, b]", "run: 'make ${{ matrix.x }}'", "one, two"),
        ("x: [a c]", "run: 'make ${{ matrix.x }}'", "one, three"),
        ("x: [a, b]", "run: 'make $X', env: {X: '${{ matrix.x }}'}", "one, two"),
        ("x: [a, b]", "run: 'make ${{ matrix.x }}', if: matrix.x != 'a'", "two"),
        ("include: [{x: a}, {y: 1}]", "run: \"make ${{ matrix.x || 'c' }}\"", "one, three"),
        ("x: [make b]", "run: '${{ matrix.x }}'", "two"),
        ("x: [a]", "run: 'ci/${{ matrix.x }}.sh'", "four"),
        ("x: [py-unit, lint]", "run: tox, env: {TOXENV: '${{ matrix.x }}'}", "one, two"),
        ("x: '${{ fromJSON(vars.X) }}'", "run: 'tox -e ${{ matrix.x }}-unit'", "one"),
        ("x: '${{ fromJSON(vars.X) }}'", "run: 'make ${{ matrix.x }}'", ""),
        ("x: [a]", "uses: pre-commit/action@v3", "one, two"),
        ("x: [a]", "uses: pre-commit/action@v3, with: {extra_args: b --all-files}", "two"),
    ],
)
def test_a_step_of_a_matrix(tmp_path, matrix, step, expected):
    job = f"runs-on: ubuntu-latest, strategy: {{matrix: {{{matrix}}}}}, steps: [{{{step}}}]"
    path = ".github/workflows/ci.yml"
    project = Project(write(tmp_path, {**PROJECT, path: f"on: push\njobs:\n  test: {{{job}}}\n"}))
    [flow] = trace_runs(hosts.extract(project.read(path), project), project, KNOWLEDGE)
    assert reached(flow) == expected
    assert all(stops(flow, name) for name in NAMES if name in expected)
