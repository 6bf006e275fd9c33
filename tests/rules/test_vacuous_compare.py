from support.linting import lint


def test_marks_both_sides_and_the_claim(tmp_path):
    code = '#!/bin/bash\na=$(cat a)\nb=$(cat b)\nif [ "$a" = "$b" ]; then\n  echo "in sync"\nfi\n'
    (finding,) = lint(tmp_path, {"check.sh": code}, strict=True, select="vacuous-compare")
    assert finding.message == "when both files are missing, they compare equal, and that reads as all being well"
    assert [finding.location.line, *(one.location.line for one in finding.related)] == [4, 2, 3, 5]
