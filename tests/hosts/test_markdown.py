from support.hosts import code, comments, extract, place

RUNBOOK = """
    1. Count:

       <!-- a note -->
       ```bash
       gh pr list --repo <owner/name> | wc -l
       ```

    > ```console
    > $ first \\
    > > --flag
    > output (not code
    > $ second
    > ```

    ```sh
    if (
    ```

    ```python
    pass
    ```
"""


def test_fences(tmp_path):
    found = extract(tmp_path, {"runbook.md": RUNBOOK})
    assert (code(found), len(found.not_read)) == (["gh pr list --repo ? | wc -l", "first \\\n--flag\nsecond"], 1)
    script, session = found.fragments
    assert [place(script, "wc -l"), place(session, "second")] == [(5, "wc -l"), (12, "second")]
    assert (script.strict_only, comments(script)) == (True, ["a note"])


def test_fences_are_only_for_strict(tmp_path):
    assert code(extract(tmp_path, {"runbook.md": RUNBOOK}, strict=False)) == []


def test_the_whole_file_is_a_fragment_if_it_may_hold_proofs(tmp_path):
    (fragment,) = extract(tmp_path, {"a.md": "| Fact | RE-VERIFY |\n|-|-|\n"}, strict=False).fragments
    assert (fragment.language, fragment.strict_only) == ("markdown", False)
