import pytest
from support.linting import fixed, lint

MOVED = {"lib/core.py": "x = 1\n", "README.md": "# Widgets\n"}
BAN = "if grep -rn TODO src/; then exit 1; fi"


def test_claims_that_a_path_is_missing_only_with_a_tree_to_show_it(tmp_path):
    code = f"#!/bin/sh\n{BAN}\n"
    (with_tree,) = lint(tmp_path / "a", {**MOVED, "check.sh": code}, strict=True, select="vacuous-pass")
    (alone,) = lint(tmp_path / "b", {"check.sh": code}, strict=True, select="vacuous-pass")
    assert with_tree.message == "the project has no `src`, so nothing is searched, and the check passes"
    assert alone.message.startswith("if the path is missing")


def test_a_negated_command_is_fixed_only_on_request(tmp_path):
    files = {"check.sh": "#!/bin/sh\nset -e\n! grep a f  # must refuse\necho done\n"}
    assert fixed(tmp_path, files, select="vacuous-pass") == files
    assert "! grep a f || exit 1  # must" in fixed(tmp_path, files, select="vacuous-pass", unsafe=True)["check.sh"]


@pytest.mark.parametrize(("folder", "written"), [("old src", "'old src'"), ("deep/" * 20 + "src", '"$path"')])
def test_the_repair_can_be_pasted(tmp_path, folder, written):
    (finding,) = lint(
        tmp_path, {"check.sh": f'#!/bin/bash\nif grep -rn TODO "{folder}"; then exit 1; fi\n'}, strict=True
    )
    assert f"`test -e {written} || exit 2`" in finding.help


@pytest.mark.parametrize(
    ("first", "last", "count"),
    [
        ("true", "true", 1),
        ("test -d src", "true", 0),
        ("mkdir src", "true", 0),
        ("true", "ruff check src", 0),
    ],
)
def test_other_steps_make_or_miss_the_path(tmp_path, first, last, count):
    steps = "".join(f"      - run: {line}\n" for line in (f"'{first}'", BAN, f"'{last}'"))
    workflow = f"on: push\njobs:\n  lint:\n    runs-on: ubuntu-latest\n    steps:\n{steps}"
    assert len(lint(tmp_path, {**MOVED, ".github/workflows/ci.yml": workflow}, select="vacuous-pass")) == count
