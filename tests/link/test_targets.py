"""A target, a task, a package script and an image are each one run."""

import json

import pytest
from support.linking import command, failing, flows_of, linked, programs, stops, write

from lintrules import hosts
from lintrules.analysis.supposition import Supposition
from lintrules.ir.graph import Act
from lintrules.project import Project
from lintrules.text import SourceFile

MAKEFILE = """\
.PHONY: all a.b
all: left right
left: base
\t-ignored
\tone
right: base | out.txt
\ttwo
base:
\tzero
out.txt:
\tgenerate | sort > $@
a.b:
\tthree
%.gz: %
\tpack $< | cat > $@
\ttest -s $@
V := $(shell version)
"""


def stores(flow):
    return [effect for effect in flow.effects[Act.STORE] if effect.region is flow.root]


def test_prerequisites_run_first_and_once(tmp_path):
    flow = linked(tmp_path, {"Makefile": MAKEFILE}, "all")
    assert flow.fragment.language == "plan"
    assert programs(flow) == ["zero", "ignored", "one", "generate", "sort", "two"]
    assert all(Supposition({}).runs(one.region) for one in flow.commands)


def test_a_failed_line_ends_the_run_unless_it_is_ignored(tmp_path):
    flow = linked(tmp_path, {"Makefile": MAKEFILE}, "all")
    assert [stops(flow, name) for name in ("zero", "ignored", "generate")] == [True, False, False]
    assert not failing(flow, "zero").reaches(command(flow, "two"))
    assert failing(flow, "ignored").reaches(command(flow, "two"))


def test_only_the_last_line_counts_in_one_shell(tmp_path):
    flow = linked(tmp_path, {"Makefile": ".ONESHELL:\nall:\n\tone\n\ttwo\n"})
    assert (stops(flow, "one"), stops(flow, "two")) == (False, True)


def test_a_target_that_is_a_file_is_a_product(tmp_path):
    flow = linked(tmp_path, {"Makefile": MAKEFILE}, "out.txt")
    (store,) = stores(flow)
    assert store.name == "target" and failing(flow, "generate").value(store.value) == ""
    assert not stores(linked(tmp_path, {"Makefile": MAKEFILE}, "a.b"))
    assert not stores(linked(tmp_path, {"Makefile": MAKEFILE}, "base"))


def test_two_uses_of_an_unknown_variable_name_one_file(tmp_path):
    assert stops(linked(tmp_path, {"Makefile": MAKEFILE}, "%.gz"), "pack")


def test_prerequisites_come_from_included_files(tmp_path):
    files = {"b.mk": "b: a\n\ttwo\n", "Makefile": "include a.mk b.mk\n", "a.mk": "a:\n\tone\n"}
    assert programs(linked(tmp_path, files)) == ["one", "two"]


def test_a_circle_and_a_long_chain_are_unseen_code(tmp_path):
    chain = "".join(f"t{index}: t{index + 1}\n\tstep\n" for index in range(60))
    assert any(context.has_unseen_code for context in linked(tmp_path, {"Makefile": chain}).contexts)
    circle = "version: '3'\ntasks:\n  a:\n    cmds: [one, {task: a}]\n"
    flow = linked(tmp_path, {"Taskfile.yml": circle})
    assert programs(flow) == ["one"] and flow.contexts[-1].has_unseen_code


def test_just_runs_dependencies_before_and_after(tmp_path):
    justfile = 'all: (first "last") && last\n  -ignored\nfirst x:\n  one\nlast:\n  two\n'
    flow = linked(tmp_path, {"justfile": justfile})
    assert programs(flow) == ["one", "ignored", "two"]
    assert [stops(flow, name) for name in programs(flow)] == [True, False, True]


def test_task_runs_what_is_deferred_after_a_failure(tmp_path):
    taskfile = """
    version: '3'
    tasks:
      all:
        deps: [first]
        cmds: [{defer: cleanup}, {task: other, ignore_error: true}, main, after]
      first: one
      other: [two, three]
    """
    flow = linked(tmp_path, {"Taskfile.yml": taskfile})
    assert programs(flow) == ["one", "two", "three", "main", "after", "cleanup"]
    assert [name for name in programs(flow) if not stops(flow, name)] == ["two", "three", "cleanup"]
    supposed = failing(flow, "main")
    assert supposed.reaches(command(flow, "cleanup")) and not supposed.reaches(command(flow, "after"))


def test_a_package_script_runs_between_its_hooks(tmp_path):
    package = json.dumps({"scripts": {"build": "make-it | cat > out", "postbuild": "test -s out", "prebuild": "one"}})
    flow = linked(tmp_path, {"package.json": package}, "build")
    assert programs(flow) == ["one", "make-it", "cat"] and stops(flow, "make-it")


@pytest.mark.parametrize(
    ("rest", "is_refused"),
    [
        ("RUN test -s /src/out", True),
        ("FROM first\nRUN test -s out", True),
        ("FROM debian\nRUN test -s /src/out", False),
        ("FROM debian\nWORKDIR /app\nCOPY --from=first /src/out .\nRUN test -s out", True),
        ("FROM debian\nCOPY --from=0 /src /app\nRUN test -s /app/out", True),
        ("FROM debian\nCOPY --from=first /src/other /src/out\nRUN test -s /src/out", False),
        ("WORKDIR /other\nRUN test -s out", False),
    ],
)
def test_a_stage_sees_its_own_files_and_those_that_it_copies(tmp_path, rest, is_refused):
    flow = linked(tmp_path, {"Dockerfile": f"FROM debian AS first\nWORKDIR /src\nRUN fetch | cat > out\n{rest}\n"})
    assert stops(flow, "fetch") is is_refused
    assert failing(flow, "fetch").reaches(stores(flow)[-1]) is not is_refused
    assert stores(flow)[-1].name == "image"


@pytest.mark.parametrize("name", ["Makefile", "justfile", "Taskfile.yml", "package.json", "Dockerfile"])
def test_every_fragment_is_traced(tmp_path, request, name):
    content = (request.config.rootpath / "tests/fixtures/hosts" / name).read_text(encoding="utf-8")
    project = Project(write(tmp_path, {name: content}))
    written = {one.text.span()[1:] for one in hosts.extract(SourceFile.read(str(tmp_path / name)), project).fragments}
    contexts = (context for flow in flows_of(tmp_path / name, project) for context in flow.contexts)
    assert written and written <= {context.fragment.text.span()[1:] for context in contexts}
