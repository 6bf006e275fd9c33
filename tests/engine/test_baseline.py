import json
import shutil

import pytest
from support.running import BROKEN, CLEAN, FAULTY, made_up

WITH_BASELINE = ("--baseline", "known.json")


@pytest.fixture
def adopted(workspace):
    workspace.write({"z.sh": FAULTY, "ci/a.sh": FAULTY})
    assert workspace.run("--write-baseline", "known.json").status == 0
    return workspace


def stored(workspace):
    return json.loads((workspace.root / "known.json").read_text())


def stale(workspace, *arguments):
    return [(entry["path"], entry["rule"]) for entry in workspace.report(*WITH_BASELINE, *arguments)["stale_baseline"]]


def test_the_file_is_versioned_and_sorted(adopted):
    assert stored(adopted)["version"] == 1
    assert [entry["path"] for entry in stored(adopted)["findings"]] == ["ci/a.sh", "z.sh"]


def test_entries_survive_moved_and_indented_lines(adopted):
    adopted.write({"z.sh": "#!/bin/bash\nset -e\n\nif [ -f package.json ]; then\n    npm ci | tail -n 5\nfi\n"})
    report = adopted.report(*WITH_BASELINE)
    assert (report["status"], report["summary"]["baselined"], report["stale_baseline"]) == (0, 2, [])


def test_entries_hold_in_another_checkout_and_from_a_subfolder(adopted, tmp_path, monkeypatch):
    shutil.copytree(adopted.root, tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone" / "ci")
    assert adopted.report("--baseline", "../known.json")["summary"]["baselined"] == 1


def test_a_second_copy_is_new(adopted):
    adopted.write({"z.sh": FAULTY + "npm ci | tail -n 5\n", "other.sh": FAULTY})
    assert adopted.found(*WITH_BASELINE, "--strict") == ["other.sh:3 piped-status", "z.sh:4 piped-status"]


def test_the_configuration_key_is_relative_to_its_file(adopted):
    adopted.write({"ci/honestlint.toml": 'baseline = "../known.json"'})
    assert adopted.found() == ["z.sh:3 piped-status"]


def test_a_more_specific_rule_breaks_nobody(adopted, replace_rule):
    replace_rule("error-as-zero", lambda flow: [made_up(flow, flow.fragment.text.span(19, 30))])
    assert adopted.found("--no-cache", "z.sh") == ["z.sh:3 error-as-zero"]
    report = adopted.report("--no-cache", *WITH_BASELINE)
    assert (report["findings"], report["stale_baseline"]) == ([], [])


def test_stale_entries_are_reported_only_where_the_run_looked(adopted):
    adopted.write({"z.sh": CLEAN})
    (adopted.root / "ci/a.sh").unlink()
    assert stale(adopted) == [("ci/a.sh", "piped-status"), ("z.sh", "piped-status")]
    assert stale(adopted, "z.sh") == [("z.sh", "piped-status")]
    assert stale(adopted, "z.sh", "--select", "proofs") == []
    status, out, _ = adopted.run(*WITH_BASELINE)
    assert status == 0
    assert "2 stale baseline entries" in out


def test_writing_from_a_narrow_run_keeps_the_other_entries(adopted):
    adopted.write({"z.sh": CLEAN})
    adopted.run("--write-baseline", "known.json", "--select", "proofs")
    assert len(stored(adopted)["findings"]) == 2
    adopted.run("--write-baseline", "known.json", "z.sh")
    assert [entry["path"] for entry in stored(adopted)["findings"]] == ["ci/a.sh"]


def test_an_unchecked_file_is_allowed_but_still_listed(workspace):
    workspace.write({"old.sh": BROKEN})
    assert workspace.run("--write-baseline", "known.json").status == 0
    report = workspace.report(*WITH_BASELINE)
    assert (report["status"], len(report["unchecked"])) == (0, 1)
    workspace.write({"new.sh": BROKEN, "old.sh": CLEAN})
    assert workspace.run(*WITH_BASELINE).status == 3
    assert stale(workspace) == [("old.sh", None)]


@pytest.mark.parametrize("flag", ["--baseline", "--write-baseline"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"version": 1, "findings": [', "damaged"),
        ("[]", "no `version`"),
        ('{"version": 2}', "version 2, newer"),
        ('{"version": 1, "findings": [{"path": 1}], "unchecked": []}', "entry 1 has no valid `path`"),
        (b"\xff", "damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_an_error_and_is_left_alone(workspace, flag, content, cause):
    workspace.write({"a.sh": FAULTY, "known.json": content})
    before = (workspace.root / "known.json").read_bytes()
    status, _, err = workspace.run(flag, "known.json")
    assert (status, (workspace.root / "known.json").read_bytes()) == (2, before)
    assert cause in err


def test_a_missing_file_is_an_error(workspace):
    status, _, err = workspace.run(*WITH_BASELINE)
    assert (status, err) == (2, "honestlint: error: baseline known.json: no such file; --write-baseline makes one\n")
