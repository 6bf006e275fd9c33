"""The expected hashes are those that github/codeql-action's own tests give for the same texts."""

import json

import pytest
from support.running import FAULTY

from lintrules.reporters.line_hashes import line_hashes


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_white_space_and_line_ends(end):
    hashes = line_hashes(end.join([" a", "b", "  \t\tc", " d"]), {1, 4})
    assert hashes == {1: "271789c17abda88f:1", 4: "a23a3dc5e078b07b:1"}


def test_copies_are_numbered():
    hashes = line_hashes("Lorem ipsum dolor sit amet.\n" * 10, {6, 7, 11})
    assert hashes == {6: "a7f2ff13bc495cf2:6", 7: "a7f2ff1481e87703:1", 11: "c129715d7a2bc9a3:1"}


def test_a_password_is_not_hashed():
    assert list(line_hashes("a\npsql postgres://u:pw@db\nb\n", {1, 2, 3})) == [3]


def test_sarif_carries_a_hash_that_survives_moved_lines(workspace):
    def line_hash(script):
        workspace.write({"a.sh": script})
        (result,) = json.loads(workspace.run("--format", "sarif").out)["runs"][0]["results"]
        return result["partialFingerprints"]["primaryLocationLineHash"]

    assert line_hash(FAULTY) == line_hash(FAULTY.replace("set -e", "\nset -e")) != line_hash(FAULTY + "true\n")
