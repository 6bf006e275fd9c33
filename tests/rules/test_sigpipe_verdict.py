import pytest
from support.linting import fixed
from support.scripts import STRICT_MODE


@pytest.mark.parametrize(("flags", "left"), [("-q", ""), ("-qiE", " -iE")])
def test_the_fix_drains_the_pipe(tmp_path, flags, left):
    code = STRICT_MODE + "if git log | grep{} wip{}; then exit 1; fi\n"
    assert fixed(tmp_path, {"job.sh": code.format(" " + flags, "")})["job.sh"] == code.format(left, " >/dev/null")
