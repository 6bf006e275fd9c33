"""Calls are followed into the project's scripts and task files."""

import json
import os
import subprocess

import pytest
from support.linking import command, failing, flows_of, linked, programs, stops, write
from support.programs import needs

from lintrules.analysis.callees import fails_with, may_fail
from lintrules.project import Project, Question

PROJECT = {
    "Makefile": "first:\n\tone\nci: first\n\tpytest\nagain:\n\t$(MAKE) first\n"
    "show-%:\n\ttwo\nvalid:\n\ttest -s $(FILE)\n",
    "sub/Makefile": "first:\n\t./inner.sh\n",
    "sub/inner.sh": "#!/bin/sh\nthree\n",
    "other.mk": "x:\n\tfour\n",
    "justfile": "alias b := second\nfirst:\n  one\nsecond file:\n  two {{file}}\nvalid file:\n  test -s {{file}}\n",
    "Taskfile.yml": "version: '3'\ntasks:\n  default: one\n  second: {aliases: [b], cmds: [two]}\n",
    "package.json": json.dumps({"scripts": {"pretest": "one", "test": "two", "publish": "three", "valid": "test -s"}}),
    "tools/run.sh": '#!/bin/bash\ncase "$1" in a) one;; b) two;; *) three;; esac\n',
    "tools/valid.sh": '#!/bin/sh\n[ -s "${1:-$FILE}" ] || exit 1\n',
    "tools/env.sh": '#!/bin/sh\n[ -s "$FILE" ] || exit 1\n',
    "tools/version.sh": "#!/bin/sh\necho 1.0\n",
    "tools/lax.sh": "#!/bin/sh -e\none\necho done\n",
    "tools/tool.rb": "#!/usr/bin/env ruby\none\n",
}


def script(root, text, **others):
    return linked(root, {"main.sh": f"#!/bin/bash\nset -e\n{text}\n", **PROJECT, **others})


@pytest.mark.parametrize(
    ("call", "reached"),
    [
        ("make", "one"),
        ("make -j 4 -s ci", "one pytest"),
        ('make -j "$N" again', "make one"),
        ("make show-all", "two"),
        ("make -C sub", "inner.sh three"),
        ("(cd sub; make first)", "inner.sh three"),
        ("make --file=other.mk x", "four"),
        ("sudo make first show-x", "one two"),
        ("make -i ci", ""),
        ("make -n ci", ""),
        ("make missing", ""),
        ('make "$GOAL"', ""),
        ("just", "one"),
        ("just b first", "two"),
        ("(cd sub; just first b x)", "one two"),
        ("task", "one"),
        ("task b -- x", "two"),
        ("npm test", "one two"),
        ("npm run -s publish", "three"),
        ("npm publish", ""),
        ("npm test -w other", ""),
        ("yarn test --watch", "one two"),
        ("yarn publish", ""),
        ("pnpm run publish", "three"),
        ("pnpm -r test", ""),
        ("./tools/run.sh b", "two"),
        ("bash tools/run.sh c", "three"),
        ('tools/run.sh "$X"', "one two three"),
        ('"$(dirname "$0")/tools/run.sh" a', "one"),
        ('"$SOMEWHERE/tools/run.sh" a', "one"),
        ("bash -n tools/run.sh", ""),
        ("./run.sh", ""),
        ("tools/tool.rb", ""),
        ("./main.sh", ""),
    ],
)
def test_what_a_call_reaches(tmp_path, call, reached):
    flow = script(tmp_path, call)
    assert [one.program for one in flow.commands if one.context.caller] == reached.split()


@pytest.mark.parametrize(
    "call",
    [
        pytest.param(call, marks=needs(call.split()[0]))
        for call in (
            "make",
            "make -sk -j 1 --no-print-directory ci again",
            "make --directory=sub",
            "make -f other.mk x",
            "just -q b first",
            "just --yes --justfile justfile first second x",
            "task --silent -d . b -- x",
            "task -t Taskfile.yml default second",
            "npm t --silent",
            "npm --prefix . run --if-present publish -- x",
        )
    ],
)
def test_the_real_runner_starts_the_same_programs(tmp_path, call):
    stubs = ("one", "two", "three", "four", "pytest")
    flow = script(tmp_path, call, **{f"bin/{name}": f'#!/bin/sh\necho {name} >> "$LOG"\n' for name in stubs})
    log = tmp_path / "log"
    environment = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "LOG": str(log), "HOME": str(tmp_path)}
    environment["NPM_CONFIG_UPDATE_NOTIFIER"] = "false"
    subprocess.run(call.split(), cwd=tmp_path, env=environment, check=True, capture_output=True)
    assert log.read_text().split() == [name for name in programs(flow) if name in stubs]


@pytest.mark.parametrize(
    ("call", "kind"),
    [("make ci", "check"), ("./tools/version.sh", "local"), ("make first", "script"), ("./tools/test.sh", "check")],
)
def test_a_call_is_known_by_the_work_inside(tmp_path, call, kind):
    flow = script(tmp_path, call, **{"tools/test.sh": "#!/bin/sh\ngrep -q x y\n"})
    assert flow.commands[0].facts.kind == kind


@pytest.mark.parametrize(
    "check",
    [
        "./tools/valid.sh out",
        "FILE=out ./tools/env.sh",
        "export FILE=out; sh tools/env.sh",
        "make valid FILE=out",
        "just valid out",
        "npm run valid -- out",
    ],
)
def test_a_callee_can_refuse_what_it_is_given(tmp_path, check):
    assert stops(script(tmp_path, f"fetch | cat > out\n{check}"), "fetch")
    assert not stops(script(tmp_path, f"fetch | cat > elsewhere\n{check}"), "fetch")


def test_a_variable_that_is_not_exported_stays_behind(tmp_path):
    assert not stops(script(tmp_path, "fetch | cat > out\nFILE=out; ./tools/env.sh"), "fetch")


def test_a_named_shell_passes_over_the_first_line(tmp_path):
    calls = ("./tools/lax.sh", "sh tools/lax.sh", "bash -e tools/lax.sh")
    assert [stops(script(tmp_path, call), "one") for call in calls] == [True, False, True]


def test_the_call_itself_can_be_supposed_to_fail(tmp_path):
    assert stops(script(tmp_path, "./tools/version.sh"), "version.sh")
    assert stops(script(tmp_path, 'v=$(./tools/version.sh | cat)\n[ -n "$v" ]'), "version.sh")
    flow = script(tmp_path, "make ci\nlater")
    assert not failing(flow, "make").reaches(command(flow, "later"))


def test_a_large_callee_is_summarised_with_what_it_calls(tmp_path):
    large = "#!/bin/bash\n" + "mkdir -p some/folder\n" * 1500 + "make ci\n"
    flow = script(tmp_path, "./large.sh", **{"large.sh": large})
    callee = flow.commands[0].callee
    assert programs(flow) == ["large.sh"] and callee.ok is None and flow.commands[0].facts.kind == "check"
    assert may_fail(callee) and flow.contexts[-1].has_unseen_code


def test_which_failures_inside_reach_the_call(tmp_path):
    callee = script(tmp_path, "./x.sh", **{"x.sh": "#!/bin/sh\nnpm ci || exit\npytest\necho done\n"}).commands[0].callee
    assert {inner.program: fails_with(callee, inner) for inner in callee.work[:2]} == {"npm": True, "pytest": None}


def test_a_callee_that_drops_every_failure_cannot_fail(tmp_path):
    calls = ("./tools/lax.sh", "sh tools/lax.sh", "./tools/env.sh")
    assert [may_fail(script(tmp_path, call).commands[0].callee) for call in calls] == [True, False, True]


@pytest.mark.parametrize("text", ["if true; then\n", "$(" * 3000 + ")" * 3000, "\0", "a\n" * 150_000], ids=range(4))
def test_a_callee_that_cannot_be_read_may_do_anything(tmp_path, text):
    call = script(tmp_path, "./x.sh", **{"x.sh": f"#!/bin/sh\n{text}"}).commands[0]
    assert call.facts.kind == "script" and (call.callee is None or may_fail(call.callee))


def test_scripts_that_call_each_other_end(tmp_path):
    flow = script(tmp_path, "./a.sh", **{"a.sh": "#!/bin/sh\n./b.sh\n", "b.sh": "#!/bin/sh\n./a.sh\n"})
    assert programs(flow) == ["a.sh", "b.sh", "a.sh"]
    assert not flow.commands[0].callee.is_whole


def test_each_caller_depends_on_what_was_read_for_the_first(tmp_path):
    callers = dict.fromkeys(("a.sh", "b.sh"), "#!/bin/sh\nmake x\n")
    tree = write(tmp_path, {**callers, "Makefile": "include x.mk\n", "x.mk": "x:\n\tone\n"})
    for name in callers:
        project = Project(tree)
        assert programs(flows_of(tmp_path / name, project)[0]) == ["make", "one"]
        assert {Question("content", "x.mk"), Question("kind", "GNUmakefile")} <= project.questions
