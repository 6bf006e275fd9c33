from support.linting import lint


def each(body):
    return f'for f in assets/*; do\n  name=$(basename "$f")\n{body}\ndone\n'


def test_an_unanswered_question_that_deletes_says_so(tmp_path):
    code = each('grep -rq "$name" src || curl -s "$url" | grep -q "$name" || rm "$f"')
    (finding,) = lint(tmp_path, {"prune.sh": code}, select="static-only-delete", strict=True)
    assert "cannot be asked" in finding.message
