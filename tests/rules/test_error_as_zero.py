from textwrap import indent

from support.linting import lint

IMPORTS = "import contextlib, json, logging, subprocess, sys, urllib.request\nimport boto3, httpx, requests\n"
GET = 'r = requests.get("https://scan.example/alerts")\n'
TRIED = f"try:\n    {GET}    r.raise_for_status()\n    return r.json()\n"
GATE = 'if fetch():\n    sys.exit("blocked")\n'


def found(tmp_path, body, use, **options):
    code = f"{IMPORTS}def fetch():\n{indent(body, '    ')}{use}"
    return lint(tmp_path, {"check.py": code}, select="error-as-zero", **options)


def test_the_finding_marks_the_zero_the_request_and_the_verdict(tmp_path):
    (finding,) = found(tmp_path, TRIED + "except Exception:\n    return []\n", GATE)
    assert [finding.location.line, *(related.location.line for related in finding.related)] == [9, 5, 10]
    assert finding.message == "a failure of the request reads as [], and the check passes"
