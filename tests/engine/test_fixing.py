import os
import re
import subprocess

import pytest
from support.running import FAULTY, made_up

from lintrules.engine.fixing import Repair, save
from lintrules.findings import Edit, Fix, Location

MASKED = '#!/bin/bash\nset -e\ncheck() {\n  local out=$(git diff --name-only main)\n  [ -z "$out" ]\n}\ncheck\n'
WORKFLOW = "on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n      - run: |\n"


@pytest.fixture
def renaming(replace_rule):
    """A rule that objects to some words, and offers for each a replacement that may be a bad one."""

    def install(replacements):
        def match(flow):
            text = flow.fragment.text
            for word in re.finditer("|".join(replacements), text.content):
                span, new = text.span(*word.span()), replacements[word[0]]
                fix = Fix("rename", (Edit(Location.of(span), new),), True) if new else None
                yield made_up(flow, span, fix)

        replace_rule("dropped-bound", match)

    return install


def content(name):
    with open(name, encoding="utf-8", newline="") as stream:
        return stream.read()


def test_a_real_fix_makes_the_script_fail_when_it_should(workspace):
    workspace.write({"a.sh": MASKED, "git": "#!/bin/sh\nexit 1\n"})
    os.chmod("git", 0o755)
    failing_tool = {"PATH": f"{workspace.root}:{os.environ['PATH']}"}
    assert subprocess.run(["bash", "a.sh"], env=failing_tool).returncode == 0
    assert workspace.run("--fix", "a.sh") == (0, "No findings. Checked 1 of 1 file; 1 finding fixed.\n", "")
    assert subprocess.run(["bash", "a.sh"], env=failing_tool).returncode == 1


def test_a_fix_reaches_into_an_embedded_script(workspace):
    step = "".join(f"          {line}\n" for line in MASKED.splitlines()[2:])
    workspace.write({".github/workflows/a.yml": WORKFLOW + step})
    summary = workspace.report("--fix")["summary"]
    assert (summary["fixed"], summary["files_checked"], workspace.found()) == (1, 1, [])


def test_pipefail_is_added_only_on_request_and_once(workspace):
    workspace.write({"a.sh": FAULTY + "npm test | tail\n"})
    assert workspace.run("--fix").status == 1
    assert "pipefail" not in content("a.sh")
    assert workspace.report("--fix", "--unsafe-fixes", "--strict")["summary"]["fixed"] == 2
    assert content("a.sh").count("pipefail") == 1


def test_mode_bom_line_ends_and_links_are_kept(workspace, renaming):
    renaming({"old": "new\ntrue"})
    workspace.write({"real.sh": "\ufeffold\r\necho é old\necho\r\nold"})
    os.chmod("real.sh", 0o750)
    os.symlink("real.sh", "link.sh")
    assert workspace.run("--fix", "link.sh").status == 0
    assert content("real.sh") == "\ufeffnew\r\ntrue\r\necho é new\ntrue\necho\r\nnew\r\ntrue"
    assert (os.stat("real.sh").st_mode & 0o777, os.path.islink("link.sh")) == (0o750, True)
    assert sorted(os.listdir()) == [".git", "link.sh", "real.sh"]


@pytest.mark.parametrize(
    "bad", ["$(", "still_wrong", "banned", "x; npm ci | tail"], ids=["syntax", "stays", "same rule", "other rule"]
)
def test_a_fix_that_does_not_hold_up_is_left_out_and_the_others_are_made(workspace, renaming, bad):
    renaming({"old": "new", "wrong": bad, "banned": None})
    workspace.write({"a.sh": "#!/bin/bash\nset -e\necho old\necho wrong\necho old\n"})
    status, _, err = workspace.run("--fix", "--strict")
    assert (status, content("a.sh")) == (1, "#!/bin/bash\nset -e\necho new\necho wrong\necho new\n")
    assert "a.sh:4: the fix for dropped-bound failed a second check" in err


def test_a_refused_fix_does_not_hold_back_a_copy_of_the_same_line(workspace, renaming):
    renaming({"old": "it's"})
    workspace.write({"a.sh": 'echo "\nold\n"\nold\necho "\nold\n"\n'})
    workspace.run("--fix")
    assert content("a.sh") == 'echo "\nit\'s\n"\nold\necho "\nit\'s\n"\n'


def test_python_that_a_fix_breaks_is_noticed_although_no_sign_is_left(workspace, renaming):
    renaming({"old": "("})
    workspace.write({"a.py": "old\n"})
    workspace.run("--fix")
    assert content("a.py") == "old\n"


def test_ignored_and_baselined_findings_are_not_fixed(workspace, renaming):
    renaming({"old": "new"})
    kept = "old known\nold  # honestlint: ignore[dropped-bound] the name is public\n"
    workspace.write({"a.sh": kept})
    workspace.run("--write-baseline", "known.json")
    workspace.write({"a.sh": kept + "old fresh\nold known\n"})
    assert workspace.run("--fix", "--baseline", "known.json").status == 0
    assert content("a.sh") == kept + "new fresh\nnew known\n"


def test_diff_changes_nothing_and_git_can_apply_it(workspace, renaming):
    renaming({"old": "new"})
    workspace.git("init")
    workspace.write({"my scripts/é.sh": "echo \f\r\necho old"})
    status, patch, _ = workspace.run("--diff")
    assert (status, content("my scripts/é.sh")) == (1, "echo \f\r\necho old")
    subprocess.run(["git", "apply"], input=patch.encode(), check=True)
    assert content("my scripts/é.sh") == "echo \f\r\necho new"


def test_a_file_that_changed_since_it_was_read_is_not_written(workspace):
    workspace.write({"a.sh": "edited meanwhile"})
    assert save("a.sh", Repair("as read", "fixed", 1, [])) == "it has changed since it was read"
    assert content("a.sh") == "edited meanwhile"


def test_a_failed_write_leaves_the_file_whole(workspace, renaming, monkeypatch):
    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    renaming({"old": "new"})
    workspace.write({"a.sh": "old\n", "b.sh": "old\n"})
    os.chmod("b.sh", 0o444)
    monkeypatch.setattr(os, "fsync", disk_full)
    status, _, err = workspace.run("--fix")
    assert (status, content("a.sh"), sorted(os.listdir())) == (1, "old\n", [".git", "a.sh", "b.sh"])
    assert "a.sh was not fixed: it cannot be written: No space left on device" in err
    assert "b.sh was not fixed: it cannot be written: the file is read-only" in err


def test_the_summary_counts_only_repairs_that_would_be_made(workspace, renaming):
    renaming({"old": "new", "wrong": "$("})
    workspace.write({"a.sh": "echo old\necho wrong\n", "locked.sh": "echo old\n", "b.sh": FAULTY})
    os.chmod("locked.sh", 0o444)
    report = workspace.run().out
    assert "`--fix` has a repair for 1 of 4 findings.\n`--fix --unsafe-fixes` has a repair for 2 of 4" in report
    assert workspace.report("--fix", "--unsafe-fixes")["summary"]["fixed"] == 2
    assert "has a repair" not in workspace.run().out
