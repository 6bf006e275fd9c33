"""A script with no `#!` line, and a library's functions, run under their callers' options."""

import pytest
from support.linking import command, flows_of, linked, write

from lintrules.link.callers import callers, is_sourced
from lintrules.project import Project

STRICT = "#!/bin/bash\nset -eo pipefail\n"
LAX = "#!/bin/bash\n"
WORKFLOW = "on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n      - run: {}\n"


def state(flow):
    work = command(flow, "work")
    options = [name for name in ("errexit", "pipefail") if getattr(work.shell, name)]
    return " ".join([work.fragment.role, work.shell.program, *options, *["unsure"] * work.options_unsure])


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        ({}, "library bash"),
        ({"a.sh": STRICT + '. "$plugin"\n'}, "library bash unsure"),
        ({"a.sh": STRICT + "# bash ci/x.sh\necho ci/x.sh\n"}, "library bash"),
        ({"a.sh": STRICT + "bash other/x.sh\n", "other/x.sh": ""}, "library bash"),
        ({"a.sh": STRICT + "bash ci/x.sh\n"}, "script bash"),
        ({"Makefile": "a:\n\tsh -e ci/x.sh\n"}, "script sh errexit"),
        ({".github/workflows/a.yml": WORKFLOW.format("./ci/x.sh")}, "script sh"),
        ({"Dockerfile": 'FROM debian\nCMD ["bash", "/opt/x.sh"]\n'}, "script bash"),
        ({"a.sh": STRICT + ". ci/x.sh\n"}, "library bash errexit pipefail"),
        ({"a.sh": LAX + '. "$TOP/ci/x.sh"\nset -o pipefail\nrun\n'}, "library bash pipefail"),
        ({"a.sh": LAX + ". ci/x.sh\n"}, "library bash"),
        ({"a.sh": LAX + ". ci/x.sh\n", "b.sh": STRICT + ". ci/x.sh\n"}, "library bash errexit unsure"),
        ({"a.sh": STRICT + ". b.sh\n", "b.sh": LAX + ". ci/x.sh\n"}, "library bash errexit pipefail"),
        ({"b.sh": ". ci/x.sh\n"}, "library bash unsure"),
        ({"a.sh": ". b.sh\n", "b.sh": ". a.sh\n. ci/x.sh\n"}, "library bash unsure"),
        ({f"a{index}.sh": LAX + ". ci/x.sh\n" for index in range(20)}, "library bash unsure"),
    ],
)
def test_a_script_with_no_first_line(tmp_path, others, expected):
    assert state(linked(tmp_path, {"ci/x.sh": "work\n", **others})) == expected


def test_a_function_that_its_file_never_calls_has_the_options_of_those_who_source_it(tmp_path):
    library = {"lib.sh": LAX + "f() { work; }\nsetup\n"}
    assert state(linked(tmp_path, library)) == "script bash"
    flow = linked(tmp_path, {**library, "a.sh": STRICT + "source lib.sh\n"})
    assert state(flow) == "script bash errexit pipefail" and not command(flow, "setup").shell.errexit
    assert is_sourced(flow) and not callers(flow).run


def test_a_library_with_no_user_in_sight_has_unknown_options(tmp_path):
    assert state(linked(tmp_path, {"lib.sh": "f() { work; }\n"})) == "library bash unsure"


def test_bats_loads_a_helper(tmp_path):
    files = {"test/helper.bash": "f() { work; }\n", "test/a.bats": "load helper\n@test x {\n  f\n}\n"}
    assert state(linked(tmp_path, files)) == "library bash errexit"


@pytest.mark.parametrize(
    ("include", "expected"),
    [("rules/x.mk", "step bash errexit pipefail"), ("$(shell pwd)/elsewhere/x.mk", "step sh unsure")],
)
def test_an_included_makefile_has_the_shell_of_its_includer(tmp_path, include, expected):
    top = f"SHELL = bash\n.SHELLFLAGS = -eo pipefail -c\ninclude {include}\n"
    assert state(linked(tmp_path, {"rules/x.mk": "x:\n\twork\n", "Makefile": top})) == expected


def test_the_answer_changes_only_with_the_files_that_name_the_script(tmp_path):
    files = {"x.sh": "work\n", "y.sh": "work\n", "a.sh": LAX + "echo\n"}
    project = Project(write(tmp_path, files))
    flows_of(tmp_path / "x.sh", project)

    def answers(caller):
        tree = write(tmp_path, {**files, "a.sh": LAX + caller})
        return {question: tree.answer(question) for question in project.questions}

    assert answers("echo\n") == answers("bash y.sh\n") != answers("bash x.sh\n")


def test_a_program_with_a_first_line_asks_nothing_about_its_callers(tmp_path):
    project = Project(write(tmp_path, {"x.sh": LAX + "f() { work; }\nf\n"}))
    flows_of(tmp_path / "x.sh", project)
    assert not project.questions
