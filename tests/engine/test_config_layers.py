"""`extend`, `--config` and `--exclude`. What is relative to what, and what replaces what, is as in ruff 0.17."""

import json

import pytest
from support.manual import snippets
from support.running import BROKEN, FAULTY

SCRIPTS = ["conf/gen/a.sh", "gen/a.sh", "src/a.sh", "src/gen/a.sh"]
WORKFLOW = "on: push\njobs:\n  a:\n    runs-on: x\n    steps:\n      - run: warden\n"
WARDEN = '[[checkers]]\nname = "warden"\n'


@pytest.fixture
def silenced(workspace):
    """Which of the faulty scripts a run reports nothing on."""
    workspace.write(dict.fromkeys(SCRIPTS, FAULTY))

    def run(*arguments):
        found = {(workspace.root.cwd() / each["path"]).resolve() for each in workspace.report(*arguments)["findings"]}
        return [name for name in SCRIPTS if (workspace.root / name).resolve() not in found]

    return run


@pytest.mark.parametrize("key", ["exclude = [{!r}]", 'per-file-ignores = {{ {!r} = ["status"] }}'])
@pytest.mark.parametrize(
    ("pattern", "extended", "given"),
    [
        ("gen/a.sh", ["conf/gen/a.sh"], ["gen/a.sh"]),
        ("./gen/", ["conf/gen/a.sh"], ["gen/a.sh"]),
        ("../src/*.sh", ["src/a.sh"], []),
        ("*/a.sh", ["conf/gen/a.sh"], ["gen/a.sh", "src/a.sh"]),
        ("src/", SCRIPTS[2:], SCRIPTS[2:]),
        ("**/src/gen", ["src/gen/a.sh"], ["src/gen/a.sh"]),
        ("project", [], []),
    ],
)
def test_what_a_pattern_is_relative_to(workspace, silenced, key, pattern, extended, given):
    workspace.write({"conf/base.toml": key.format(pattern), "honestlint.toml": 'extend = "conf/base.toml"'})
    assert silenced() == extended
    assert silenced("--config", "conf/base.toml") == given


def test_a_folders_name_is_no_pattern_and_an_exception_moves_with_its_rule(workspace):
    base = 'exclude = ["gen/*", "!gen/b.sh"]'
    workspace.write({"[é] */base.toml": base, "honestlint.toml": 'extend = "[é] */base.toml"'})
    workspace.write(dict.fromkeys(["[é] */gen/a.sh", "[é] */gen/b.sh", "é x/gen/a.sh"], FAULTY))
    assert workspace.found() == ["[é] */gen/b.sh:3 piped-status", "é x/gen/a.sh:3 piped-status"]


def test_a_nested_file_inherits_through_a_chain_and_pyproject(workspace):
    files = {
        "pyproject.toml": '\ufeff[tool.honestlint]\r\nallow-unchecked = ["ci/b.sh"]\r\nbaseline = "known.json"\r\n',
        "honestlint.toml": 'extend = "pyproject.toml"\nwarn = ["counts"]',
        "ci/honestlint.toml": snippets("configuration.md", "extend", "toml")[0],
        "ci/a.sh": FAULTY,
    }
    workspace.write(files)
    workspace.run("--write-baseline", "known.json")
    workspace.write({"ci/b.sh": BROKEN, "ci/c.sh": FAULTY})
    report = workspace.report("ci")
    assert (report["status"], [(each["path"], each["level"]) for each in report["findings"]]) == (
        0,
        [("ci/c.sh", "warning")],
    )


@pytest.mark.parametrize(
    ("base", "own", "level"),
    [
        ('ignore = ["status"]', 'ignore = ["counts"]', None),
        ('ignore = ["status"]', 'select = ["status"]', "error"),
        ('select = ["counts"]', 'ignore = ["gates"]', None),
        ('select = ["counts", "status"]', 'ignore = ["status"]', None),
        ('warn = ["status"]', "", "warning"),
        ('warn = ["status"]', "warn = []", "error"),
        ('exclude = ["a.sh"]', 'exclude = ["b.sh"]', "error"),
        ('per-file-ignores = {"a.sh" = ["status"]}', 'per-file-ignores = {"b.sh" = ["status"]}', "error"),
    ],
)
def test_how_keys_merge(workspace, base, own, level):
    workspace.write({"a.sh": FAULTY, "base.toml": base, "honestlint.toml": f'extend = "base.toml"\n{own}'})
    assert [each["level"] for each in workspace.report()["findings"]] == ([level] if level else [])


def test_rows_add_up_and_replace_those_of_their_name(workspace):
    def row(name, command):
        return f'[[wrappers]]\nname = "{name}"\nruns = "{command}"\n'

    files = {
        "base.toml": row("one", "npm") + row("two", "npm"),
        "honestlint.toml": 'extend = "base.toml"\n' + row("two", "yarn"),
        "a.sh": "#!/bin/bash\nset -e\none install | tail\ntwo install | tail\n",
    }
    workspace.write(files)
    messages = [each["message"].split("`")[1] for each in workspace.report()["findings"]]
    assert messages == ["npm install", "yarn install"]


@pytest.mark.parametrize("flags", [(), ("--config", "honestlint.toml")])
def test_the_cache_follows_an_extended_file(workspace, flags):
    workspace.write({"honestlint.toml": 'extend = "base.toml"', "a.sh": "#!/bin/bash\nset -e\nbox npm ci | tail\n"})
    for base, is_seen_through in [("", False), ('[[wrappers]]\nname = "box"', True), ("", False)]:
        workspace.write({"base.toml": base})
        assert ("if `npm ci` fails" in workspace.run(*flags).out) == is_seen_through


@pytest.mark.parametrize(
    ("target", "content", "expected"),
    [
        ("b.toml", None, "honestlint.toml extends b.toml: cannot be read: No such file"),
        ("b.toml", 'extend = "./honestlint.toml"', "extends b.toml extends honestlint.toml: `extend` goes round in a"),
        ("b.toml", "warn = 1", "honestlint.toml extends b.toml: `warn` must be a list"),
        ("pyproject.toml", "[project]", "extends pyproject.toml: has no [tool.honestlint]"),
        ("", None, "not a regular file"),
        ("\\u0000", None, "`extend` is not a path"),
        ("../outside.toml", "", "`extend` must be a path inside the project"),
    ],
)
def test_a_bad_extend_names_the_way_and_the_cause(workspace, target, content, expected):
    workspace.write({"honestlint.toml": f'extend = "{target}"', "a.sh": FAULTY})
    if content is not None:
        (workspace.root / target).write_text(content)
    status, out, err = workspace.run("--exit-zero", "a.sh")
    assert (status, out) == (2, "")
    assert expected in err


def test_a_link_does_not_lead_extend_out_of_the_project(workspace, tmp_path):
    (tmp_path / "outside.toml").write_text("private = 1")
    (workspace.root / "base.toml").symlink_to(tmp_path / "outside.toml")
    workspace.write({"honestlint.toml": 'extend = "base.toml"'})
    status, _, err = workspace.run()
    assert (status, "inside the project" in err, "private" in err) == (2, True, False)


def test_outside_git_a_part_of_the_working_directory_may_extend_the_whole(workspace):
    (workspace.root / ".git").rmdir()
    (workspace.root / "ci").mkdir()
    for name, text in {
        "a.toml": 'warn = ["status"]',
        "ci/honestlint.toml": 'extend = "../a.toml"',
        "ci/a.sh": FAULTY,
    }.items():
        (workspace.root / name).write_text(text)
    assert [workspace.run(path).status for path in (".", "ci", "ci/a.sh")] == [0, 0, 0]


def test_config_is_the_only_one_read_and_may_lie_anywhere(workspace, silenced, tmp_path):
    (tmp_path / "team").mkdir()
    (tmp_path / "team/pyproject.toml").write_text('[tool.honestlint]\nextend = "../base.toml"')
    (tmp_path / "base.toml").write_text('exclude = ["gen/a.sh"]')
    workspace.write({"honestlint.toml": "not TOML", "src/honestlint.toml": 'ignore = ["status"]'})
    assert silenced("--config", "../team/pyproject.toml") == ["gen/a.sh"]


@pytest.mark.parametrize("command", [(), ("gates",), ("verify",), ("-c", "ls"), ("a.txt",)])
@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--config", "missing.toml"], "missing.toml: cannot be read"),
        (["--config", "pyproject.toml"], "pyproject.toml: has no [tool.honestlint]"),
        (["--config", ""], "--config was given an empty value"),
        (["--config", "a.txt", "--config", "a.txt"], "only once"),
        (["--exclude", ","], "--exclude was given an empty value"),
    ],
)
def test_a_bad_flag_is_never_passed_over(workspace, command, flags, expected):
    workspace.write({"pyproject.toml": "[project]", "a.txt": ""})
    status, _, err = workspace.run(*command, *flags)
    assert (status, expected in err) == (2, True), err


@pytest.mark.parametrize("name", ["team.conf", "base.toml"])
def test_a_report_does_not_overwrite_a_configuration(workspace, name):
    files = {"team.conf": 'extend = "base.toml"', "base.toml": "strict = true"}
    workspace.write({**files, "a.sh": FAULTY})
    assert workspace.run("--config", "team.conf", "--output", name).status == 2
    assert (workspace.root / name).read_text() == files[name]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--exclude gen/a.sh", ["gen/a.sh"]),
        ("--exclude conf,./gen", SCRIPTS[:2]),
        ("--exclude conf --exclude {root}/gen", SCRIPTS[:2]),
        ("--extend-exclude conf", ["conf/gen/a.sh", "src/a.sh"]),
    ],
)
def test_exclude_replaces_the_key_also_for_named_files(workspace, silenced, flags, expected):
    workspace.write({"src/honestlint.toml": 'exclude = ["./a.sh"]'})
    words = [word.format(root=workspace.root) for word in flags.split()]
    assert silenced(*words) == silenced(*words, *SCRIPTS) == expected


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [("gen/a.sh", ["src/gen/a.sh"]), ("../gen", ["gen/a.sh"]), ("conf", ["conf/gen/a.sh"]), ("project", [])],
)
def test_flags_are_relative_to_the_working_directory(workspace, silenced, monkeypatch, pattern, expected):
    workspace.write({"team.toml": f"exclude = [{pattern!r}]"})
    monkeypatch.chdir("src")
    assert silenced("..", "--exclude", pattern) == silenced("..", "--config", "../team.toml") == expected


def test_what_a_flag_excludes_is_listed(workspace):
    workspace.write({"a.sh": FAULTY, "gen/a.sh": FAULTY})
    files = workspace.report("--exclude", "gen", "--show-files")["files"]
    assert [(each["path"], each["status"]) for each in files] == [("a.sh", "checked"), ("gen", "excluded")]


def test_gates_takes_the_flags(workspace):
    workspace.write({".github/workflows/a.yml": WORKFLOW, ".github/workflows/b.yml": WORKFLOW, "team.toml": WARDEN})
    assert workspace.run("gates").status == 3
    listed = workspace.run("gates", "--format", "json", "--config", "team.toml", "--exclude", "a.yml")
    assert [each["path"] for each in json.loads(listed.out)["checks"]] == [".github/workflows/b.yml"]


def test_drill_takes_config(workspace):
    workspace.write({"team.toml": WARDEN.replace("warden", "uname")})
    assert workspace.spawn("drill", "--", "sh", "-c", "uname; true").status == 3
    assert workspace.spawn("drill", "--config", "team.toml", "--", "sh", "-c", "uname; true").status == 1


def test_verify_takes_the_flags(workspace):
    workspace.write({"a.md": "# a\n", "team.toml": 'exclude = ["b.md"]'})
    (workspace.root / "b.md").symlink_to("nowhere")
    assert "b.md" in workspace.run("verify").out
    assert "b.md" not in workspace.run("verify", "--config", "team.toml").out
    assert "b.md" not in workspace.run("verify", "--exclude", "b.md").out
