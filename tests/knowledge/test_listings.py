"""Holds rows of listings.toml, and their repairs, to what the commands print."""

import re
import subprocess

import pytest
from support.linting import lint

from lintrules.knowledge.listings import listing_of


def counted(tmp_path, pipeline):
    return lint(tmp_path, {"a.sh": f'#!/bin/bash\necho "$({pipeline}) found"\n'}, select="miscounted-lines")


@pytest.mark.parametrize(
    "flags", ["-1", "-A", "-a", "-f", "--all", "-l", "-lA", "-la", "-a -l", "-alh", "-s", "-o", "-n", "-aA", "-A -a"]
)
def test_ls_prints_the_extra_lines_of_its_row_and_none_once_repaired(tmp_path, flags):
    (tmp_path / "dir").mkdir()
    for name in ("one", "two"):
        (tmp_path / "dir" / name).touch()

    def lines(command):
        return subprocess.check_output(command, shell=True, cwd=tmp_path).count(b"\n")

    listing = listing_of("ls", [*flags.split(), "dir"])
    assert lines(f"ls {flags} dir") == 2 + len(listing.header if listing else ())
    assert len(counted(tmp_path, f"ls {flags} dir | wc -l")) == bool(listing)
    if listing:
        chosen = re.sub("-all|[af]", "A", flags) if "use `-A`" in listing.repair else flags
        repaired = f"ls {chosen} dir" + " | tail -n +2" * ("`tail -n +2`" in listing.repair)
        assert lines(repaired) == 2
        assert not counted(tmp_path, f"{repaired} | wc -l")


@pytest.mark.parametrize(
    ("flags", "extra", "added"),
    [
        ("-Upostgres", 4, "-t -A"),
        ("-A", 2, "-t"),
        ("--no-align", 2, "-t"),
        ("-qt", 1, "-A"),
        ("--csv", 1, "-t"),
        ("-At", 0, ""),
        ("-t -A", 0, ""),
    ],
)
def test_psql_s_extra_lines_are_those_of_version_18(tmp_path, flags, extra, added):
    found = counted(tmp_path, f"psql {flags} -c 'select id from t' | wc -l")
    assert [(f"as {extra} item" in one.message, one.help) for one in found] == [(True, f"add `{added}`")] * bool(extra)
    assert not counted(tmp_path, f"psql {flags} {added} -c 'select id from t' | wc -l")


def test_helm_s_repair_lifts_its_cap_too(tmp_path):
    (found,) = counted(tmp_path, "helm list | wc -l")
    assert "`--no-headers --max 0`" in found.help


def test_a_repair_keeps_the_columns_that_a_filter_reads(tmp_path):
    assert [one.help for one in counted(tmp_path, "docker ps | wc -l")] == ["add `-q`"]
    assert "tail -n +2" in counted(tmp_path, "docker ps | grep -v healthy | wc -l")[0].help
