from lintrules.sources.patterns import budget


def test_a_typed_search_that_is_only_read_needs_no_second_count(workspace, monkeypatch):
    monkeypatch.setattr(budget, "SECONDS_PER_SCRIPT", -1)
    workspace.write({"tests/test_a.py": "def test_a(): ...\nasync def test_b(): ...\n"})
    assert workspace.report("-c", "grep -rn '^def test_' tests | head")["status"] == 0
    (entry,) = workspace.report("-c", "grep -rn '^def test_' tests | wc -l")["unchecked"]
    assert "time limit" in entry["reason"]
