import pytest
from support.running import BROKEN, FAULTY


def test_the_nearest_file_governs_alone(workspace):
    workspace.write(
        {
            "pyproject.toml": '[tool.honestlint]\nignore = ["status"]\n',
            "a.sh": FAULTY,
            "own/honestlint.toml": "",
            "own/pyproject.toml": '[tool.honestlint]\nignore = ["status"]\n',
            "own/a.sh": FAULTY,
            "other/pyproject.toml": "not = [our business",
            "other/a.sh": FAULTY,
        }
    )
    assert workspace.found() == ["own/a.sh:3 piped-status"]


def test_configuration_above_the_root_is_not_read(workspace, tmp_path):
    (tmp_path / "honestlint.toml").write_text('ignore = ["status"]')
    workspace.write({"a.sh": FAULTY})
    assert workspace.found() == ["a.sh:3 piped-status"]


def test_the_command_line_overrides(workspace):
    workspace.write({"honestlint.toml": '\ufeffignore = ["piped-status"]\r\n', "a.sh": FAULTY})
    assert workspace.found() == []
    assert workspace.found("--select", "status") == ["a.sh:3 piped-status"]
    assert workspace.found("--select", "status", "--ignore", "piped-status") == []


def test_exclude_holds_for_walks_and_named_files_but_not_for_a_named_folder(workspace):
    names = ["legacy/deep/a.sh", "src/a.gen.sh", "top.sh", "src/top.sh"]
    workspace.write({"honestlint.toml": 'exclude = ["legacy", "*.gen.sh", "./top.sh"]', **dict.fromkeys(names, FAULTY)})
    assert workspace.found() == ["src/top.sh:3 piped-status"]
    assert workspace.run(*names[:3]) == (0, "Nothing to check; 3 named files excluded or of another kind.\n", "")
    assert workspace.found("legacy") == ["legacy/deep/a.sh:3 piped-status"]


def test_per_file_ignores(workspace):
    config = '[per-file-ignores]\n"legacy/" = ["status"]\n"*.bash" = ["bad-ignore"]\n'
    workspace.write({"honestlint.toml": config, "legacy/x/a.sh": FAULTY, "a.bash": FAULTY})
    assert workspace.found() == ["a.bash:3 piped-status"]


def test_allow_unchecked_covers_only_its_files_and_still_lists_them(workspace):
    workspace.write({"honestlint.toml": 'allow-unchecked = ["templates/*.sh"]', "templates/a.sh": BROKEN})
    report = workspace.report()
    assert (report["status"], [entry["allowed"] for entry in report["unchecked"]]) == (0, [True])
    workspace.write({"b.sh": BROKEN})
    assert workspace.run().status == 3


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ("exclud = []", "unknown key `exclud`; did you mean `exclude`?"),
        ("per_file_ignores = {}", "did you mean `per-file-ignores`?"),
        ('select = ["piped-stats"]', "`select`: unknown rule or family `piped-stats`; did you mean `piped-status`?"),
        ('select = "status"', "`select` must be a list of strings"),
        ("select = []", "`select` must not be empty"),
        ("ignore = [1]", "`ignore` must be a list of strings"),
        ('strict = "yes"', "`strict` must be true or false"),
        ('per-file-ignores = {"*.sh" = ["statu"]}', '`per-file-ignores."*.sh"`: unknown rule or family `statu`'),
        ('baseline = "../../base.json"', "`baseline` must be a path inside the project"),
        ("[tool.honestlint]\nstrict = true", "only pyproject.toml needs"),
        ("spellings = 1", "`spellings` must be a list of tables"),
        ('[[spellings]]\nnmae = "x"', "`spellings`, row 1: unknown key `nmae`; did you mean `name`?"),
        ("[[spellings]]\nname = 1", "`name` must be a string"),
        ('[[spellings]]\nname = "x"', "`extensions` is missing"),
        ("strict = ", "not valid TOML"),
        ("strict = true".encode("utf-16"), "UTF-16"),
    ],
)
def test_a_bad_configuration_names_the_file_and_the_cause(workspace, config, expected):
    workspace.write({"ci/honestlint.toml": config, "ci/a.sh": FAULTY})
    status, out, err = workspace.run()
    assert (status, out) == (2, "")
    assert err.startswith("honestlint: error: ci/honestlint.toml: ")
    assert expected in err


def test_a_teams_own_wrapper_is_seen_through(workspace):
    workspace.write({"a.sh": "#!/bin/bash\nset -e\nin-sandbox --profile ci box npm ci | tail\n"})
    assert "`npm ci`" not in workspace.run().out
    workspace.write({"honestlint.toml": '[[wrappers]]\nname = "in-sandbox"\ntakes = ["--profile"]\noperands = 1\n'})
    assert "if `npm ci` fails" in workspace.run().out


def test_a_tables_own_check_of_a_row_is_reported(workspace):
    workspace.write({"honestlint.toml": '[[paged-sources]]\nname = "tickets"\n'})
    assert "`paged-sources`, row 1: give either `url` or `command`" in workspace.run().err


def test_the_strict_key_does_what_the_flag_does(workspace):
    workspace.write({"a.md": "```sh\nset -e\nnpm ci | tail\n```\n"})
    assert workspace.found() == []
    workspace.write({"honestlint.toml": "strict = true"})
    assert workspace.found() == ["a.md:3 piped-status"]
