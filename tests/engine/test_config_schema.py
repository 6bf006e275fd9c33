"""The JSON schema, held against the loader and run through a real TOML validator."""

import json
import os
import re
import subprocess
import tomllib

import jsonschema
import pytest
from support.manual import CHECKOUT, snippets
from support.programs import needs

from lintrules.engine.config_keys import KEYS, check_table, tables
from lintrules.engine.config_schema import schema_text
from lintrules.engine.errors import UsageError

SCHEMA = json.loads(schema_text())
PAGE = (CHECKOUT / "docs/configuration.md").read_text()
EXAMPLES = [each for each in re.findall(r"(?ms)^```toml\n(.*?)^```$", PAGE) if "schema" not in each]
ROWS = {name: rows[0] for each in EXAMPLES for name, rows in tomllib.loads(each).items() if name in tables()}
VALUES = [True, 0, -1, 30, 1.5, "x", "newest", "test", "passes", "paths", [], ["x"], ["status"], ["piped-status", 1]]
VALUES += [[[]], [{}], {}, {"a": ["status"]}, {"a": ["x"]}, {"a": "status"}, {"a": True}]


def schema_accepts(table):
    return jsonschema.Draft7Validator(SCHEMA).is_valid(table)


def loader_accepts(table):
    try:
        check_table(table)
    except UsageError:
        return False
    return True


def test_the_stored_schema_is_what_the_command_prints(workspace):
    jsonschema.Draft7Validator.check_schema(SCHEMA)
    stored = (CHECKOUT / "honestlint.schema.json").read_text()
    assert workspace.run("--schema") == (0, stored, ""), "run `honestlint --schema > honestlint.schema.json`"
    assert workspace.run("--schema", "--output", "a.json").status == 2


def test_the_manual_names_every_key_and_its_examples_are_valid():
    assert ROWS.keys() == tables().keys()
    names = [*KEYS, *(name for shape in tables().values() for name in shape.fields)]
    assert [name for name in names if f"`{name}`" not in PAGE] == []
    assert all(schema_accepts(table) and loader_accepts(table) for table in map(tomllib.loads, EXAMPLES))


@pytest.mark.parametrize("key", [*KEYS, *tables(), "unknown"])
def test_schema_and_loader_agree_on_every_key(key):
    verdicts = [(value, schema_accepts({key: value}), loader_accepts({key: value})) for value in VALUES]
    assert [value for value, by_schema, by_loader in verdicts if by_schema != by_loader] == []
    assert {verdict for _, verdict, _ in verdicts} == {False, key != "unknown"}


@pytest.mark.parametrize("name", tables())
def test_they_agree_on_every_row_but_for_what_only_code_can_tell(name):
    shape, valid = tables()[name], ROWS[name]
    rows = [{**valid, key: value} for key in [*shape.fields, "unknown"] for value in VALUES]
    rows += [{key: value for key, value in valid.items() if key != dropped} for dropped in valid]
    for row in rows:
        assert loader_accepts({name: [row]}) == (schema_accepts({name: [row]}) and not shape.problem(row)), row


@needs("tombi")
@pytest.mark.parametrize("name", ["honestlint.toml", "pyproject.toml"])
@pytest.mark.parametrize(
    ("config", "complaint"),
    [*((each, None) for each in EXAMPLES), ('warn = ["piped-stats"]\n', "piped-stats"), ("wran = []\n", "wran")],
)
def test_tombi_validates_with_the_manuals_setup(workspace, tmp_path, name, config, complaint):
    directive, settings = snippets("configuration.md", "Schema", "toml")
    shared = "[tool.honestlint]\n" + re.sub(r"(?m)^\[+", r"\g<0>tool.honestlint.", config)
    files = {name: directive + config} if name == "honestlint.toml" else {name: shared, "tombi.toml": settings}
    workspace.write({**files, "honestlint.schema.json": workspace.run("--schema").out})
    environment = {**os.environ, "HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path)}
    done = subprocess.run(["tombi", "lint", "--offline", name], env=environment, capture_output=True, text=True)
    assert done.returncode == int(bool(complaint)), done.stderr
    assert not complaint or complaint in done.stderr
