import re

import jq
import pytest
from support.linting import lint

from lintrules.engine.config_keys import check_table
from lintrules.engine.errors import UsageError
from lintrules.frontends.http import PAGING_PROGRAMS
from lintrules.knowledge import paging
from lintrules.knowledge.tables import Knowledge, table

RULES = ["dropped-bound", "per-page-reducer", "broken-pager"]
RUNS = "repos/acme/widgets/actions/runs"


def finding(tmp_path, code, name="a.sh", **others):
    (found,) = lint(tmp_path, {name: code + "\n", **others}, select=RULES)
    return found


def marked(code, location):
    return code.split("\n")[location.line - 1][location.column - 1 : location.end_column - 1]


def test_a_count_is_marked_at_the_reducer_with_its_source_beside_it(tmp_path):
    code = f"gh api {RUNS} --jq '.workflow_runs | length'"
    found = finding(tmp_path, code)
    assert (marked(code, found.location), found.label) == ("length", "total_count is dropped here")
    request = found.related[0]
    assert (marked(code, request.location), request.message) == (RUNS, "30 workflow runs at most")


def test_a_sweep_is_marked_at_the_call_that_names_the_list(tmp_path):
    code = 'api() { gh api "$@"; }\nfor id in $(api repos/a/b/issues -q ".[].id"); do\n  gh issue close "$id"\ndone'
    assert marked(code, finding(tmp_path, code).location) == 'api repos/a/b/issues -q ".[].id"'


def test_a_page_from_a_sourced_file_is_reported_where_it_is_used(tmp_path):
    library = {"lib.sh": "prs() { gh pr list --json number; }\n"}
    found = finding(tmp_path, "#!/bin/bash\n. ./lib.sh\nprs | jq length", **library)
    assert (found.location.path, found.location.line) == (str(tmp_path / "a.sh"), 3)


@pytest.mark.parametrize(
    ("code", "note"),
    [
        (f"gh api {RUNS} --jq '.workflow_runs | length'", "this prints 30 whether total_count is 30 or 2450"),
        (
            f"gh api '{RUNS}?per_page=100' | jq '[.workflow_runs[] | select(.actor.login == \"bot\")] | length'",
            "this prints 100 whether total_count is 100 or 2450",
        ),
        ("gh pr list --json number --jq length", "with 2450 such pull requests this prints 30, not 2450"),
        ("gh api --paginate orgs/a/members --jq length", "with 250 such members in 3 pages this prints 100, 100, 50"),
        ("gh api --paginate --slurp orgs/a/members | jq length", "with 250 such members in 3 pages this prints 3"),
    ],
)
def test_the_witness_shows_the_wrong_answer(tmp_path, code, note):
    assert finding(tmp_path, code).notes == (note,)


@pytest.mark.parametrize("rest", [" | last(repeat(.))", " | . as $n | def f: 1 + f; f + $n", " + $EXTRA"])
def test_a_filter_that_cannot_be_run_keeps_its_finding(tmp_path, rest):
    quoted = rest if "EXTRA" in rest else rest.replace("$", "\\$")
    assert finding(tmp_path, f'gh api {RUNS} --jq ".workflow_runs | length{quoted}"').notes == ()


def test_there_is_no_witness_for_a_reply_that_an_earlier_filter_changed(tmp_path):
    assert finding(tmp_path, f"gh api {RUNS} --jq .workflow_runs | jq length").notes == ()


@pytest.mark.parametrize(
    ("code", "pages"),
    [
        ("gh api repos/a/b/tags --jq length", [[1, 2], [3]]),
        (
            "gh api --paginate orgs/a/actions/runners -q '.runners | length'",
            [{"runners": [1, 2]}, {"runners": [3]}],
        ),
    ],
)
def test_the_advised_filter_joins_the_pages(tmp_path, code, pages):
    advice = finding(tmp_path, code).help
    assert "--paginate --slurp" in advice
    assert jq.first(re.search(r"jq '(.*) \| \.\.\.'", advice)[1], pages) == [1, 2, 3]


COUNT_RUNS = "--jq '.workflow_runs | length'"
SEARCH = "curl -fsS https://api.github.com/search/issues?q=x"
HAS = "--jq 'any(.x)'"


@pytest.mark.parametrize(
    ("code", "said"),
    [
        (f"gh api '{RUNS}?status=failure' {COUNT_RUNS}", "total_count.* 2,500"),
        (f'gh api "{RUNS}?$QUERY" {COUNT_RUNS}', "total_count.* 2,500"),
        (f"gh api repos/a/b/actions/workflows/ci.yml/runs {COUNT_RUNS}", "total_count.* 2,500"),
        (f"gh api {RUNS} {COUNT_RUNS}", "^read .total_count[^0-9]*$"),
        ("jq '.workflow_runs | length' runs.json", "total_count.* 2,500"),
        (f"gh api --paginate '{RUNS}?status=failure' {COUNT_RUNS}", "no paging, and read `total_count`.* 2,500"),
        (f"gh api --paginate '{RUNS}?status=failure' --jq .total_count", "drop `--paginate`.* 2,500"),
        (f"gh api --paginate '{RUNS}?created=x' --jq '.workflow_runs | any(.x)'", "join the pages.* 1,000, so fail"),
        ("gh api --paginate search/issues?q=x --jq '.items | length'", "no paging.*total_count.*incomplete_results"),
        (f"{SEARCH} | jq '.items | map(.comments) | add'", "Link header.* 1,000, so fail"),
        ("gh pr list --search is:merged --json number --jq length", "`--limit 1000`.*fail if that many"),
        ("gh run list --status failure --json number --jq length", "`--limit 1000`.*fail if that many"),
        ("gh repo list acme --no-archived --json name --jq length", "`--limit 1000`.*fail if that many"),
        ("gh pr list --json number --jq length", "above what you expect"),
        ("gh search prs x --json number --jq length", "total_count"),
        ("gh api repos/a/b/pulls/1/commits --jq length", "`commits` from the pull request"),
        (f"gh api repos/a/b/pulls/1/commits {HAS}", "250, so fail"),
        ("gh api repos/a/b/pulls/1/files --jq length", "^read `changed_files`"),
        (f"gh api repos/a/b/pulls/1/files {HAS}", "3,000, so fail.*changed_files"),
        ("gh pr view --json files --jq '.files | length'", "^ask for `changedFiles`"),
        ("gh pr view --json commits --jq '.commits | length'", "--jq .commits"),
        ("gh api users/a/events --jq length", "300, so fail"),
        ("gh api repos/a/b/issues/1/events --jq length", "^[^0-9]*$"),
        ("aws sqs list-queues --no-paginate --query 'length(QueueUrls)'", "--page-size"),
        ("curl -fsS https://api.stripe.com/v1/customers/search?query=x | jq '.data | length'", "`next_page`.*`page`"),
        ("curl -fsS https://api.stripe.com/v1/customers | jq '.data | length'", "starting_after"),
    ],
)
def test_the_help_leads_to_no_other_cap_unsaid(tmp_path, code, said):
    (found,) = lint(tmp_path, {"a.sh": code + "\n"}, strict=True, select=RULES)
    assert re.search(said, found.help), found.help
    assert found.fix is None


@pytest.mark.parametrize(
    ("host", "said"),
    [("a.atlassian.net", "100 issues at most, so"), ("jira.example", "1000 issues at most, unless the site allows")],
)
def test_jira_s_largest_page_is_a_fact_only_on_cloud(tmp_path, host, said):
    request = f"curl -fsS 'https://{host}/rest/api/2/search?maxResults=5000'"
    code = f"[ $({request} | jq '.issues | length') -lt 2000 ] || exit 1\n"
    (found,) = lint(tmp_path, {"a.sh": code}, strict=True, select=RULES)
    assert said in found.message


CONFIGURATION = """
[[paged-sources]]
name = "Inventory"
url = "https://inventory.example/v*/devices"
list = "data.devices"
bounds = ["resume"]
size = 25
maximum = 200
size-parameter = "take"
page-parameter = "sheet"

[[paged-sources]]
name = "acme"
command = "acme ticket list"
size = 40
"""
DEVICES = "curl -fsS 'https://inventory.example/v2/devices' | jq"
LOOP = """set -eo pipefail
i=1
while :; do
  n=$(curl -fsS "https://inventory.example/v2/devices?take=500&sheet=$i" | jq '.data.devices | length')
  [ "$n" -lt 500 ] && break
  i=$((i + 1))
done"""


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (f"{DEVICES} '.data.devices | length'", [("dropped-bound", "25 devices at most")]),
        (f"{DEVICES} '[(.data.devices | length), .resume]'", []),
        ("acme ticket list | wc -l", [("dropped-bound", "40 tickets at most")]),
        (LOOP, [("broken-pager", "200 devices at most")]),
    ],
)
def test_a_source_added_in_configuration(tmp_path, code, expected):
    files = {"a.sh": code + "\n"}
    assert not lint(tmp_path, files, select=RULES)
    (tmp_path / "honestlint.toml").write_text(CONFIGURATION)
    assert [(found.rule, found.related[0].message) for found in lint(tmp_path, files, select=RULES)] == expected


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ({}, "either `url` or `command`"),
        ({"url": "a", "command": "b"}, "either `url` or `command`"),
        ({"command": " "}, "either `url` or `command`"),
        ({"url": "a?b=1"}, "without its query"),
        ({"url": "a", "order": "random"}, "one of newest, oldest"),
        ({"url": "a", "size": 0}, "at least 1"),
        ({"url": "a", "size": 50, "maximum": 20}, "above `maximum`"),
    ],
)
def test_a_wrong_row_is_explained(row, problem):
    with pytest.raises(UsageError, match=problem):
        check_table({"paged-sources": [{"name": "x", **row}]})


def test_every_program_in_the_table_is_looked_for():
    assert set(paging.command_sources(Knowledge())) <= set(PAGING_PROGRAMS)


@pytest.mark.parametrize("name", ["paging", "paging_services"])
def test_rows_have_known_fields_and_a_source(name):
    data = table(name)
    ways = {"service", "source", "urls", "commands", "calls", "envelopes", "routes", "operations"}
    for row in [*data["services"].values(), *data["sources"]]:
        assert {key.replace("-", "_") for key in row.keys() - ways} <= set(paging.Source._fields), row
        assert row.get("source") or data["services"][row["service"]]["source"]


def test_ceilings_have_known_fields_and_a_source():
    for row in table("paging")["ceilings"]:
        fields = {key.replace("-", "_") for key in row}
        assert (
            {"service", "asked", "size", "source"} <= fields <= {"service", "asked", "source", *paging.Ceiling._fields}
        )


def test_a_mapping_built_in_many_branches_is_read_once(tmp_path):
    options = "".join(f"    if given.o{n}:\n        query['o{n}'] = given.o{n}\n" for n in range(80))
    code = f"import requests\ndef count(given):\n    query = {{}}\n{options}"
    code += "    print(len(requests.get('https://api.github.com/repos/a/b/tags', params=query).json()))\n"
    assert [found.rule for found in lint(tmp_path, {"a.py": code}, strict=True, select=RULES)] == ["dropped-bound"]


def test_a_wrapped_query_is_marked_where_it_is_asked_for(tmp_path):
    code = """import json, subprocess
def ask(query):
    return json.loads(subprocess.check_output(["gh", "api", "graphql", "-f", f"query={query}"]))
def has(name):
    reply = ask("{ viewer { repositories(first: 50) { nodes { name } } } }")
    return name in [node["name"] for node in reply["data"]["viewer"]["repositories"]["nodes"]]
"""
    (found,) = lint(tmp_path, {"a.py": code}, select=["dropped-bound"], strict=True)
    assert found.location.line == 5


CLIENT = "import requests\n\n\ndef get(path):\n    return requests.get(f'https://api.github.com/{path}').json()\n"
NAMED = "def forks(%s):\n    return requests.get('https://api.github.com/repos/a/b/%s', params=%s).json()\n"


@pytest.mark.parametrize(
    ("callee", "counted", "owner"),
    [
        (CLIENT, "get('repos/a/b/forks')", "caller.py"),
        ("import requests\n" + NAMED % ("", "forks", "{}"), "forks()", "callee.py"),
        ("import requests\n" + NAMED % ("", "actions/runs", "{}"), "forks()['workflow_runs']", "caller.py"),
        ("import requests\n" + NAMED % ("limit", "forks", "{'per_page': limit}"), "forks(100)", "caller.py"),
        ("def forks(db, limit=50):\n    return db.query('forks', limit=limit)\n", "forks(db)", "caller.py"),
        (
            "def forks(db):\n    return db.execute('SELECT id FROM forks LIMIT 50').fetchall()\n",
            "forks(db)",
            "caller.py",
        ),
    ],
)
def test_a_fault_across_modules_is_reported_once(tmp_path, callee, counted, owner):
    caller = f"from callee import {counted.partition('(')[0]}\n\nprint('Total:', len({counted}))\n"
    files = {"callee.py": callee, "caller.py": caller}
    found = lint(tmp_path, files, select=[*RULES, "truncated-count"], strict=True)
    assert [one.location.path for one in found] == [str(tmp_path / owner)]
