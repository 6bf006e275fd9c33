"""A byte that is not UTF-8 stops no file, and reaches no report."""

import json
import os
import subprocess

import pytest
from support.running import COMMAND, SOURCING

from lintrules.reporters import FORMATS

PIPE = "./test_é.sh | tail -n 5"
SCRIPT = f"#!/bin/bash\nset -e\n# café\n{PIPE}\n"
JOB = "on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n"
WORKFLOW = f"# café\n{JOB}      - run: |\n          echo é\n          {PIPE}\n"
FILES = {
    "a.sh": SCRIPT,
    "a.py": f'# coding: latin-1\nimport subprocess\ncafé = "{PIPE}"\nsubprocess.run(café, shell=True, check=True)\n',
    "here.sh": "python3 <<E\n# é\nimport subprocess\nsubprocess.run('npm ci | tail', shell=True, check=True)\nE\n",
    "Makefile": f"# café\ntest:\n\t{PIPE}\n",
    "justfile": f"# café\ntest:\n    {PIPE}\n",
    "Dockerfile": f"FROM debian\n# café\nRUN {PIPE}\n",
    "package.json": f'{{"author": "é", "scripts": {{"test": "{PIPE}"}}}}\n',
    ".github/workflows/a.yml": WORKFLOW,
    "a.md": "| Fact | Re-verify |\n|---|---|\n| café | `écho` (expect é) |\n",
}


def latin(text):
    return text.encode("latin-1")


@pytest.mark.parametrize("name", FILES)
def test_latin_1_gives_the_findings_of_utf_8(workspace, name):
    def findings(data):
        workspace.write({name: data})
        report = workspace.report()
        assert not report["unchecked"]
        return [(each["rule"], each["line"], each["column"], each["message"]) for each in report["findings"]]

    expected = [(*place, message.replace("é", "\\xe9")) for *place, message in findings(FILES[name].encode())]
    assert expected
    assert findings(latin(FILES[name])) == expected


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_is_well_formed_also_from_the_cache(workspace, monkeypatch, tmp_path, name):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    workspace.write({os.fsdecode(b"\xe9.sh"): latin(SCRIPT), "broken.sh": latin("cat <<é\n")})
    first = workspace.spawn("--format", name)
    assert (first.status, first.err) == (1, "")
    assert "xe9.sh` fails" in first.out
    assert "\\udc" not in first.out
    assert workspace.spawn("--format", name) == first


def test_standard_input_and_a_typed_command(workspace):
    piped = workspace.spawn("-", "--stdin-filename", "a.sh", stdin=latin(SCRIPT))
    typed = workspace.spawn("-c", latin(PIPE))
    for status, out, err in (piped, typed):
        assert (status, err) == (1, "")
        assert "./test_\\xe9.sh | tail" in out


def test_a_sourced_file_is_followed(workspace):
    workspace.write({"a.sh": SOURCING, "options.sh": latin("# café\nset -e\n")})
    assert workspace.found("a.sh") == ["a.sh:3 piped-status"]
    workspace.write({"options.sh": latin("# café\nset -eo pipefail\n")})
    assert workspace.found("a.sh") == []


def test_a_scanned_file_is_counted_unless_it_is_binary(workspace):
    count = "n=$(grep -rF '#[test]' src | wc -l)\necho \"Tests: $n\"\n"
    workspace.write({"count.sh": count, "src/a.rs": "#[test]\nfn a() {}\n", "src/b.rs": b"\0\xff\n#[tokio::test]\n"})
    assert workspace.found() == []
    workspace.write({"src/b.rs": latin("// café\n#[tokio::test]\n")})
    assert workspace.found() == ["count.sh:1 single-spelling"]


def test_a_baseline_holds_the_finding(workspace):
    workspace.write({"a.sh": latin(SCRIPT)})
    workspace.run("--write-baseline", "known.json")
    assert "\\xe9" in json.loads((workspace.root / "known.json").read_text())["findings"][0]["message"]
    assert workspace.found("--baseline", "known.json") == []


@pytest.mark.parametrize("name", ["a.sh", ".github/workflows/a.yml"])
@pytest.mark.parametrize("locale", ["utf-8", "ascii"])
def test_fix_and_diff_keep_every_byte(workspace, monkeypatch, name, locale):
    monkeypatch.setenv("PYTHONIOENCODING", locale)
    before, file = latin(FILES[name]).replace(b"# caf", "# ü caf".encode()), workspace.root / name
    workspace.write({name: before})
    patch = subprocess.run([*COMMAND, "--diff", "--unsafe-fixes"], capture_output=True).stdout
    workspace.run("--diff", "--unsafe-fixes", "--output", "saved.diff")
    assert (workspace.root / "saved.diff").read_bytes() == patch
    assert workspace.run("--fix", "--unsafe-fixes").status == 0
    fixed = file.read_bytes()
    assert [byte for byte in fixed if byte > 127] == [byte for byte in before if byte > 127]
    workspace.write({name: before})
    subprocess.run(["git", "apply"], input=patch, check=True)
    assert file.read_bytes() == fixed != before


@pytest.mark.parametrize("name", ["text", "json", "tickets"])
def test_verify_compares_the_bytes(workspace, name):
    rows = "| café | `cat a.txt` (expect café) |\n| thé | `cat a.txt` (expect thé) |\n"
    workspace.write({"a.md": latin(f"| Fact | Re-verify |\n|---|---|\n{rows}"), "a.txt": latin("café\n")})
    status, out, err = workspace.spawn("verify", "--format", name)
    assert status == 1
    assert "\\udc" not in out
    assert '"fresh": 1' in out or "1 of 2 fresh" in out + err
