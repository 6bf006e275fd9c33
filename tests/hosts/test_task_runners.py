import pytest
from support.hosts import code, comments, extract, options, place


def test_package_scripts(tmp_path):
    content = (
        '{"config": {"scripts": {"no": "x"}},\n"scripts": {"//": "it\'s prose",\n"a": "b \\"\\ud83d\\ude00\\" | c"}}'
    )
    (fragment,) = extract(tmp_path, {"web/package.json": content}).fragments
    assert (fragment.text.content, fragment.label, fragment.folder) == ('b "😀" | c', "a", "web")
    assert place(fragment, '😀" |') == (3, '\\ud83d\\ude00\\" |')


def test_a_broken_package_is_unchecked(tmp_path):
    (unchecked,) = extract(tmp_path, {"package.json": '{"scripts":\n{"a": b}}'}).unchecked
    assert (unchecked.line, unchecked.reason) == (2, "not valid JSON: Expecting value")
    assert extract(tmp_path, {"package.json": '{"scripts":' + "[" * 200_000}).unchecked


def test_a_wrapper_as_script_shell_is_unknown(tmp_path):
    found = extract(tmp_path, {"a/package.json": '{"scripts": {"a": "b"}}', ".npmrc": "script-shell=./strict"})
    assert options(found.fragments[0]) == "unknown"


def test_justfile(tmp_path):
    content = """
        tool := "pytest"
        text := '''
        not: a recipe
        '''
        count := `ls | wc -l`

        # about test
        [private]
        test tool2='a:b' *args: dep
            # about the line
            -@{{tool}} {{ args }} {{{{ \\
                | tee {{ if a == "}}" { "b" } else { "c" } }}

        other tool:
            {{tool}}

        script:
            #!/usr/bin/env python3
            if 1:
                pass
    """
    found = extract(tmp_path, {"justfile": content})
    assert code(found) == ["ls | wc -l", "pytest ? {{ | tee ?", "?", "#!/usr/bin/env python3\nif 1:\n    pass"]
    _, line, _, script = found.fragments
    assert (comments(line), line.advisory, place(line, "tee")) == (["about test", "about the line"], True, (12, "tee"))
    assert script.language == "python"


def test_an_imported_justfile_takes_its_importers_shell(tmp_path):
    files = {"ci/a.just": "a:\n  b", "justfile": "import 'ci/a.just'\nset shell := ['bash', '-o', 'pipefail', '-c']"}
    assert options(extract(tmp_path, files).fragments[0]) == "bash pipefail"


def test_taskfile(tmp_path):
    content = """
        version: '3'
        vars: {TOOL: pytest, FILES: {sh: git ls-files}}
        tasks:
          short: one
          list: [two, {task: short}]
          full:
            dir: web
            cmds:
              - '{{.TOOL}} {{.FILES}} {{if .V}}-v{{else}}-q{{end}}'
              - {cmd: four, ignore_error: true}
    """
    found = extract(tmp_path, {"Taskfile.yml": content})
    assert code(found) == ["git ls-files", "one", "two", "pytest ? -v", "four"]
    assert [(each.folder, each.advisory) for each in found.fragments[3:]] == [("web", False), ("web", True)]


def test_an_included_taskfile_takes_its_includers_options(tmp_path):
    files = {"ci/Taskfile.yml": "tasks: {a: b}", "Taskfile.yml": "set: [pipefail]\nincludes: {ci: ./ci}"}
    assert options(extract(tmp_path, files).fragments[0]) == "bash errexit pipefail"


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("set default-script\nset shell := ['bash', '-o', 'pipefail', '-c']", "sh errexit"),
        ("set default-script\nset script-interpreter := ['bash', '-euo', 'pipefail']", "bash errexit pipefail"),
        ("set default-script := false", "sh"),
        ("set default-script\n[shell]", "sh"),
        ("[windows]\nset shell := ['powershell', '-c']", "sh"),
        ("[unix]\nset shell := ['bash', '-ec']\n[windows]\nset shell := ['powershell', '-c']", "bash errexit"),
    ],
)
def test_settings_of_newer_just(tmp_path, settings, expected):
    """The expected options are those that just 1.59.0 ran with."""
    (fragment,) = extract(tmp_path, {"justfile": f"{settings}\nall:\n  a | b\n"}).fragments
    assert options(fragment) == expected


@pytest.mark.parametrize(("content", "line"), [("x := f(\nall:\n  npm ci | tail\n", 1), ("all\n  npm ci | tail\n", 2)])
def test_a_justfile_whose_error_swallows_a_recipe_is_unchecked(tmp_path, content, line):
    assert [entry.line for entry in extract(tmp_path, {"justfile": content}).unchecked] == [line]
