import subprocess

import pytest
from support.linting import fixed, lint

TREE = {
    "open.txt": "a\nb",
    "closed.txt": "a\nb\n",
    "gaps.txt": "a\n\nb\n",
    "data.csv": "name,age\nann,3\n",
}
PYTHON = "import subprocess, sys\nfrom pathlib import Path\n"
DIFF = PYTHON + "out = subprocess.check_output(['git', 'diff', '--name-only'], text=True)\n"
FOUND = "list=$(git diff --name-only)\n"


def findings(tmp_path, code, strict=False):
    name = "count.py" if code.startswith(PYTHON) else "count.sh"
    text = code if name.endswith(".py") else f"#!/bin/bash\n{code}"
    return lint(tmp_path, {**TREE, name: text + "\n"}, select="miscounted-lines", strict=strict)


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ('n=$(grep -c x a.log || echo "0")\necho "errors=$n" >> "$GITHUB_OUTPUT"', "two lines"),
        ('n=$(make 2>&1 | grep -c warning || echo 0)\nif [ "$n" -eq 0 ]; then echo clean; fi', "is an error"),
        ("n=$(grep -c x a.log 2>/dev/null || printf 0)\nt=$((n + 1))\necho $t", "two lines"),
        ('n=$(pgrep -c worker || echo 0)\necho "$n"', "pgrep -c"),
        ("set -o pipefail\nn=$(grep x a.log | wc -l | tr -d ' ' || echo 0)\necho $n", "the pipeline"),
        ('hits() { grep -c x "$1" || echo 0; }\necho "hits=$(hits a.log)"', "two lines"),
        ('n=$(grep -c x a.log || echo 0)\n[ "$n" -le "$LIMIT" ] || exit 1', "is an error"),
        (FOUND + 'echo "$(echo "$list" | wc -l) files"', "counts as 1"),
        ('files=$(find . -name "*.txt" -mtime +7)\necho "$files" | wc -l', "counts as 1"),
        (FOUND + 'n=$(wc -l <<< "$list")\nif [ "$n" -gt 0 ]; then exit 1; fi', "wrong way"),
        (FOUND + 'printf "%s\\n" "$list" | sort -u | wc -l', "counts as 1"),
        (FOUND + 'echo "$list" | grep -vc test', "counts as 1"),
        ('list=$(grep -r TODO src || true)\necho "$list" | wc -l', "counts as 1"),
        ('list=$(jq -r ".[].id" a.json)\necho "$list" | wc -l', "counts as 1"),
        (FOUND + 'printf %s "$list" | wc -l', "one too low"),
        ("git log --pretty=format:%h v1.. | wc -l", "no newline after its last line"),
        ('echo "$(wc -l < open.txt) entries"', "its 2 lines count as 1"),
        ('n=0\nwhile read -r line; do n=$((n + 1)); done < open.txt\necho "$n entries"', "open.txt"),
        ('echo "$(docker ps | wc -l) containers"', "docker ps prints a header"),
        ('if [ "$(docker ps -f name=db | wc -l)" -gt 0 ]; then echo up; fi', "wrong way"),
        ('n=$(kubectl -n a get pods | grep -v Running | wc -l)\n[ "$n" -eq 0 ] || exit 1', "kubectl get"),
        ('[ "$(docker ps -f name=db | wc -l)" -ge 1 ] || exit 1', "wrong way"),
        ("kubectl get nodes -o wide | grep -vc Ready", "kubectl get"),
        ('echo "$(ls -l dist | wc -l) files"', "ls prints a header"),
        ("pip list | wc -l", "2 items"),
        ('rows=$(wc -l < data.csv)\necho "$rows rows exported"', "header line"),
        ("find . -name '*.py' | xargs wc -l | tail -n 1", "last total"),
        ("find . -name '*.py' -exec wc -l {} + | tail -1 | awk '{print $1}'", "last total"),
        ("git ls-files | xargs wc -l | awk '{s += $1} END {print s}'", "twice"),
        ('lines=$(grep -c . gaps.txt)\necho "$lines lines"', "has 3 lines, and this gives 2"),
        ("length=$(sed '/^$/d' gaps.txt | wc -l)\n[ \"$length\" -le 500 ]", "blank lines"),
        (DIFF + "print(len(out.strip().split('\\n')), 'files changed')", "counts as 1"),
        (DIFF + "files = out.strip().split('\\n')\nif len(files) > 0:\n    sys.exit(1)", "wrong way"),
        (DIFF + "print(len(out.split('\\n')), 'files changed')", "one too high"),
        (DIFF + "print(out.strip().count('\\n'), 'files changed')", "one too low"),
        (PYTHON + "if len(open(sys.argv[1]).read().split('\\n')) > 500:\n    sys.exit(1)", "wrong way"),
        (PYTHON + "print(Path('closed.txt').read_text().count('\\n') + 1, 'lines')", "one too high"),
        (PYTHON + "print(Path('open.txt').read_text().count('\\n'))", "no final newline"),
        (PYTHON + "print(len(subprocess.getoutput('docker ps').splitlines()))", "header"),
        (PYTHON + "total_lines = sum(1 for line in open('gaps.txt') if line.strip())\nprint(total_lines)", "blank"),
        (PYTHON + "rows = sum(1 for _ in open('data.csv'))\nprint(rows)", "header line"),
    ],
)
def test_fault(tmp_path, code, said):
    (finding,) = findings(tmp_path, code)
    assert said in finding.message


@pytest.mark.parametrize(
    "code",
    [
        "n=$(grep -c x a.log || true)\necho $n",
        "n=$(grep -c x a.log) || n=0\necho $n",
        "n=$(grep x a.log | wc -l || echo 0)\necho $n",
        "n=$(rg -c x a.log || echo 0)\necho $n",
        "n=$( (grep -c x a.log || echo 0) | head -1)\necho $n",
        FOUND + '[ -n "$list" ] && echo "$list" | wc -l',
        FOUND + 'n=$(echo "$list" | wc -l)\nif [ -n "$list" ]; then echo "$n files"; fi',
        FOUND + 'n=$(echo "$list" | wc -l)\n[ -z "$list" ] && n=0\necho $n',
        FOUND + 'echo "$list" | grep -c "\\.py$"',
        FOUND + "echo \"$list\" | sed '/^$/d' | wc -l",
        FOUND + 'if [ "$(echo "$list" | wc -l)" -gt 1 ]; then echo several; fi',
        FOUND + 'if echo "$list" | grep -q py; then echo "$list" | wc -l; fi',
        FOUND + "printf %s \"$list\" | grep -c ''",
        'if list=$(grep -r TODO src); then echo "$list" | wc -l; fi',
        'set -e\nlist=$(grep -r TODO src)\necho "$list" | wc -l',
        "git log --format=%h | wc -l",
        FOUND + 'n=0\n[ -n "$list" ] && n=$(echo "$list" | grep -c "" || echo 0)\necho $n',
        'n=$(grep -c x a.log || echo 0)\nif grep -q "[1-9]" <<< "$n"; then seen=yes; else seen=no; fi\necho $seen',
        "wc -l < closed.txt",
        "docker ps -q | wc -l",
        "docker ps --format '{{.Names}}' | wc -l",
        "docker ps | tail -n +2 | wc -l",
        "docker ps | grep -c db",
        'if [ "$(docker ps | wc -l)" -gt 1 ]; then echo up; fi',
        "echo $(($(docker ps | wc -l) - 1))",
        "kubectl get pods -o name | wc -l",
        'if [ "$(kubectl get pods | wc -l)" -eq 0 ]; then echo none; fi',
        "kubectl get pods | grep -v NAME | wc -l",
        'echo "$(($(wc -l < data.csv) - 1)) rows"',
        "find . -name '*.py' | xargs cat | wc -l",
        "find . -name '*.py' -exec wc -l {} \\; | awk '{s += $1} END {print s}'",
        "wc -l src/*.py | tail -1",
        'lines=$(grep -c . closed.txt)\necho "$lines lines"',
        'echo "$(grep -c . gaps.txt) non-blank lines"',
        'echo "$(grep -c . gaps.txt) hosts"',
        DIFF + "print(len(out.splitlines()))",
        DIFF + "print(len(out.strip().split('\\n')) if out.strip() else 0)",
        DIFF + "if not out:\n    sys.exit()\nprint(len(out.strip().split('\\n')))",
        DIFF + "print(len([name for name in out.split('\\n') if name]))",
        DIFF + "print(len(out.split('\\n')) - 1)",
        DIFF + "print(out.count('\\n'))",
        PYTHON + "def lines(text):\n    return text.count('\\n') + (0 if text.endswith('\\n') else 1)",
        DIFF + "line = out.count('\\n', 0, out.index('a')) + 1\nprint(line)",
        DIFF + "print(out.split('\\n')[:30])\nif len(out.split('\\n')) > 30:\n    print('...')",
        DIFF + "if out.strip().count('\\n') > 1:\n    print('several')",
        PYTHON + "def line_of(text, at):\n    return text.count('\\n', 0, at) + 1",
        PYTHON + "lines = open('gaps.txt').read().split('\\n')\nfor i in range(len(lines)):\n    print(lines[i])",
    ],
)
def test_correct(tmp_path, code):
    assert findings(tmp_path, code, strict=True) == []


@pytest.mark.parametrize(
    "code",
    [
        'n=$(grep -c x a.log || echo 0)\nif [ "$n" -gt 0 ]; then exit 1; fi',
        'n=$(grep -c x a.log || echo 0)\nif [[ $n -gt $LIMIT ]]; then echo "$n loads"; exit 1; fi',
        'n=$(grep -c x a.log || echo 0)\nif [ "$n" -ge 3 ]; then echo ok; else echo "only $n"; exit 1; fi',
        'files=$(find . -name "*.txt")\necho "$(echo "$files" | wc -l) files"',
        PYTHON + "def line_count(text):\n    return text.count('\\n') + 1",
        PYTHON + "total_lines = sum(1 for line in open(sys.argv[1]) if line.strip())\nprint(total_lines)",
    ],
)
def test_an_error_that_changes_nothing_today_is_strict_only(tmp_path, code):
    (finding,) = findings(tmp_path, code, strict=True)
    assert finding.strict


@pytest.mark.parametrize(
    ("code", "before", "after"),
    [
        ('n=$(echo a | grep -c x || echo "0")\necho "[$n]"', "[0\n0]", "[0]"),
        ('list=$(find . -name count.sh)\necho "[$(printf %s "$list" | wc -l)]"', "[0]", "[1]"),
    ],
)
def test_the_fix_mends_the_number(tmp_path, code, before, after):
    def output(script):
        return subprocess.run(["bash", "-c", script], cwd=tmp_path, capture_output=True, text=True).stdout.strip()

    files = {"count.sh": f"#!/bin/bash\n{code}\n"}
    assert output(fixed(tmp_path, files, unsafe=True, select="miscounted-lines")["count.sh"]) == after
    assert output(code) == before
    assert fixed(tmp_path, files, select="miscounted-lines") == files


def test_a_miscount_in_a_test_file_is_strict_only(tmp_path):
    code = '#!/bin/bash\necho "hits=$(grep -c x log || echo 0)"\n'
    findings = lint(tmp_path, {"tests/test_log.sh": code, "report.sh": code}, select="miscounted-lines", strict=True)
    assert [finding.strict for finding in findings] == [False, True]


REFUSES = 'set -e\nids() { [ "$(wc -l < a.log)" -gt 0 ] || return 1; cut -f1 a.log; }\n'
EVERY_LINE = 'n=$(echo "$list" | sort -u | grep -c . || echo 0)\necho "items=$n"\n'


@pytest.mark.parametrize(
    ("code", "strict"),
    [
        ('if grep -q x "$1"; then n=$(grep -c x "$1" || echo 0); echo "hits=$n"; fi', []),
        ('if grep -q y "$1"; then n=$(grep -c x "$1" || echo 0); echo "hits=$n"; fi', [False]),
        ('if grep -q x "$2"; then n=$(grep -c x "$1" || echo 0); echo "hits=$n"; fi', [False]),
        ('list=$(git log --oneline -50)\necho "$(echo "$list" | wc -l) commits"', [True]),
        ('list=$(git log --oneline v1..HEAD)\necho "$(echo "$list" | wc -l) commits"', [False]),
        (REFUSES + 'list=$(ids)\necho "$(echo "$list" | wc -l) ids"', [True]),
        (FOUND + f'if [ "$(echo "$list" | wc -w)" -gt 1 ]; then\n{EVERY_LINE}fi', [True]),
        ("list=$(configured_folders)\n" + EVERY_LINE, [True]),
        (FOUND + EVERY_LINE, [False]),
    ],
)
def test_an_error_at_zero_needs_a_zero_that_can_come(tmp_path, code, strict):
    assert [finding.strict for finding in findings(tmp_path, code, strict=True)] == strict


SHORT = 'echo "$(echo "$body" | wc -l) lines"'
TESTED = 'list=$(cat "$1")\n[ -z "$list" ] && exit 0\necho "$(echo "$list" | grep -c {!r} || echo 0)"'
KEPT = 'n=$(grep -c retry "$1" || echo 0)\necho "retry $((n + 1))" >> "$1"\n'


@pytest.mark.parametrize(
    ("doubtful", "twin"),
    [
        ('body=$(sed -n "$2,$3"p "$1")\n' + SHORT, 'body=$(sed -n "/^fix/p" "$1")\n' + SHORT),
        (TESTED.format("^[^;]"), TESTED.format("^failed")),
        (KEPT, KEPT + 'if work; then echo done > "$1"; fi'),
    ],
)
def test_a_zero_that_is_unlikely_is_strict_only(tmp_path, doubtful, twin):
    assert [finding.strict for finding in findings(tmp_path, doubtful, strict=True)] == [True]
    assert [finding.strict for finding in findings(tmp_path, twin, strict=True)] == [False]


@pytest.mark.parametrize(("options", "found"), [("-eo pipefail", 0), ("-e", 1)])
def test_a_shortened_search_that_ends_the_script_is_never_counted(tmp_path, options, found):
    code = f'set {options}\nhits=$(grep x a.log | tail -3)\nn=$(echo "$hits" | wc -l)\necho "$n hits"'
    assert len(findings(tmp_path, code)) == found


READY = "n=$(status | grep -c up || echo 0)\n"
FAILED = "n=$(status | grep -c ERROR || echo 0)\n"
SEVERAL = 'n=$(echo "$list" | wc -l)\nif [ "$n" -eq 1 ]; then use "$list"; else choose; fi'
FEW = 'n=$(echo "$list" | wc -l)\nif [ "$n" -lt 5 ]; then echo "only $n"; fi'
LONG = PYTHON + "if len(open(sys.argv[1]).read().split('\\n')) > 300:\n    "


@pytest.mark.parametrize(
    ("weak", "twin"),
    [
        (FAILED + 'echo "$n errors"', FAILED + 'echo "$((n + 1)) errors"'),
        (READY + 'echo "links: $n"', READY + 'echo "{\\"links\\": $n}"'),
        (READY + 'echo "$n links" >> "$GITHUB_STEP_SUMMARY"', READY + 'echo "links=$n" >> "$GITHUB_OUTPUT"'),
        (READY + '[ "$n" = "$all" ] || exit 1', READY + '[ "$n" = 0 ] && exit 1'),
        ("list=$(disks | awk '/ssd/')\n" + SEVERAL, "list=$(disks | grep ssd)\n" + SEVERAL),
        (FOUND + FEW, FOUND + FEW + '\necho "$n in all"'),
        (LONG + "print('consider a split')", LONG + "sys.exit(1)"),
    ],
)
def test_a_default_finding_needs_a_number_that_matters(tmp_path, weak, twin):
    assert [finding.strict for finding in findings(tmp_path, weak, strict=True)] == [True]
    assert [finding.strict for finding in findings(tmp_path, twin, strict=True)] == [False]


@pytest.mark.parametrize(("query", "strict"), [(".[].id", True), (".[] | select(.late) | .id", False)])
def test_a_whole_list_in_the_project_is_taken_to_have_items(tmp_path, query, strict):
    code = f"list=$(jq -r '{query}' jobs.json)\necho \"$list\" | wc -l\n"
    (finding,) = lint(tmp_path, {"jobs.json": '[{"id": 1}]', "a.sh": code}, select="miscounted-lines", strict=True)
    assert finding.strict is strict


HITS = 'n=$(grep -c retry "$1" || echo 0)\necho "$n hits"\n'
SIZE = 'echo "$(echo "$list" | wc -l) jobs"\n'
EACH = 'for job in $list; do start "$job"; done'
REMOTE = "list=$(gh api jobs --jq '.[].id')\n"
ARRAY = 'for h in $HOSTS; do all+=("$h"); done\nmapfile -t hosts < <(printf "%s\\n" "${all[@]}")\n'
ANY_HOST = '[ "${#hosts[@]}" -gt 0 ] || exit 1'


@pytest.mark.parametrize(
    ("weak", "twin"),
    [
        (READY + 'echo "связей: $n"', READY + 'echo "$n"'),
        (READY + '[ "$n" -eq "$all" ] && echo ready', READY + '[ "$n" -ne "$all" ] && exit 1'),
        (
            READY + 'if [ "$n" -gt 0 ] && [ "$ASKED" -gt "$n" ]; then exit 1; fi',
            READY + '[ "$ASKED" -gt "$n" ] && exit 1',
        ),
        ("list=$(yq '.jobs[].id' \"$1\")\n" + SIZE, "list=$(yq '.jobs[] | select(.late)' \"$1\")\n" + SIZE),
        ("list=$(jq '.[].id' \"$1\")\n" + SIZE, REMOTE + SIZE),
        (REMOTE + SIZE + EACH, 'list=$(grep late "$1")\n' + SIZE + EACH),
        (REMOTE + SIZE + EACH, REMOTE + 'failed=$(echo "$list" | wc -l)\necho "$failed jobs"\n' + EACH),
        (REMOTE + SIZE + EACH, REMOTE + 'echo "jobs=$(echo "$list" | wc -l)" >> "$GITHUB_OUTPUT"\n' + EACH),
        ("all=(localhost)\n" + ARRAY + ANY_HOST, "all=()\n" + ARRAY + ANY_HOST),
        (
            DIFF + "names = out.strip().split('\\n')\nfor i in range(1, len(names)):\n    print(names[i])",
            DIFF + "names = out.strip().split('\\n')\nprint(len(names))",
        ),
    ],
)
def test_a_zero_that_changes_little_is_not_reported_by_default(tmp_path, weak, twin):
    assert findings(tmp_path, weak) == []
    assert len(findings(tmp_path, twin)) == 1


@pytest.mark.parametrize(("first", "found"), [("grep retry", 0), ("grep -n retry", 0), ("grep abort", 1)])
def test_a_search_that_has_printed_a_line_cannot_count_none(tmp_path, first, found):
    code = f'some=$({first} "$1" | head -2)\nif [ -n "$some" ]; then\n{HITS}fi'
    assert len(findings(tmp_path, code, strict=True)) == found


@pytest.mark.parametrize(
    ("export", "found"),
    [
        ("psql --csv -c 'select id from users'", 1),
        ("psql --csv -t -c 'select id from users'", 0),
        ("psql -c 'copy users to stdout with csv header'", 1),
        ("psql -c 'copy users to stdout (format csv, header false)'", 0),
        ("psql -c 'copy users to stdout with csv'", 0),
        ("sqlite3 -header -csv app.db 'select id from users'", 1),
        ("sqlite3 -noheader -csv app.db 'select id from users'", 0),
    ],
)
def test_an_export_has_a_header(tmp_path, export, found):
    assert len(findings(tmp_path, f'{export} > out.csv\nn=$(wc -l < out.csv)\necho "exported $n users"')) == found


@pytest.mark.parametrize(("content", "found"), [("id,name\n", 1), ("1,ann\n", 0), ("", 0)])
def test_a_table_may_be_only_its_header(tmp_path, content, found):
    files = {"a.csv": content, "a.sh": 'n=$(wc -l < a.csv)\necho "exported $n users"\n'}
    assert len(lint(tmp_path, files, select="miscounted-lines")) == found


@pytest.mark.parametrize(
    ("command", "files", "strict"),
    [
        ("find lib -name '*.c' | xargs wc -l | tail -1", 3, True),
        ("find lib -name '*.c' -exec wc -l {} + | tail -1", 3, True),
        ("git ls-files '*.c' | xargs wc -l | grep total", 3, True),
        ("git ls-files '*.c' | xargs wc -l | grep total", 1, False),
        ("find lib -name '*.c' | xargs wc -l | tail -1", 700, False),
        ("find lib -name '*.c' | xargs -n 2 wc -l | tail -1", 3, False),
        ("find \"$1\" -name '*.c' | xargs wc -l | tail -1", 3, False),
        ("find lib -name '*.c' | xargs wc -l | awk '{s += $1} END {print s}'", 3, False),
    ],
)
def test_files_that_fit_one_batch_have_one_total(tmp_path, command, files, strict):
    tree = {f"lib/{number:0100}.c": "int a;\n" for number in range(files)}
    (finding,) = lint(tmp_path, {**tree, "size.sh": command + "\n"}, select="miscounted-lines", strict=True)
    assert finding.strict is strict
