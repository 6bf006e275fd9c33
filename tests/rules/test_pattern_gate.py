from support.linting import lint


def test_gives_the_name_that_would_match(tmp_path):
    code = "#!/bin/sh\npgrep -x widgets-search-indexer || ./start.sh\n"
    (finding,) = lint(tmp_path, {"up.sh": code}, strict=True, select="pattern-gate")
    assert finding.help == "look for `widgets-search-`"
