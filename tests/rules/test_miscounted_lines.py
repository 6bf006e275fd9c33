import subprocess

import pytest
from support.linting import fixed, lint


@pytest.mark.parametrize(
    ("code", "before", "after"),
    [
        ('n=$(echo a | grep -c x || echo "0")\necho "[$n]"', "[0\n0]", "[0]"),
        ('list=$(find . -name count.sh)\necho "[$(printf %s "$list" | wc -l)]"', "[0]", "[1]"),
    ],
)
def test_the_fix_mends_the_number(tmp_path, code, before, after):
    def output(script):
        return subprocess.run(["bash", "-c", script], cwd=tmp_path, capture_output=True, text=True).stdout.strip()

    files = {"count.sh": f"#!/bin/bash\n{code}\n"}
    assert output(fixed(tmp_path, files, unsafe=True, strict=True, select="miscounted-lines")["count.sh"]) == after
    assert output(code) == before
    assert fixed(tmp_path, files, select="miscounted-lines") == files


@pytest.mark.parametrize(
    ("name", "code", "said"),
    [
        ("count.sh", 'n=$(grep -c x a.log || echo 0)\necho "errors=$n" >> "$GITHUB_OUTPUT"', "two lines"),
        ("count.sh", 'n=$(grep -c x a.log || echo 0)\n[ "$n" -le "$LIMIT" ] || exit 1', "fails where it should pass"),
        ("count.sh", 'list=$(git diff --name-only)\necho "$(echo "$list" | wc -l) files"', "counts as 1"),
        ("count.py", "print(open('closed.txt').read().count('\\n') + 1, 'lines')", "one too high"),
        ("count.py", "print(open('open.txt').read().count('\\n'))", "no final newline"),
    ],
)
def test_the_message_says_how_the_number_is_wrong(tmp_path, name, code, said):
    files = {"open.txt": "a\nb", "closed.txt": "a\nb\n", name: code + "\n"}
    (finding,) = lint(tmp_path, files, strict=True, select="miscounted-lines")
    assert said in finding.message
