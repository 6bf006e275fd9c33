import gzip
import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from lintrules.knowledge.tables import DATA_FOLDER

SCRIPT = Path(__file__).parents[2] / "tools" / "generate_paging.py"


def listing(schema, *parameters):
    reply = {"content": {"application/json": {"schema": schema}}}
    return {"get": {"parameters": list(parameters), "responses": {"200": reply}}}


PER_PAGE = {"$ref": "#/components/size"}
OPENAPI = {
    "components": {"size": {"name": "per_page", "description": "Results (max 100).", "schema": {"default": 30}}},
    "paths": {
        "/orgs/{org}": listing({"type": "object"}),
        "/orgs/{org}/cars": listing({"properties": {"total_count": {}, "cars": {"type": "array"}}}, PER_PAGE),
        "/jobs": listing({"properties": {"total_open": {}, "total_shut": {}, "jobs": {"type": "array"}}}, PER_PAGE),
        "/news": listing(
            {"type": "array"},
            PER_PAGE,
            {"name": "sort", "schema": {"default": "created"}},
            {"name": "direction", "schema": {"default": "desc"}},
        ),
    },
}
PAGINATOR = {"result_key": ["Cars", "Count"], "input_token": "From", "output_token": "Next", "limit_key": "Max"}
SERVICE = {
    "operations": {"ListCars": {"input": {"shape": "In"}, "output": {"shape": "Out"}}},
    "shapes": {
        "In": {"members": {"Max": {"shape": "Number", "documentation": "<p>The default is 1,000.</p>"}}},
        "Out": {"members": {"Cars": {"shape": "Many"}, "Count": {"shape": "Number"}}},
        "Many": {"type": "list"},
        "Number": {"type": "integer", "max": 5000},
    },
}


def generate(folder):
    command = [sys.executable, SCRIPT, folder / "openapi", folder / "botocore", "--output", folder]
    return subprocess.run(command, capture_output=True, text=True)


def test_tables_are_written_with_their_credit(tmp_path):
    files = {
        "openapi/package.json": b'{"version": "1.2.3"}',
        "openapi/generated/api.github.com.json": json.dumps(OPENAPI).encode(),
        "botocore/__init__.py": b"__version__ = '4.5.6'",
        "botocore/data/fleet/2020/paginators-1.json": json.dumps({"pagination": {"ListCars": PAGINATOR}}).encode(),
        "botocore/data/fleet/2020/service-2.json.gz": gzip.compress(json.dumps(SERVICE).encode()),
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    assert generate(tmp_path).returncode == 0
    github, aws = ((tmp_path / f"paging_{name}.tsv").read_text().splitlines() for name in ("github", "aws"))
    assert "@octokit/openapi 1.2.3 (MIT" in github[0]
    assert github[2:] == [
        "jobs\tjobs\t\t30\t100",
        "news\t\t\t30\t100\tnewest",
        "orgs/*/cars\tcars\ttotal_count\t30\t100",
    ]
    assert "botocore 4.5.6 (Apache-2.0" in aws[0]
    assert aws[2:] == ["fleet\tListCars\tCars\tNext\tFrom\tMax\t1000\t5000"]


def test_a_missing_package_is_named_and_nothing_is_written(tmp_path):
    run = generate(tmp_path)
    assert run.returncode == 2
    assert "package.json" in run.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("prose", "sizes"),
    [
        ("It must be between 1 and 100, inclusive. It defaults to 50.", (50, 100)),
        ("Valid range is 1-100.", ("", 100)),
        ("The maximum value is 50.", ("", 50)),
        ("It must be between 1 and 5,000.", ("", 1000)),
        ("Without it, a page has a maximum of 10.", ("", 1000)),
        ("The default is 2000.", ("", "")),
    ],
)
def test_prose_lowers_the_maximum_of_a_shared_shape(prose, sizes):
    assert runpy.run_path(SCRIPT)["aws_sizes"](prose, 1000) == sizes


@pytest.mark.parametrize(("name", "columns"), [("paging_aws.tsv", slice(6, 8)), ("paging_github.tsv", slice(3, 5))])
def test_no_default_size_is_above_its_maximum(name, columns):
    lines = Path(DATA_FOLDER, name).read_text(encoding="utf-8").splitlines()[2:]
    sizes = {line: [int(cell) for cell in line.split("\t")[columns] if cell] for line in lines}
    assert sum(len(pair) == 2 for pair in sizes.values()) > 200
    assert [line for line, pair in sizes.items() if pair != sorted(pair)] == []
