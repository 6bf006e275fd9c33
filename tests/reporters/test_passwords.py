import json

import pytest

from lintrules.knowledge.passwords import masked
from lintrules.reporters import FORMATS

TOKEN = "ghp_0123456789abcdefghij"


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        *(("postgres://u:{}@db/x", each) for each in ("pw", "p/w", "p@w", "p@s/s", "p%40w", "p:w", "12/3", "p#w?")),
        *(("postgres://u:{}@db/x", each) for each in ("pa$$word", "x${N}", "${PASS:-pw}", "'p!w'", "1234", "/pw")),
        ("https://admin:{}@host", "123/abc"),
        ("https://admin:{}@host", "@pw"),
        ("postgres://u:{}@db", "'p w'"),
        ('["http://h/",{{"db":"mysql://u:{}@db"}}]', "pw"),
        ("http://h/?next=${{DB:-mysql://u:{}@db}}", "pw"),
        ("redis://:{}@cache:6379/0", "pw"),
        ("smtp://me@example.invalid:{}@mail:25", "p/w"),
        ("https://$USER:{}@host", "pw"),
        ("https://${{{{ github.actor }}}}:{}@host", "pw"),
        ("git+https://{}@host/o/r.git@v1", "short"),
        ("https://{}@host:8443/o/r.git@v1", "short"),
        ("https://{}:x-oauth-basic@host/o/r", "short"),
        ("https://{}:@host", "short"),
        ("amqp://{}@host", TOKEN),
        ("a=http://h/x,b=mysql://u:{}@db", "pw"),
        ("'jdbc:postgresql://db/x?user=u&password={}&ssl=true'", "p/w"),
        ('"https://host/a?private_token={}"', "abc"),
        ("`pg_dump postgres://u:{}...` fails", "p/"),
        ("`psql postgres://u:{}…`", "p@s"),
        ("`git clone https://{}...`", "ghp_01"),
    ],
)
def test_masked(form, secret):
    assert masked(form.format(secret)) == form.format("***")


@pytest.mark.parametrize(
    "password",
    [
        *("$PASS", "${PASS}", '"$PASS"', "${PASS:?not set}", "$$PASS", "$(PASS)", "$(cat /run/pw)", "\\$PASS"),
        *("${{ secrets.X }}", "{{ .PASS }}", "{password}", "{env['PW']}", "%s", "%PASS%", "<password>", "..."),
    ],
)
@pytest.mark.parametrize("form", ["https://u:{}@host/r.git@v1", "https://{}@host/r", "https://host/?token={}&a=1"])
def test_a_variable_is_no_password(form, password):
    assert masked(form.format(password)) == form.format(password)


@pytest.mark.parametrize(
    "text",
    [
        "https://registry.example.invalid/@scope/name",
        "http://localhost:4873/@scope/name",
        "http://localhost:$PORT/users?mail=a@b",
        "http://registry:4873/@scope/name",
        "http://[::1]:80/a@b",
        "git+https://host/o/r@v1",
        "git+ssh://git@host:o/r.git@v1",
        "ssh://git@host:22/r",
        "postgres://a_long_name_of_an_account:$PASS@db",
        "postgres://app@db:5432/x",
        "docker://alpine:3@sha256:abc",
        "curl http://host:80 -d mail=a@b",
        "`curl https://host/a/long/pa...`",
    ],
)
def test_other_urls_are_kept(text):
    assert masked(text) == text


URL = "postgres://u:CANARY/CANARY@db/x"
FILES = {
    "dump.sh": f"#!/bin/bash\nset -e\npg_dump {URL} | gzip > c.gz\n",
    "long.sh": f"#!/bin/bash\nset -e\npg_dump {URL.replace('/CANARY', 'CANARY' * 50)} | gzip > c.gz\n",
    "count.sh": f'n=$(curl -s "https://{"CANARY" * 12}@api.github.com/repos/o/r/issues" | jq length)\necho "$n"\n',
    "filter.jq": f'1 "{URL}{"x" * 40}"\n',
    "proofs.md": f"| Fact | Re-verify |\n|---|---|\n| {URL} is up | `curl {URL}` (expect ok) |\n",
}


@pytest.mark.parametrize("name", FORMATS)
def test_no_report_holds_a_password(workspace, job_summary, name):
    workspace.write(FILES)
    _, out, err = workspace.run("--strict", "--format", name)
    assert all(path in out for path in FILES)
    assert "CANARY" not in out + err + (job_summary.read_text() if name == "github" else "")


@pytest.fixture
def job_summary(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    return tmp_path / "summary.md"


def test_marks_stay_under_their_code(workspace):
    workspace.write(FILES)
    code, whole, last = [line[4:] for line in workspace.run("dump.sh").out.splitlines()[2:5]]
    assert code == "pg_dump postgres://u:***@db/x | gzip > c.gz"
    assert whole.count("^") == len(code)
    assert last.index("-") == code.index("gzip")


def test_baselines_hold_none_and_an_old_one_is_not_quoted(workspace):
    workspace.write(FILES)
    workspace.run("--write-baseline", "known.json")
    written = (workspace.root / "known.json").read_text()
    assert "CANARY" not in written
    assert "u:***@db" in written
    workspace.write({"known.json": written.replace("***", "CANARY"), "proofs.md": ""})
    report = workspace.report("--baseline", "known.json")
    assert report["stale_baseline"]
    assert "CANARY" not in json.dumps(report)


def test_a_wrong_call_is_masked(workspace):
    status, _, err = workspace.run(f"--{URL}")
    assert (status, "u:***@db" in err) == (2, True)


def test_repairs_stay_exact(workspace):
    workspace.write({"dump.sh": FILES["dump.sh"]})
    assert URL in workspace.run("--diff", "--unsafe-fixes").out
    assert workspace.run("--fix", "--unsafe-fixes").status == 0
    assert URL in (workspace.root / "dump.sh").read_text()
