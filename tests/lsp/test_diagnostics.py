import pytest
from lsprotocol import types
from support.running import BROKEN, CLEAN, FAULTY, SOURCING

pytestmark = pytest.mark.asyncio(loop_scope="module")

PIPED = ["piped-status"]
NESTED = "[" * 50_000 + "]" * 50_000
SLOW = FAULTY * 40_000


async def test_diagnostics_follow_the_buffer_from_open_to_close(editor, workspace):
    workspace.write({"a b é.sh": CLEAN})
    editor.open("a b é.sh", FAULTY)
    assert await editor.next_codes("a b é.sh") == PIPED
    editor.change("a b é.sh", CLEAN)
    assert await editor.next_codes("a b é.sh") == []
    editor.change("a b é.sh", FAULTY)
    assert await editor.next_codes("a b é.sh") == PIPED
    editor.client.text_document_did_save(types.DidSaveTextDocumentParams(editor.identifier("a b é.sh")))
    assert await editor.next_codes("a b é.sh") == PIPED
    editor.close("a b é.sh")
    assert await editor.next_codes("a b é.sh") == []


async def test_a_burst_of_typing_is_checked_once_at_its_end(editor):
    editor.open("a.sh", CLEAN)
    await editor.next_diagnostics("a.sh")
    for text in [BROKEN] * 20 + [FAULTY]:
        editor.change("a.sh", text)
    assert await editor.next_codes("a.sh") == PIPED


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".github/workflows/ci.yml", "on: push\njobs:\n  a:\n    runs-on: x\n    steps:\n      - run: npm ci | tail\n"),
        ("Makefile", "test:\n\tnpm test | tail\n"),
        ("Dockerfile", "FROM debian\nRUN npm ci | tail\n"),
        ("package.json", '{"scripts": {"test": "jest | tail"}}'),
        ("a.py", 'import subprocess\nsubprocess.run("npm ci | tail", shell=True, check=True)\n'),
        ("untitled:Untitled-1", "set -e\nnpm ci | tail\n"),
    ],
)
async def test_other_kinds_of_buffer(editor, name, text):
    editor.open(name, text, "shellscript")
    assert await editor.next_codes(name) == PIPED


@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
async def test_columns_are_utf16_and_lines_are_the_editors(editor, start, line_end):
    editor.open("a.sh", start + "#!/bin/bash\nset -e # \f\u2028\necho 😀é; npm ci | tail\n".replace("\n", line_end))
    (diagnostic,) = await editor.next_diagnostics("a.sh")
    assert diagnostic.range == types.Range(types.Position(2, 10), types.Position(2, 23))
    tail = types.Location(editor.uri("a.sh"), types.Range(types.Position(2, 19), types.Position(2, 23)))
    assert tail in [each.location for each in diagnostic.related_information]


async def test_hover_explains_the_rule_only_on_a_finding(editor):
    editor.open("a.sh", FAULTY)
    await editor.next_diagnostics("a.sh")
    assert (await editor.hover("a.sh", 2, 3)).contents.value.startswith("# piped-status\n")
    assert await editor.hover("a.sh", 1, 0) is None
    assert await editor.hover("never opened.sh", 0, 0) is None


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.sh", BROKEN),
        ("a.sh", "echo \0"),
        ("a.py", f"import subprocess\nsubprocess.run('npm ci | tail', shell=True, check=True, input={NESTED})\n"),
    ],
    ids=["half-typed", "binary", "nested past the parser's stack"],
)
async def test_what_cannot_be_checked_is_a_diagnostic_and_the_server_lives(editor, name, text):
    editor.open(name, text)
    assert await editor.next_codes(name) == ["unchecked"]
    editor.change(name, "")
    assert await editor.next_codes(name) == []


async def test_a_slow_file_holds_up_neither_others_nor_its_own_next_version(editor):
    editor.open("slow.sh", SLOW)
    editor.open("a.sh", FAULTY)
    assert await editor.next_codes("a.sh") == PIPED
    assert await editor.hover("a.sh", 2, 3)
    assert editor.uri("slow.sh") not in editor.client.diagnostics
    editor.change("slow.sh", CLEAN)
    assert await editor.next_codes("slow.sh") == []


async def test_a_script_follows_what_it_sources_in_a_buffer_and_on_disk(editor, workspace):
    workspace.write({"options.sh": "set -e\n"})
    editor.open("a.sh", SOURCING)
    assert await editor.next_codes("a.sh") == PIPED
    editor.open("options.sh", "set -eo pipefail\n")
    assert await editor.next_codes("a.sh") == []
    editor.close("options.sh")
    assert await editor.next_codes("a.sh") == PIPED
    workspace.write({"options.sh": "set -eo pipefail\n"})
    assert await editor.next_codes("a.sh") == []


async def test_a_change_that_the_editor_reports_is_checked(editor, workspace):
    workspace.write({"options.sh": "set -e\n"})
    editor.open("a.sh", SOURCING)
    await editor.next_diagnostics("a.sh")
    # Nothing is written, so the look at the disk cannot be what brings the next diagnostics.
    event = types.FileEvent(editor.uri("options.sh"), types.FileChangeType.Created)
    editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
    assert await editor.next_codes("a.sh") == PIPED


async def test_the_configuration_is_reloaded_and_a_broken_one_is_shown(editor, workspace):
    editor.open("ci/a.sh", FAULTY)
    assert await editor.next_codes("ci/a.sh") == PIPED
    workspace.write({"honestlint.toml": 'exclude = ["ci"]'})
    assert await editor.next_codes("ci/a.sh") == []
    workspace.write({"honestlint.toml": 'ignore = ["nonsense"]'})
    (diagnostic,) = await editor.next_diagnostics("ci/a.sh")
    assert "nonsense" in diagnostic.message
    (workspace.root / "honestlint.toml").unlink()
    assert await editor.next_codes("ci/a.sh") == PIPED


async def test_a_baseline_counts_as_soon_as_it_is_written(editor, workspace):
    workspace.write({"a.sh": FAULTY, "honestlint.toml": 'baseline = "known.json"'})
    editor.open("a.sh", FAULTY)
    assert await editor.next_codes("a.sh") == ["unchecked"]
    workspace.spawn("--write-baseline", "known.json")
    assert await editor.next_codes("a.sh") == []


async def test_each_workspace_folder_is_a_root_of_its_own(editor, workspace):
    workspace.write({"one/honestlint.toml": 'ignore = ["piped-status"]', "two/honestlint.toml": ""})
    (workspace.root / ".git").rmdir()
    folders = [types.WorkspaceFolder(editor.uri(name), name) for name in ("one", "two")]

    def change_folders(added, removed):
        event = types.WorkspaceFoldersChangeEvent(added, removed)
        editor.client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(event))

    change_folders(folders, [])
    editor.open("one/ci/a.sh", FAULTY)
    editor.open("two/ci/a.sh", FAULTY)
    assert [await editor.next_codes("one/ci/a.sh"), await editor.next_codes("two/ci/a.sh")] == [[], PIPED]
    change_folders([], folders)
    assert await editor.next_codes("one/ci/a.sh") == PIPED


async def test_severity_follows_an_extended_file_from_before_it_exists(editor, workspace):
    async def severities():
        return [(each.code, each.severity.name) for each in await editor.next_diagnostics("a.sh")]

    workspace.write({"honestlint.toml": 'extend = "conf/base.toml"'})
    editor.open("a.sh", FAULTY)
    assert await severities() == [("unchecked", "Warning")]
    workspace.write({"conf/base.toml": ""})
    assert await severities() == [("piped-status", "Error")]
    workspace.write({"conf/base.toml": 'warn = ["status"]'})
    assert await severities() == [("piped-status", "Warning")]
