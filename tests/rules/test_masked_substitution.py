from support.linting import fixed, lint
from support.scripts import STRICT_MODE

RULE = "masked-substitution"


def test_the_fix_splits_the_declaration(tmp_path):
    code = STRICT_MODE + 'f() {\n  local bad=$(git diff --name-only main)\n  [ -z "$bad" ]\n}\nf\n'
    assert fixed(tmp_path, {"job.sh": code})["job.sh"] == code.replace("local bad=", "local bad; bad=")


def test_a_constant_is_not_split(tmp_path):
    files = {"job.sh": STRICT_MODE + 'readonly bad=$(git diff --name-only main)\n[ -z "$bad" ]\n'}
    assert lint(tmp_path, files, select=RULE)
    assert fixed(tmp_path, files) == files
