import pytest
from support.linting import lint

from lintrules.analysis.labels import spoken, states_sample


@pytest.mark.parametrize(
    ("label", "is_sample"),
    [
        ("# failures in the last 20 runs", True),
        (spoken("last20Runs"), True),
        ("# of 1,000", True),
        ("# failures in the last 24 hours", False),
        ("# runs, 1000% more", False),
        ("open issues: #", False),
    ],
)
def test_a_label_states_its_population(label, is_sample):
    assert states_sample(label, 1000) is is_sample


@pytest.mark.parametrize(
    ("message", "levels"),
    [
        ("Total: $n", ["default"]),
        ("$n files, from all teams", ["strict"]),
        ("Showing $n files", []),
        ("Deleted $n files", []),
    ],
)
def test_the_words_beside_a_number_say_what_it_covers(tmp_path, message, levels):
    code = f'#!/bin/sh\nn=$(ls | head -n 50 | wc -l)\necho "{message}"\n'
    found = lint(tmp_path, {"a.sh": code}, strict=True, select=["truncated-count"])
    assert ["strict" if one.strict else "default" for one in found] == levels
