from support.linting import lint


def test_the_finding_quotes_the_comment_and_names_the_guard(tmp_path):
    script = "git fetch\n# Force push is safe here.\ngit push -f origin bot\n"
    (finding,) = lint(tmp_path, {"push.sh": script}, select="reassured-write")
    assert '"Force push is safe here"' in finding.message
    assert "no lease" in finding.message
    assert "--force-with-lease" in finding.help
    assert (finding.location.line, finding.related[0].location.line) == (3, 2)


def test_a_comment_on_a_call_speaks_of_the_write_in_the_function(tmp_path):
    code = "def put(p, t):\n    p.write_text(t)\n\ndef main(p):\n    # safe to overwrite\n    put(p, 'x')\n"
    (finding,) = lint(tmp_path, {"app.py": code}, select="reassured-write")
    assert finding.location.line == 6
