"""A finding in Python points at the same characters, whichever parser read the file."""

import pytest


@pytest.mark.parametrize("first_line", ["pass", "type T = int"])
@pytest.mark.parametrize(("bom", "newline"), [("", "\n"), ("\ufeff", "\r\n")], ids=["plain", "bom-crlf"])
def test_accents_and_line_ends_do_not_move_a_finding(workspace, first_line, bom, newline):
    line = 'é = "日本"; subprocess.run(f"cd {é} && pytest | tee log", shell=True, check=True)'
    workspace.write({"a.py": bom + newline.join([first_line, "import subprocess", line, ""])})
    findings = workspace.report("--strict", "a.py")["findings"]
    assert [(one["rule"], one["line"], one["column"]) for one in findings] == [
        ("piped-status", 3, line.index("pytest") + 1)
    ]
