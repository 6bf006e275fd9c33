from support.linting import lint


def test_marks_both_sides_and_the_claim(tmp_path):
    code = '#!/bin/bash\na=$(cat a)\nb=$(cat b)\nif [ "$a" = "$b" ]; then\n  echo "in sync"\nfi\n'
    (finding,) = lint(tmp_path, {"check.sh": code}, strict=True, select="vacuous-compare")
    assert finding.message == "when both files are missing, they compare equal, and that reads as all being well"
    assert [finding.location.line, *(one.location.line for one in finding.related)] == [4, 2, 3, 5]


def test_one_path_on_two_machines_is_not_one_value(tmp_path):
    code = '#!/bin/bash\ndiff <(ssh one "cat app.conf") <(ssh two "cat app.conf")\n'
    (finding,) = lint(tmp_path, {"check.sh": code}, strict=True, select="vacuous-compare")
    assert finding.message.startswith("when both files are missing")
