import pytest
from support.linting import fixed, lint

RULES = ["dropped-bound", "per-page-reducer", "broken-pager"]


def finding(tmp_path, code, name="a.sh", **others):
    (found,) = lint(tmp_path, {name: code + "\n", **others}, select=RULES)
    return found


USERS = "aws iam list-users --query"


@pytest.mark.parametrize(
    ("name", "before"),
    [
        ("a.sh", f"{USERS} 'length(Users)' --output text\n"),
        ("a.sh", f"{USERS} \"Users[?Path=='/'] | length(@)\" --output='text' --profile a\n"),
        ("Makefile", f"a:\n\techo $$({USERS} 'length(Users)' --output text)\n"),
        ("package.json", f'{{"scripts": {{"a": "{USERS} \\"length(Users[])\\" --output \\"text\\""}}}}\n'),
        ("a.py", f"import os\nos.system(\"{USERS} 'length(Users)' --output text\")\n"),
    ],
)
def test_a_count_is_fixed_to_print_as_json(tmp_path, name, before):
    assert fixed(tmp_path, {name: before}, unsafe=True, select=RULES) == {name: before.replace("text", "json")}


@pytest.mark.parametrize(
    "code",
    [
        f"{USERS} 'length(Users) > `0`' --output text",
        f"{USERS} 'to_string(length(Users))' --output text",
        f"{USERS} 'length(Users) || `0`' --output text",
        f"{USERS} 'sum(Users[].Size)' --output text",
        f"form=text\n{USERS} 'length(Users)' --output $form\naws sts get-caller-identity --output $form",
        f"ask() {{ {USERS} \"$1\" --output text; }}\nask 'length(Users)'\nask 'Users[].Arn'",
    ],
)
def test_no_fix_where_the_text_form_may_be_relied_on(tmp_path, code):
    assert finding(tmp_path, code).fix is None
