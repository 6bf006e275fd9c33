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
