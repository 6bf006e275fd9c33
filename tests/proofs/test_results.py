import os
import select

import pytest
from support.programs import needs
from support.proofs import proof, script, verify


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("grep -c '^GET ' routes.txt", "3"),
        ("grep -c DELETE routes.txt", "0"),
        ("grep DELETE routes.txt | wc -l", "0"),
        ("grep DELETE routes.txt", '""'),
        ("grep -c '/c$' routes.txt", "1"),
        ('grep -c "/c$" routes.txt', "1"),
        ("grep -cE 'POST|/b' routes.txt", "2"),
        ("grep routes.txt -cim2 -e get", "2"),
        ("grep -c -e '' routes.txt", "4"),
        ("grep -c -- -x routes.txt", "0"),
        ("grep -c GET.* routes.txt", "3"),
        ("grep -rl --include '*.py' pass | wc -l", "4"),
        ("grep -q GET routes.txt", "true"),
        ("cat routes.txt | wc -l", ">= 4"),
        ("cat routes.txt | wc -l", "&lt;4.5"),
        ("cat routes.txt | grep -c GET -", "!= 2"),
        ("cat src/../routes.txt", "/^POST (/a)$/"),
        ("head -1 routes.txt", "`GET /a`"),
        ("tail -n +4 routes.txt", "POST /a"),
        ("cut -d' ' -f1 routes.txt | sort | uniq -c | sort -rn | head -n1", "3 GET"),
        ("ls src/*.py | wc -l", "2"),
        ("ls src/[^a].py", "src/b.py"),
        ("ls src/**/*.py | wc -l", "3"),
        ("ls -d src/*/", "src/deep/"),
        (r"find src -type f \( -name 'a*' -o -name c.py \) | wc -l", "2"),
        ("test -f routes.txt", "true"),
        ("test -d routes.txt", "false"),
        ("test ! -e gone.txt", "true"),
    ],
)
def test_fresh(root, command, expected):
    row = verify(root, proof(command, expected))
    assert (row.result, row.reason) == ("fresh", "")


@needs("jq")
@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("jq -r .version package.json", r"/^2\./"),
        ("jq .name package.json", '"widget"'),
        ("jq -c '{env}' package.json", '{"env":[1,2]}'),
        ("jq .env[] package.json | wc -l", "2"),
        ("jq -e .private package.json", "null"),
        ("jq -r --arg key name '.[$key]' package.json", "widget"),
        ("jq -n --rawfile text routes.txt '$text | length'", "29"),
    ],
)
def test_fresh_with_jq(root, command, expected):
    assert verify(root, proof(command, expected)).result == "fresh"


@pytest.mark.parametrize(
    ("command", "expected", "output"),
    [
        ("grep -c GET routes.txt", "30", "3"),
        ("grep -c GET routes.txt", "> 3", "3"),
        ("grep -c GET routes.txt", "/^4/", "3"),
        ("grep -c GET routes.txt", '">= 3"', "3"),
        ("head -1 routes.txt", "!= 0", "GET /a"),
        ("grep DELETE routes.txt", "< 1", ""),
        ("test -f gone.txt", "true", "false"),
    ],
)
def test_drifted(root, command, expected, output):
    row = verify(root, proof(command, expected))
    assert (row.result, row.reason, row.output) == ("drifted", f"expected {expected}", output)


@pytest.mark.parametrize(
    ("cell", "reason"),
    [
        ("`grep -c GET routes.txt`", "no `(expect VALUE)`"),
        (proof("cat gone.txt | wc -l", "0"), "does not exist"),
        (proof("grep -qs GET gone.txt routes.txt", "true"), "does not exist"),
        (proof("cat *.rs | wc -l", "0"), "matches no file"),
        (proof("cat 'src/*.py' | wc -l", "2"), "does not exist"),
        (proof("grep -E '(' routes.txt | wc -l", "0"), "`grep` exited 2"),
        (proof("grep -c x src", "0"), "`grep` exited 2"),
        (proof("cat src | wc -l", "0"), "`cat` exited 1"),
        (proof("test -f gone.txt", '""'), "(expect true)"),
        (proof("test -f routes.txt", "0"), "(expect true)"),
    ],
)
def test_ambiguous(root, cell, reason):
    row = verify(root, cell)
    assert row.result == "ambiguous"
    assert reason in row.reason


@pytest.mark.parametrize("cell", ["manual", "Manual: run `rm -r src`", "**manual**", "`manual`"])
def test_manual(root, cell):
    assert verify(root, cell).result == "manual"


@needs("jq")
def test_an_error_that_jq_only_prints_is_a_failure(root):
    (root / "lines.json").write_text('1\n{"a": 2}\n')
    assert verify(root, proof("jq .a lines.json", "2")).result == "ambiguous"


def test_a_stage_that_head_ends_has_not_failed(root):
    (root / "big.txt").write_text("line\n" * 400_000)
    assert verify(root, proof("cat big.txt | grep line | head -1", "line")).result == "fresh"


def test_cut_output_is_ambiguous(root):
    (root / "big.txt").write_text("line\n" * 400_000)
    row = verify(root, proof("cat big.txt", "/line/"))
    assert (row.result, row.reason) == ("ambiguous", "the output was cut at 65536 bytes")
    assert len(row.output) < 2100


def test_a_time_out_ends_the_whole_group(root, tmp_path, monkeypatch):
    os.mkfifo(tmp_path / "held")
    held = os.open(tmp_path / "held", os.O_RDONLY | os.O_NONBLOCK)
    script(tmp_path / "bin" / "ls", f"exec 3>'{tmp_path}/held'\necho started >&3\nsleep 300 &\nwait")
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    row = verify(root, proof("ls | wc -l", "0"), seconds=1.5)
    assert (row.result, row.reason) == ("ambiguous", "timed out after 1.5 s")
    assert os.read(held, 99) == b"started\n"
    # The pipe reaches its end only when the script's child has gone too.
    assert select.select([held], [], [], 30)[0]
    assert os.read(held, 99) == b""
    os.close(held)


def test_a_regular_expression_that_never_ends_is_ambiguous(root, monkeypatch):
    monkeypatch.setattr("lintrules.frontends.markdown.expectation.REGEX_SECONDS", 0.05)
    (root / "a.txt").write_text("a" * 200 + "!")
    assert verify(root, proof("cat a.txt", "/^(a|aa)+$/")).reason == "the regular expression timed out"


def test_a_named_pipe_is_not_opened(root):
    os.mkfifo(root / "src" / "pipe")
    assert "is not opened" in verify(root, proof("cat src/pipe")).reason
    assert verify(root, proof("grep -rl pass src | wc -l", "4")).result == "fresh"


def test_a_program_that_is_not_installed_is_ambiguous(root, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "outside"))
    row = verify(root, proof("ls"))
    assert (row.result, row.reason) == ("ambiguous", "`ls` is not installed outside the project")


@pytest.mark.parametrize(
    "line",
    [
        "DB_PASSWORD={}",
        "api_key: two words {}",
        '{{"clientSecret": "{}", "port": 1}}',
        "postgres://app:{}@db/app",
        "Authorization: Basic {}",
        "ghp_{}0123456789abcdefghij",
        "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_secrets_are_judged_but_not_kept(root, line):
    (root / "settings").write_text(line.format("hunter2"))
    row = verify(root, proof("cat settings", "/hunter2/"))
    assert row.result == "fresh"
    assert "[redacted]" in row.output
    assert "hunter2" not in row.output


def test_a_secret_cut_from_its_name_is_not_kept(root):
    (root / "settings").write_text("TOKEN=hunter2\n")
    row = verify(root, proof("grep TOKEN settings | cut -d= -f2", "hunter1"))
    assert (row.result, row.output, row.reason) == ("drifted", "[redacted]", "expected another value")


@pytest.mark.parametrize(
    "line", ["src/tokens.py:12", "author: A", "max_tokens = 4096", "3edd74b" * 5, "src/Widgets/Api2/Version3/Main.cs"]
)
def test_ordinary_output_is_kept(root, line):
    (root / "notes").write_text(line)
    assert verify(root, proof("cat notes")).output == line
