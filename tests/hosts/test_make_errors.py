"""A line that make refuses may be a recipe that was never read, so its file is unchecked."""

import subprocess

import pytest
from support.hosts import code, extract
from support.programs import needs

REFUSED = [
    ("all:\n    npm ci | tail", 2, "a tab, not with spaces"),
    ("all:\n\ta\n  b\n  c", 3, "a tab, not with spaces"),
    ("all:\n    pytest --cov=app | tail", 2, "a tab, not with spaces"),
    ("all:\n    $(PYTEST) tests | tail", 2, "a tab, not with spaces"),
    ("all:\n    if a; then b; fi", 2, "a tab, not with spaces"),
    ("A = pytest\nall:\n    $(A)", 3, "a tab, not with spaces"),
    ("all:\nifndef X\n    a\nendif", 3, "a tab, not with spaces"),
    ("all:\n\xa0\xa0a", 2, "a tab, not with spaces"),
    ("define rule\nall:\n    a\nendef\n$(eval $(rule))", 3, "a tab, not with spaces"),
    ("all:\nnpm ci | tail", 2, "missing separator"),
    ("all\n\ta", 1, "missing separator"),
    ("<<<<<<< HEAD\nall:\n\ta", 1, "missing separator"),
    ("\ta\nall:", 1, "before first target"),
    ("all:\nA = 1\n\tdocker run a:b", 3, "before first target"),
    ("all:\ndefine A\nb:\n\tb", 2, "no `endef`"),
    ("ifdef X\nall:\n\ta", 1, "no `endif`"),
    ("all:\nifndef X\n\ta\n\tendif", 2, "no `endif`"),
    ("all:\nendif", 2, "`endif` belongs to no conditional"),
    ("all:\nelse", 2, "`else` belongs to no conditional"),
]
ACCEPTED = [
    ".RECIPEPREFIX = >\nall:\n> a",
    ".RECIPEPREFIX := $(.RECIPEPREFIX) \nall:\n    a",
    "HEAD = all:\n$(HEAD)\n\ta",
    "$(UNSET)\n$(foreach x,a b,$(eval $(x) = 1);)\nall:\n\ta\n  $(info hello)\n  $(call unset,a b)",
    "$(addsuffix :,all)\nifndef X\n\tA = 1\nendif\nall:\n\ta",
    "vpath %.c src\nunexport A\nundefine B\noverride undefine C\nexport\nall:\n\ta",
    "\tA = 1\n\t# note\n  ifeq (a=b,c)\n  else ifdef D\n  else # why\n  endif\nall:\n\ta",
    "ifdef X\nThis stops make on purpose\n\t$(error no)\nendif\nall:\n\ta",
    "all:\nifdef X\nA = 1\nendif\n\tb\nall:\n\ta",
    "define $(subst a, b,c)\nsome text\n\tdefine this\nendef\nall:\n\ta",
    "else = 1\nendif := 2\niffy:\n.for.o:\nall:\n\ta",
]


def run_make(folder):
    return subprocess.run(["make", "-n", "all"], cwd=folder, capture_output=True, text=True)


@needs("make")
@pytest.mark.parametrize(("content", "line", "cause"), REFUSED)
def test_what_make_refuses_is_unchecked(tmp_path, content, line, cause):
    (entry,) = extract(tmp_path, {"Makefile": "#\n" + content + "\n"}).unchecked
    assert (entry.line - 1, cause in entry.reason) == (line, True), entry
    assert run_make(tmp_path).stderr.startswith("Makefile:")


@needs("make")
@pytest.mark.parametrize("content", ACCEPTED)
def test_what_make_accepts_is_read(tmp_path, content):
    assert code(extract(tmp_path, {"Makefile": "#\n" + content + "\n"}))[-1] == "a"
    assert run_make(tmp_path).returncode == 0


@pytest.mark.parametrize(
    "content",
    [
        '.include <bsd.own.mk>\nall:\n.if !empty(X)\n.  for x in a\n\ta\n.  endfor\n.elif ${Y} == "z"\n.endif\n\tb',
        "all:\nif DEBUG\n\ta\nelse !DEBUG\n\tb\nendif !DEBUG",
        "@SET_MAKE@\nall:\n\ta\n{% if docs %}\n\tb\n{% endif %}",
    ],
    ids=["bsd", "automake", "template"],
)
def test_other_dialects_keep_their_recipes(tmp_path, content):
    assert code(extract(tmp_path, {"Makefile": content})) == ["a", "b"]


def test_the_rest_of_the_file_is_still_read(tmp_path):
    found = extract(tmp_path, {"Makefile": "all:\n  a\n\tb\nother:\n\tc"})
    assert [fragment.text.content for fragment in found.fragments] == ["b", "c"]


def test_only_the_file_that_holds_the_line_is_unchecked(tmp_path):
    files = {"Makefile": "include a.mk\nall:\n\ta", "a.mk": "ifdef X\nb:\n  b"}
    assert code(extract(tmp_path, files)) == ["a"]
    assert extract(tmp_path, dict(reversed(files.items()))).unchecked
