import pytest
from support.editor import apply
from support.running import FAULTY

pytestmark = pytest.mark.asyncio(loop_scope="module")

IGNORE = "Ignore piped-status here, with a reason"
COMMENT = "# honestlint: ignore[piped-status] TODO: reason\n"
WORKFLOW = "on: push\njobs:\n  a:\n    runs-on: x\n    steps:\n"


async def actions_in(editor, name, text):
    editor.open(name, text)
    (diagnostic,) = await editor.next_diagnostics(name)
    return await editor.actions(name, diagnostic)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
async def test_an_unsafe_fix_is_offered_as_such_and_clears_the_finding(editor, line_end):
    text = FAULTY.replace("\n", line_end)
    actions = await actions_in(editor, "a.sh", text)
    fixed = apply(text, actions["Turn pipefail on (can stop code that passes today)"])
    assert fixed == FAULTY.replace("\n", "\nset -o pipefail\n", 1).replace("\n", line_end)
    editor.change("a.sh", fixed)
    assert await editor.next_codes("a.sh") == []


async def test_a_safe_fix_lands_in_the_right_column(editor):
    text = (
        '#!/bin/bash\nset -e\nf() {\n  echo 😀; local x=$(git diff --name-only main)\n  [ -z "$x" ] || exit 1\n}\nf\n'
    )
    fix, _ = (await actions_in(editor, "a.sh", text)).values()
    assert apply(text, fix) == text.replace("local x=", "local x; x=")


@pytest.mark.parametrize(
    ("name", "above", "indent", "below"),
    [
        ("a.sh", "#!/bin/bash\nset -e\nif true; then\n", "  ", "  npm ci | tail\nfi\n"),
        ("a.sh", "#!/bin/bash\nset -e\n", "", "cd web && \\\n  npm ci | tail\n"),
        (
            ".github/workflows/a.yml",
            WORKFLOW + "      - run: |\n          cd web\n",
            " " * 10,
            "          npm ci | tail\n",
        ),
        (".github/workflows/a.yml", WORKFLOW, " " * 6, "      - run: >\n          npm ci\n          | tail\n"),
        ("Makefile", "test:\n", "", "\tnpm test | tail\n"),
        ("Dockerfile", "FROM debian\n", "", "RUN true && \\\n    npm ci | tail\n"),
        ("a.py", "import subprocess\n", "", 'subprocess.run("npm ci | tail", shell=True, check=True)\n'),
    ],
)
async def test_an_ignore_goes_where_a_comment_can_and_asks_for_its_reason(editor, name, above, indent, below):
    ignored = apply(above + below, (await actions_in(editor, name, above + below))[IGNORE])
    assert ignored == above + indent + COMMENT + below
    editor.change(name, ignored)
    assert sorted(await editor.next_codes(name)) == ["bad-ignore", "piped-status"]
    editor.change(name, ignored.replace("TODO: reason", "only warms the cache"))
    assert await editor.next_codes(name) == []


async def test_an_ignore_in_a_table_leaves_the_table_whole(editor):
    text = "| Claim | Proof | Expected |\n|---|---|---|\n| No files | `rm -r build` | 0 |\n"
    (edits,) = (await actions_in(editor, "a.md", text)).values()
    assert apply(text, edits) == text[:-1] + " <!-- honestlint: ignore[unrunnable-proof] TODO: reason -->\n"


async def test_json_takes_no_comment(editor):
    assert IGNORE not in await actions_in(
        editor, "package.json", '{\n  "scripts": {\n    "test": "jest | tail"\n  }\n}'
    )


async def test_actions_fit_the_newest_text(editor):
    editor.open("a.sh", FAULTY)
    (diagnostic,) = await editor.next_diagnostics("a.sh")
    text = FAULTY.replace("npm", "  npm")
    editor.change("a.sh", text)
    assert f"\n  {COMMENT}  npm" in apply(text, (await editor.actions("a.sh", diagnostic))[IGNORE])


@pytest.mark.parametrize(("only", "offered"), [([""], True), (["source", "quickfix"], True), (["refactor"], False)])
async def test_actions_are_offered_for_their_kind_and_the_kind_above(editor, only, offered):
    editor.open("a.sh", FAULTY)
    (diagnostic,) = await editor.next_diagnostics("a.sh")
    assert (IGNORE in await editor.actions("a.sh", diagnostic, only)) == offered
