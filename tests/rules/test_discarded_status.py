from support.linting import lint


def test_one_list_is_one_finding(tmp_path):
    assert len(lint(tmp_path, {"Makefile": "check:\n\truff check .; mypy .; pytest; rm -f tmp\n"})) == 1


def test_a_loop_and_its_body_are_one_finding(tmp_path):
    assert len(lint(tmp_path, {"Makefile": "check:\n\tfor d in a b; do mypy $$d; pytest $$d; done\n"})) == 1
