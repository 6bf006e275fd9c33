"""Each dialect's translation selects the same lines as the real program."""

import random
import subprocess

import pytest
from support.programs import needs

from lintrules.sources.patterns import pattern as patterns
from lintrules.sources.patterns.dialects import WILD
from lintrules.sources.patterns.pattern import Pattern, TooCostly

LINES = [
    *["", "a", "b", "ab", "aab", "abab", "ba", "A", "a b", "a\tb", "a1", "d", "t", "é", "a_b", "a-b", "ab ab"],
    *["a+", "a?", "a*", "*a", "a|b", "(a)", "a{2}", "a{", "a}", "a.b", "a^b", "a$b", "^a", "a$", "[a]", "a]", "a\\b"],
    *["#[test]", "    #[tokio::test]", "it('adds', () => {", "  - uses: x/y@v1", "async def test_a():", ":"],
]
SHARED = [
    *[r"a\+", "a+", r"a\?b", "a?", r"a\|b", "a|b", r"\(ab\)\1", "(a)", r"a\{2\}", "a{2}", "^a$", r"a\.b", "a.b"],
    *[r"\<ab\>", r"\bab\b", r"a\sb", r"\w\W\w", r"\S\s\S", "[[:space:]]", "[[:digit:][:upper:]]", "[^[:alpha:]]"],
    *[r"#\[test\]", r"^\s*#\[.*test]", "[a-]b", "^$", "", r"\^a", r"a\$", r"a\\b", r"\(a\)", r"\*a"],
]
POSIX = ["*a", "^*", "a^b", "a$b", "[]a]", "[^]a]", r"[\b]", r"[\s]", "[[]", "a{", r"\d", r"a\tb", "a+?b", "a**", "a)"]
CASES = [
    *[("basic", ["grep"], one) for one in [*SHARED, *POSIX, r"\(^a\)", r"\(a$\)", r"b\|^a", r"\(*a\)", r"a\{,1\}b"]],
    *[("extended", ["grep", "-E"], one) for one in [*SHARED[:6], *SHARED[7:], *POSIX, r"(ab)\1", "(a|)b", "a{,1}b"]],
    *[("fixed", ["grep", "-F"], one) for one in SHARED],
    *[("pcre", ["grep", "-P"], one) for one in [r"\d", r"a\tb", r"(?<=a)b", r"\Qa.b\E", r"a\Kb", r"a\hb", "(?i)A"]],
]


def selected_by(command, pattern):
    text = "".join(line + "\n" for line in LINES)
    environment = {"LC_ALL": "C.UTF-8", "PATH": "/usr/bin:/bin:/usr/local/bin"}
    run = subprocess.run([*command, "-e", pattern], input=text, capture_output=True, text=True, env=environment)
    return None if run.returncode == 2 else run.stdout.split("\n")[:-1]


def selected(dialect, pattern):
    translated = Pattern([pattern], dialect)
    return [line for line in LINES if translated.search(line)]


@pytest.mark.parametrize(("dialect", "command", "pattern"), CASES)
def test_agrees_with_grep(dialect, command, pattern):
    assert selected(dialect, pattern) == selected_by(command, pattern)


@pytest.mark.parametrize(("dialect", "command"), [("basic", ["grep"]), ("extended", ["grep", "-E"])])
def test_generated_patterns_agree_with_grep(dialect, command):
    atoms = ["a", "b", ".", "[ab]", "[^a]", r"\w", " ", r"\.", "(a|b)", r"\(a\|b\)", "(ab)", r"\[", "]"]
    suffixes = ["", "", "", "*", "+", r"\+", "?", r"\?", "{2}", r"\{1,2\}", "|b", r"\|b"]
    generator = random.Random(4)
    for _ in range(150):
        body = "".join(generator.choice(atoms) + generator.choice(suffixes) for _ in range(generator.randint(1, 3)))
        pattern = generator.choice(["", "^"]) + body + generator.choice(["", "$"])
        assert selected(dialect, pattern) == selected_by(command, pattern), pattern


@needs("rg")
@pytest.mark.parametrize("pattern", [r"\d", r"a\tb", "a+?b", r"[\s]", "[[:upper:]]", r"\bab\b", "(?i)A", r"\p{Lu}"])
def test_agrees_with_ripgrep(pattern):
    assert selected("rust", pattern) == selected_by(["rg", "--no-config"], pattern)


@needs("awk")
@pytest.mark.parametrize("pattern", [r"a\tb", r"[\t ]b", r"^\[a\]", r"a[\]]", "a+b|^d", r"\(a\)"])
def test_agrees_with_awk(pattern):
    run = subprocess.run(["awk", f"/{pattern}/"], input="\n".join(LINES), capture_output=True, text=True, check=True)
    assert selected("awk", pattern) == run.stdout.splitlines()


@pytest.mark.parametrize(
    ("dialect", "pattern"), [("basic", r"\(a"), ("extended", "[a"), ("python", "(?P<"), ("pcre", "*")]
)
def test_an_invalid_pattern_matches_nothing(dialect, pattern):
    assert selected(dialect, pattern) == []


def test_a_catastrophic_pattern_is_cut_off(monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS", 0.05)
    with pytest.raises(TooCostly):
        Pattern([r"^(a|aa)+\1\1$"], "python").search("a" * 200 + "!")


def test_a_pattern_too_large_to_compile_is_cut_off():
    with pytest.raises(TooCostly):
        Pattern(["((a{999}){999}){999}"], "extended").search("a")


@pytest.mark.parametrize(
    ("dialect", "pattern", "expected"),
    [
        ("extended", r"^\s*subprocess\.run\(.*shell=True", f"subprocess.run({WILD}shell=True"),
        ("basic", r"from[[:space:]]\+legacy import", "from legacy import"),
        ("python", r"(?:it|test)\(['\"]", f"it\ntest({WILD}"),
        ("fixed", "#[test]", "#[test]"),
    ],
)
def test_outline(dialect, pattern, expected):
    assert Pattern([pattern], dialect).outline == expected
