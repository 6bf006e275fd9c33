import pytest
from support.linting import lint

TREE = {"src/a.rs": "fn a() {\n    let b = m\n        .lock()\n        .unwrap();\n    m.lock().unwrap();\n}\n"}


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("grep -rF '.lock().unwrap()' src | wc -l", "finds 1 line; 1 more is wrapped, at src/a.rs:3"),
        ("grep -rF '.lock().unwrap()' --include='*.rs' \"$1\" | wc -l", "the dot of a chained call"),
    ],
)
def test_the_message_says_what_is_missed(tmp_path, code, said):
    (finding,) = lint(tmp_path, {**TREE, "check.sh": code + "\n"}, strict=True, select="single-line-scan")
    assert said in finding.message


def test_a_scan_of_stripped_lines_is_tried_on_an_indented_statement(tmp_path):
    code = (
        "import re\nfrom pathlib import Path\n"
        'lines = [line for path in Path("src").glob("*.py") for line in path.read_text().splitlines()]\n'
        'print(sum(1 for line in lines if re.match(r"emit\\(EVENT", line.strip())), "calls")\n'
    )
    files = {"src/a.py": "def a():\n    emit(\n        EVENT,\n    )\n    emit(EVENT)\n", "count.py": code}
    (finding,) = lint(tmp_path, files, strict=True, select="single-line-scan")
    assert "1 more is wrapped, at src/a.py:2" in finding.message
