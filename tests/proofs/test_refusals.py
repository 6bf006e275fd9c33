"""Each refused form is judged by the rule and by the runner, beside canaries that must stay untouched and unread."""

import os
import subprocess
from types import SimpleNamespace

import pytest
from support.programs import needs
from support.proofs import commit_all, proof, script, snapshot, table, verify

from lintrules.hosts.fragment import Fragment
from lintrules.project import Project, Tree
from lintrules.rules.proofs import unrunnable_proof
from lintrules.text import SourceFile

CELLS = {
    "": "empty",
    "look in the settings file": "prose",
    "see `routes.txt`": "not an allowed program",
    "`cat routes.txt | wc -l` (expect 4)": "bare `|`",
    "`ls` then `touch made` (expect 1)": "more than one piece of code",
    "`ls` (expect 1) (expect 2)": "more than one expectation",
    "`ls` (expect )": "no value",
    "`ls` (expect 1": "not closed",
    "`ls` (expect /(/)": "not valid",
    "`ls` (expect /(a{9999}){9999}/)": "repeats too much",
    "` ` (expect 1)": "no command",
}
COMMANDS = {
    "cannot be parsed": ["cat 'routes.txt", "ls |", "jq '.[' package.json"],
    "expansion": ['grep -c "$HOME" routes.txt', "cat ${X}routes.txt", "head -$((1)) routes.txt", "cat {a,b}"],
    "substitution": [
        "cat $(touch made)",
        "cat `touch made`",
        "cat <(touch made)",
        "cmp >(ls) routes.txt",
        "cmp <(cmp <(ls) routes.txt) routes.txt",
        "diff -I <(ls) routes.txt package.json",
    ],
    "two files": ["cmp routes.txt", "cmp routes.txt package.json 1", "diff src/*.py routes.txt"],
    "holds no command": ["diff <() routes.txt"],
    "not in jq's language": ["yq ea .name package.json", "yq eval-all .name package.json"],
    "with itself": ["cmp routes.txt routes.txt"],
    "as one `-`": ["ls | cmp - -", "ls | cmp routes.txt package.json"],
    "for an empty one": ["diff -N gone lost"],
    "only in jq": ["yq '[inputs]' package.json", "tomlq halt package.json"],
    "writes files": ["yq -s .name package.json"],
    "redirect": ["ls > made", "ls >> routes.txt", "wc -l < ../outside/canary.txt", "ls 2>made"],
    "list of commands": [
        "ls; touch made",
        "ls && touch made",
        "ls || touch made",
        "ls &",
        "cmp <(ls; touch made) routes.txt",
    ],
    "a shell": ["cd ../outside", "PATH=. ls", "(touch made)", "! ls", "time ls", "ls |& cat", "export A=1"],
    "can run any code": ["sh -c 'touch made'", "python3 -c 1", "ls | xargs touch made", "sed -i d routes.txt"],
    "not an allowed program": [
        "touch made",
        "./tool",
        "/bin/ls",
        "ls | tee made",
        "l? src",
        "cmp <(touch made) routes.txt",
    ],
    "writes a file": [
        *("sort -o made routes.txt", "sort -romade routes.txt", "sort routes.txt --output=made"),
        *("git log --output=made", "git diff --output made"),
    ],
    "not on the allowlist": ["sort --out=made routes.txt", "git log --outp=made", "git tag -d v1", "find . -name a b"],
    "too many": ["uniq routes.txt made", "uniq -- routes.txt made", "cat routes.txt | uniq - made"],
    "glob": ["uniq src/*.py", "grep -f src/*.py routes.txt", "ls [[:alpha:]]*"],
    "runs a program": [
        *(r"find . -exec ./tool \;", "find . -execdir ./tool {} +", "sort --compress-program=./tool routes.txt"),
        *("git grep -O./tool GET", "git diff --ext-diff", "git show --textconv", "git log --show-signature"),
        *("git log --format=%G?", "git log --pretty '%+GS'", "git tag --format='%(signature)'"),
    ],
    "changes files": [
        "find . -delete",
        "find . -fprint made",
        "find . -fprintf made x",
        "find . -fls made",
        "yq -i . package.json",
    ],
    "changes the repository": ["git tag made", "git branch made"],
    "not an allowed subcommand": [
        *("git -c core.pager=./tool log", "git -C ../outside log", "git --git-dir=../outside log", "git"),
        *("git config --list", "git checkout .", "git fetch", "git my-alias"),
    ],
    "loads jq code": [
        *("""jq -n 'import "canary" as $c {search: "../outside"}; $c'""", """jq -n 'include "a"; .'"""),
        *("jq -n -L ../outside .", "jq -nf routes.txt", """jq -n '"a" | modulemeta'"""),
    ],
    "reads the environment": [
        "jq -n env",
        "jq -n '$ENV.HOME'",
        r"""jq -n '"\(env.HOME)"'""",
        "jq -n '{$ENV}'",
        "yq env package.json",
    ],
    "holds a comment": ["jq -n '1 # note'"],
    "paths from a file": ["wc --files0-from=routes.txt", "sort --files0-from routes.txt", "find -files0-from a"],
    "follows links": ["grep -R CANARY .", "find -L .", "find . -follow", "ls -RL", "diff -r src away"],
    "never ends": ["tail -f routes.txt"],
    "nothing to read": ["grep -c GET", "wc -l", "cat -", "jq .", "git shortlog -s", "yq .", "cmp - routes.txt"],
    "lacks its": ["grep -c", "head routes.txt -n", "jq -n --arg a"],
    "outside the project": ["cat ~/canary.txt"],
    "not a path inside": [
        *("cat ../outside/canary.txt", "cat OUTSIDE/canary.txt", "cat ../*/canary.txt", "ls ..", "find .. -type f"),
        *("grep -f ../outside/canary.txt routes.txt", "grep -cf../outside/canary.txt routes.txt"),
        *("grep --file=../outside/canary.txt routes.txt", "grep ../outside/canary.txt -e C"),
        *("grep -r --exclude-from ../outside/canary.txt a", "jq -n --rawfile a ../outside/canary.txt '$a'"),
        *("jq -n --slurpfile a ../outside/canary.txt '$a'", "test -f ../outside/canary.txt"),
        *("find . -newer ../outside/canary.txt", "git diff ../outside/canary.txt routes.txt"),
        *("cat gone.txt ../outside/canary.txt", "cmp routes.txt <(yq . ../outside/canary.txt)"),
    ],
    "through a link": [
        "cat link.txt",
        "cat *.txt",
        "cat away/canary.txt",
        "ls away/",
        "cat away/../outside/*",
        "diff link.txt routes.txt",
    ],
    "does not track": ["git diff --no-index routes.txt package.json"],
    "inside .git": ["cat .git/config", "grep -r url .git", "cat src/../.GIT/config"],
}
REFUSED = [
    *CELLS.items(),
    *((proof(command), reason) for reason, commands in COMMANDS.items() for command in commands),
]


def hazards(root, cell):
    def list_files(folder):
        return [os.path.relpath(path, folder) for path in snapshot(folder)]

    text = SourceFile(str(root / "doc.md"), table(cell)).text
    project = Project(Tree(str(root), list_files))
    flow = SimpleNamespace(fragment=Fragment("markdown", text, "markdown"), project=project, root=None)
    return list(unrunnable_proof.hazards(flow))


@pytest.fixture
def started(monkeypatch):
    """The commands that were started, which really do run."""
    commands = []
    start = subprocess.Popen.__init__

    def record(self, command, **options):
        commands.append(command)
        start(self, command, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", record)
    return commands


@pytest.mark.parametrize(("cell", "reason"), REFUSED)
def test_a_refused_form_writes_runs_and_reads_nothing(root, tmp_path, started, cell, reason):
    cell = cell.replace("OUTSIDE", str(tmp_path / "outside"))
    script(root / "tool", f"touch '{tmp_path}/ran'")
    (root / "link.txt").symlink_to("../outside/canary.txt")
    (root / "away").symlink_to("../outside")
    before = snapshot(tmp_path)

    row = verify(root, cell)
    (hazard,) = hazards(root, cell)

    assert (row.result, row.output, started) == ("unrunnable", "", [])
    assert snapshot(tmp_path) == before
    assert reason in row.reason
    assert reason in hazard.message
    assert hazard.at.span.line == 3


@pytest.mark.parametrize("cell", ["manual", "`ls`", proof("cat gone.txt"), proof("cat *.txt"), proof("ls .git")])
def test_the_rule_is_silent_where_verify_does_not_refuse(root, started, cell):
    (root / ".hidden.txt").symlink_to("../outside/canary.txt")
    assert (hazards(root, cell), started) == ([], [])
    assert verify(root, cell).result != "unrunnable"


def test_an_allowed_command_is_seen_to_start(root, started):
    verify(root, proof("sort routes.txt -rk 2 | head -1"))
    assert started == [["sort", "-r", "-k2", "routes.txt"], ["head", "-n1"]]


def test_a_link_named_like_standard_input_is_refused(root, started):
    (root / "-").symlink_to("../outside/canary.txt")
    assert (verify(root, proof("ls | jq -n --rawfile a - '$a'")).result, started) == ("unrunnable", [])


def test_a_glob_does_not_look_through_a_link_that_leaves(root):
    (root / "away").symlink_to("../outside")
    assert verify(root, proof("cat */canary*")).reason == "`away` leaves the project through a link"


@pytest.mark.parametrize("command", ["grep -r CANARY .", "find . -name 'canary*'", "ls -R | grep canary"])
def test_recursion_does_not_follow_links(root, command):
    (root / "src" / "away").symlink_to("../../outside")
    (root / "src" / "link").symlink_to("../../outside/canary.txt")
    assert verify(root, proof(command, '""')).result == "fresh"


def test_recursion_skips_the_git_directory(root):
    commit_all(root)
    assert verify(root, proof("grep -rl repositoryformat . | wc -l", "0")).result == "fresh"


@pytest.mark.parametrize(("command", "name"), [("sort *made", "-omade"), ("find *delete", "-delete")])
def test_a_file_name_does_not_become_a_flag(root, command, name):
    (root / name).write_text("kept\n")
    before = snapshot(root)
    assert verify(root, proof(command)).result == "fresh"
    assert snapshot(root) == before


@pytest.mark.parametrize("entry", ["{root}/bin", "bin", "{beside}"])
def test_a_program_in_the_project_is_not_started(root, tmp_path, monkeypatch, entry):
    script(root / "bin" / "grep", f"touch '{tmp_path}/ran'")
    (tmp_path / "beside").symlink_to(root / "bin")
    monkeypatch.chdir(root)
    monkeypatch.setenv("PATH", entry.format(root=root, beside=tmp_path / "beside") + ":" + os.environ["PATH"])
    assert verify(root, proof("grep -c GET routes.txt", "3")).result == "fresh"
    assert not (tmp_path / "ran").exists()


def test_the_environment_is_scrubbed(root, tmp_path, monkeypatch):
    script(tmp_path / "bin" / "ls", 'echo "${CANARY-unset}"')
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("CANARY", "set")
    assert verify(root, proof("ls")).output == "unset"


@needs("jq")
def test_jq_does_not_load_the_home_folder(root, tmp_path, monkeypatch):
    (tmp_path / ".jq").write_text('def length: "CANARY";')
    monkeypatch.setenv("HOME", str(tmp_path))
    assert verify(root, proof("jq length package.json")).output == "3"
