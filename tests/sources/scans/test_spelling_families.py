"""Every row of the table of spellings does what it says."""

import ast
import re
import subprocess

import pytest

from lintrules.engine.config_keys import check_table
from lintrules.engine.errors import UsageError
from lintrules.knowledge.spellings import blanks, families, fill, siblings
from lintrules.knowledge.tables import Knowledge
from lintrules.sources.patterns.pattern import Pattern
from lintrules.sources.patterns.search import Search
from lintrules.sources.scans.respelling import families_named, lacks_a_name, misses_in
from lintrules.text import SourceFile

FAMILIES = families(Knowledge())
each_family = pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.plain[0].template)
SUBJECTS = {name: "widget" for name, blank in blanks().items() if blank.open}


@each_family
def test_each_spelling_finds_its_own_sample(family):
    for spelling in family.spellings:
        sample = spelling.fill({})
        assert spelling.finder.search(sample)["spelling"] == sample


@each_family
def test_a_pattern_for_the_first_member_misses_each_of_the_others(family):
    sample = family.plain[0].fill(SUBJECTS)
    search = Search(Pattern([sample], "fixed", before="^", after="$"), by_line="\n" not in sample)
    assert families_named(search, [family]) == [family]
    assert not lacks_a_name(search, family)
    for spelling in family.spellings[1:]:
        file = SourceFile("/sample", spelling.fill(SUBJECTS) + "\n")
        assert len(misses_in(search, family, "sample", file)) == 1, spelling.template


@pytest.mark.parametrize("family", [one for one in FAMILIES if one.repair], ids=lambda family: family.repair)
def test_real_grep_finds_the_plain_and_common_members_with_the_repair(family):
    samples = [spelling.fill({}) for spelling in (*family.plain, *family.common)]
    command = ["grep", "-E", "-e", fill(family.repair, {})]
    run = subprocess.run(command, input="\n".join(samples), capture_output=True, text=True, check=True)
    assert run.stdout.splitlines() == samples


def test_no_sibling_node_is_a_subclass_and_each_is_found_in_source():
    source = (
        "import a\nfrom a import b\nx = 1\ny: int = 1\ndef f():\n    for i in x:\n        with i:\n            pass\n"
        "async def g():\n    async for i in x:\n        async with i:\n            pass\n"
    )
    lines = {type(node).__name__: node.lineno for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt)}
    for row in siblings().values():
        assert not issubclass(getattr(ast, row.sibling), getattr(ast, row.node))
        for node, finds in ((row.node, row.finds), (row.sibling, row.sibling_finds)):
            found = [number for number, line in enumerate(source.split("\n"), 1) if re.search(finds, line)]
            assert found == [lines[node]]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ({"plain": ["@job("]}, "at least one more"),
        ({"plain": ["@job(", "@task("], "extensions": []}, "`extensions` must not be empty"),
        ({"plain": ["@job({nmae}", "@task("]}, "`{nmae}` is not a blank"),
        ({"plain": ["{name}", "@task("]}, "some text outside its blanks"),
    ],
)
def test_a_faulty_added_family_is_explained(row, said):
    with pytest.raises(UsageError, match=re.escape(said)):
        check_table({"spellings": [{"name": "jobs", "extensions": ["py"], **row}]})
