import pytest
from support.linting import lint

TREE = {
    "Cargo.toml": '[workspace.package]\nversion = "0.1.0"\n[package]\nversion = "2.0.0"\n',
    "pyproject.toml": '[tool.ruff]\ntarget-version = "py311"\n[project]\nversion = "1.0"\n',
    "compose.yaml": "services:\n  db:\n    volumes: [a]\n  web: {}\nvolumes:\n  a: {}\n",
    "a.md": "---\ntitle: a\n---\nText\n\n---\nMore\n",
}


@pytest.mark.parametrize(
    ("name", "code", "said"),
    [
        ("cut.sh", "v=$(grep -m1 '^version' Cargo.toml)\necho $v", "in [workspace.package], at Cargo.toml:2"),
        ("cut.sh", "v=$(grep version pyproject.toml | head -1)\necho $v", "in a longer name, at pyproject.toml:2"),
        ("cut.sh", "awk '/services:/,/volumes:/' compose.yaml", "in a nested section, at compose.yaml:3"),
        ("cut.py", "print(open('a.md').read().split('---')[2])", "in the body, at a.md:6"),
    ],
)
def test_the_message_says_where_else_the_marker_stands(tmp_path, name, code, said):
    (finding,) = lint(tmp_path, {**TREE, name: code + "\n"}, strict=True, select="split-on-marker")
    assert said in finding.message
