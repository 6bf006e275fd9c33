import subprocess

import pytest
from support.hosts import code, comments, extract, options, place
from support.programs import needs

from lintrules.text import HOLE


def make(root, content, **others):
    return extract(root, {"Makefile": content, **others})


@needs("make")
@pytest.mark.parametrize(
    "content",
    [
        "A = $(B) x\nB = late\nall:\n\t@echo $(A) ${B} $$HOME $@",
        "B = early\nA := $(B)\nB = late\nA += $(B)\nall:\n\t-echo $(A)",
        "A = one \\\n    two # note\nA ?= unused\nall: ; @echo $(A)end",
        "all:\n\techo a \\\n\t  b # kept\n\n# between\n\techo \\#c",
        "define run\n\t@echo $(1)\n\techo $2 \\\n  more$(3)\nendef\nall:\n\t$(call run,a (b,c),d)",
        "define each\necho $(1)\n\nendef\nall:\n\t$(foreach x,a b,$(call each,$(x)))",
        "all: A = own\nA = global\nall: Makefile\n\techo $(A) $< $^ $(if $(A),yes,no) $(subst w,-,$(A))",
        "define rule\n$(1):\n\techo $$@ $$$$x\nendef\n$(eval $(call rule,all))",
        ".RECIPEPREFIX +=\nall:\n\techo a",
        ".RECIPEPREFIX = >\nN = A\nA_X = v\nall:\n> $(RM) $($(N)_X) $(info )",
    ],
)
def test_commands_are_what_make_would_run(tmp_path, content):
    ours = "\n".join(code(make(tmp_path, content)))
    theirs = subprocess.check_output(["make", "-sn", "all"], cwd=tmp_path, text=True)
    assert ours.split() == theirs.split()
    assert len(ours.splitlines()) == len(theirs.strip().splitlines())


@pytest.mark.parametrize(
    ("head", "line", "expected"),
    [
        ("", "$(MAKE) $(UNSET) $(wildcard *.c)", "make ? ?"),
        ("A ?= default\nARGS ?=", "$(A) $(ARGS)", "default ?"),
        ("ifdef X\nA = one\nelse\nA = two\nendif", "$(A)", "?"),
        ("ifdef X\nA = one\nendif", "$(A)", "?"),
        ("ifndef A\nA = one\nendif", "$(A)", "one"),
        ("A = go\nifdef X\nA += -v\nendif", "$(A)", "go ?"),
        ("ifdef V\nQ =\nelse\nQ = @\nendif", "$(Q)pytest", "pytest"),
        ("", "$(QUIET)if a; then b; fi", "if a; then b; fi"),
        ("", "for a in b; do $(if $(X),c;,d;) done", "for a in b; do ?; done"),
        ("", "$(foreach d,$(DIRS),a $(d);)", "a ?; a ?;"),
        ("A = $(B)\nB = x $(A)", "$(A)", "x ?"),
    ],
)
def test_what_is_not_settled_is_a_hole(tmp_path, head, line, expected):
    assert code(make(tmp_path, f"{head}\nall:\n\t{line}")) == [expected]


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ("include missing.mk", "sh"),
        ("-include missing.mk", "sh"),
        ("SHELL := $(CHOSEN)", "unknown"),
        ("SHELL := $(shell command -v bash)", "bash"),
        ("ifdef CI\nSHELL := bash -o pipefail\nendif", "unknown"),
        ("ifdef WIN\nSHELL := cmd.exe\nelse\nSHELL := bash\nendif", "bash"),
        ("include $(ROOT)/shell.mk", "bash pipefail"),
    ],
)
def test_shells_that_depend_on_more_than_the_file(tmp_path, head, expected):
    found = make(tmp_path, f"{head}\nall:\n\ta", **{"shell.mk": "SHELL := bash -o pipefail\ninclude Makefile"})
    assert options(found.fragments[-1]) == expected


def test_an_included_file_takes_the_shell_and_variables_of_its_includer(tmp_path):
    files = {"mk/test.mk": "test:\n\t$(A)", "Makefile": "include mk/*.mk\nA = a\nSHELL = bash -o pipefail\nb:\n\tb"}
    found = extract(tmp_path, files)
    assert (code(found), options(found.fragments[0]), found.fragments[0].folder) == (["a"], "bash pipefail", ".")


def test_positions(tmp_path):
    content = "A = x | y\ndefine m\nfirst $(1)\nsecond\nendef\nall:\n\t@$(A) $$v \\\n\t  end\n\t$(call m,arg)"
    line, first, second = make(tmp_path, content).fragments
    assert [place(line, "x | y"), place(line, "$v"), place(line, "end")] == [(7, "$(A)"), (7, "$$v"), (8, "end")]
    assert [place(first, "arg"), place(second, "second")] == [(3, "$(1)"), (4, "second")]


def test_shell_calls_are_values(tmp_path):
    found = make(tmp_path, "GO = go\n# why\nA := $(shell $(GO) list | wc) # beside\nB != b $$x\nall:\n\tc $(A)")
    assert code(found) == ["go list | wc", "b $x", "c ?"]
    assert [(each.role, each.label) for each in found.fragments] == [("value", "A"), ("value", "B"), ("step", "all")]
    assert comments(found.fragments[0]) == ["why", "beside"]
    assert place(found.fragments[2], HOLE) == (6, "$(A)")


def test_what_surrounds_a_line(tmp_path):
    first, second = make(tmp_path, "export A = 1\n# rule\nall: dep\n\t@# line\n\t-a\n\tb").fragments
    assert [comments(first), comments(second)] == [["rule", "line"], ["rule"]]
    assert (first.advisory, second.advisory) == (True, False)
    assert first.variables["A"].content == "1"


@pytest.mark.parametrize(
    ("head", "cause"),
    [
        ("A0 = x\n" + "".join(f"A{n + 1} := $(A{n})$(A{n})\n" for n in range(50)), "expand to more than"),
        ("A0 =\n" + "".join(f"A{n + 1} = $(A{n})$(A{n})\n" for n in range(50)), "expand to more than"),
        ("A50 = " + "$(" * 5000 + ")" * 5000, "nested more than"),
        ("A = $$(eval $$(A))\n$(eval $(A))", "nested more than"),
        ("define A\n", "no `endef`"),
    ],
    ids=["wide", "many", "deep", "eval", "define"],
)
def test_limits(tmp_path, head, cause):
    assert cause in make(tmp_path, f"{head}\nall:\n\t$(A50)").unchecked[0].reason


def test_lines_for_cmd_are_out_of_scope(tmp_path):
    found = make(tmp_path, "clean:\nifeq ($(OS),Windows_NT)\n\tif exist out rmdir out\nelse\n\trm -r out\nendif")
    assert (code(found), len(found.not_read)) == (["rm -r out"], 1)
    assert not make(tmp_path, "!IFDEF DEBUG\nA = b\n!ENDIF").ours


def test_one_shell(tmp_path):
    assert code(make(tmp_path, ".ONESHELL:\nall:\n\t@a\n\t@b")) == ["a\nb"]
    assert code(make(tmp_path, ".ONESHELL:\nSHELL = python3\nall:\n\t@if a:\n\t  b")) == ["if a:\n  b"]


def test_a_prerequisite_that_awaits_the_second_expansion_is_unknown(tmp_path):
    found = make(tmp_path, ".SECONDEXPANSION:\nimage: $$(call sources,app)\n\tbuild $< $@")
    assert code(found) == ["build ? image"]
