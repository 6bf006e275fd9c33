"""The README's output is what the example project gives."""

import re
import shlex
import shutil

import pytest
from support.manual import CHECKOUT

README = (CHECKOUT / "README.md").read_text()


def fence(language):
    return re.search(rf"(?ms)^```{language}\n(.*?)^```$", README)[1]


@pytest.fixture
def shop(workspace):
    shutil.copytree(CHECKOUT / "examples" / "shop", workspace.root, dirs_exist_ok=True)
    return workspace


def test_the_first_screen_is_what_its_commands_print(shop):
    _, *shown = fence("console").split("$ honestlint ")
    assert len(shown) == 2
    for command, _, output in (one.partition("\n") for one in shown):
        assert shop.run(*shlex.split(command)).out == output


def test_the_whole_finding_is_one_of_the_example(shop):
    outcome = shop.run(".")
    assert outcome.status == 1
    assert fence("text") in outcome.out


def test_a_drill_agrees_with_the_list_of_checks(shop):
    outcome = shop.spawn("drill", "--", "make", "check")
    assert outcome.status == 1
    assert "2 checks: 1 caught, 1 asleep" in outcome.out
