import pytest
from support.gates import DEFAULT, IN_PLACE, MOVED, QUIET, STRICT, case, findings_of, levels, py, sh, steps
from support.linting import fixed, lint

BAN = "if grep -rn TODO src/; then exit 1; fi"
HEADERS = 'for f in src/*.py; do\n  grep -q SPDX "$f" || exit 1\ndone\necho "all files ok"'
NULLGLOB = "set -euo pipefail; shopt -s nullglob"
SCAN = """
import sys
from pathlib import Path
files = sorted(Path("src").rglob("*.py"))
{guard}
bad = []
for path in files:
    if "TODO" in path.read_text():
        bad.append(path)
if bad:
    sys.exit(1)
print("all files ok")
"""

SEARCHES = [
    sh(STRICT, "if grep -qs CHANGEME /srv/a.yml; then exit 1; fi\nhelm install a b --values /srv/a.yml"),
    sh(DEFAULT, BAN, MOVED),
    sh(QUIET, BAN, IN_PLACE),
    sh(DEFAULT, BAN),
    sh(QUIET, "test -d src\n" + BAN, MOVED),
    sh(STRICT, "git clone $URL src\n" + BAN, MOVED),
    sh(STRICT, BAN, {**MOVED, ".gitignore": "/src/\n"}),
    sh(STRICT, BAN, {"tools/src/a.py": "", "README.md": ""}, path="tools/check.sh"),
    sh(STRICT, "make\nif grep -r secret dist; then exit 1; fi", MOVED),
    sh(DEFAULT, "grep -r localhost dist && exit 1\necho clean", MOVED),
    sh(STRICT, 'if grep -r secret "$1"; then exit 1; fi', MOVED),
    sh(DEFAULT, "! grep -rq TODO src", MOVED),
    sh(DEFAULT, "grep -rq TODO src && exit 1\necho done", MOVED),
    sh(DEFAULT, 'hits=$(grep -rn TODO src | grep -v test || true)\n[ -z "$hits" ] || exit 1', MOVED),
    sh(DEFAULT, 'n=$(grep -rn TODO src | wc -l)\n[ "$n" -eq 0 ]', MOVED, options="set -e"),
    sh(DEFAULT, "if rg TODO src; then exit 1; fi", MOVED),
    sh(DEFAULT, "if git grep -n TODO -- src; then exit 1; fi", MOVED),
    sh(DEFAULT, "if grep -q DEBUG config/prod.env; then exit 1; fi", MOVED),
    sh(DEFAULT, "if grep -r --include='*.js' TODO src; then exit 1; fi", IN_PLACE),
    sh(DEFAULT, "if grep -r TODO src tests; then exit 1; fi", IN_PLACE),
    sh(QUIET, "if grep -rq TODO src tests; then exit 1; fi", IN_PLACE),
    sh(QUIET, 'rc=0\ngrep -r TODO src || rc=$?\n[ "$rc" -eq 1 ]', MOVED),
    sh(QUIET, "grep -rq SPDX src || exit 1", MOVED),
    sh(QUIET, "grep -q export .envrc || echo export >> .envrc", MOVED),
    sh(QUIET, "make | tee build.log\nif grep -q warning build.log; then exit 1; fi", MOVED),
    steps(DEFAULT, "npm ci", "! grep -r console.log src/", beside=MOVED),
    case(DEFAULT, "Makefile", "lint:\n\t@! grep -rn TODO src/\n", MOVED),
    case(DEFAULT, "package.json", '{"scripts": {"lint": "! grep -rn TODO src/"}}', MOVED),
    case(DEFAULT, ".gitlab-ci.yml", f"lint:\n  script:\n    - {BAN}\n", MOVED),
    py(DEFAULT, 'import subprocess\nassert subprocess.run(["grep", "-r", "x", "src"]).returncode != 0', MOVED),
    py(QUIET, 'import subprocess\nassert subprocess.run(["grep", "-r", "x", "src"]).returncode == 1', MOVED),
]

NEGATIONS = [
    sh(STRICT, "! grep -o 'id-[0-9]*' list >found\ndiff found empty\necho ok"),
    sh(STRICT, '! ./app --bad 2>errors\ngrep -q "unknown flag" errors\necho ok'),
    sh(STRICT, 'log=$(mktemp)\n! ./app --bad >"$log"\ngrep -q usage "$log"\necho ok'),
    sh(DEFAULT, "! ./app --bad 2>errors\ncat errors\necho ok"),
    sh(DEFAULT, "! ./app --bad >/dev/null\ngrep -q usage notes\necho ok"),
    sh(STRICT, "sed -i '/opt\\/old/d' a.conf\n! grep -q opt/old a.conf\necho done"),
    sh(DEFAULT, "sed -i '/^old/d' a.conf\n! grep -q old a.conf\necho done"),
    sh(DEFAULT, "sed -i '/old/d' a.conf\n! grep -q old b.conf\necho done"),
    sh(DEFAULT, "sed '/old/d' a.conf\n! grep -q old a.conf\necho done"),
    sh(DEFAULT, "! ./app --bad-flag\necho done"),
    sh(DEFAULT, "! [[ -e .env ]]\necho done"),
    sh(DEFAULT, "! tar -tf a.tgz | grep secret\necho done"),
    sh(DEFAULT, "! command -v python2\necho done"),
    sh(DEFAULT, 'for word in a b; do\n  ! ./app "$word"\ndone'),
    sh(DEFAULT, "check() {\n  ! ./app a\n  ./app b\n}\ncheck"),
    sh(QUIET, "check() {\n  ./app b\n  ! ./app a\n}\ncheck\necho done"),
    sh(QUIET, "./app b\n! ./app a"),
    sh(QUIET, 'if [ -n "$1" ]; then\n  ! ./app a\nfi'),
    sh(QUIET, "! ./app a || exit 1\necho done"),
    sh(QUIET, "! ./app a && echo refused\necho done"),
    sh(QUIET, "! rm old.txt\necho done"),
    sh(QUIET, '! getopt --test\n[ "${PIPESTATUS[0]}" -eq 4 ]'),
    sh(QUIET, "! ./app a\necho done", options=""),
    case(DEFAULT, "a.bats", '@test "x" {\n  ! [[ "$output" == *a* ]]\n  true\n}\n'),
    case(QUIET, "a.bats", '@test "x" {\n  run app\n  ! [[ "$output" == *a* ]]\n}\n'),
    case(DEFAULT, ".gitlab-ci.yml", "a:\n  script:\n    - '! ./app a'\n    - ./app b\n"),
]

EACH_GO = 'find "{}" -name "*.go" | while read -r f; do grep -q SPDX "$f" || exit 1; done'
EACH_APP = 'for f in {}/*/run.sh; do\n  [ -f "$f" ] || continue\n  shellcheck "$f"\ndone'
REPORT = 'import json, sys\nrun = json.load(sys.stdin)\n{}assert all(x["ok"] for x in run["jobs"])\nprint("all passed")'
CHARTS = 'for f in apps/*/values.yaml; do\n  if grep -q latest "$f"; then exit 1; fi\ndone\necho "{}"'
PODS = """
import json, sys
pods = json.load(sys.stdin)["items"]
if {}not all(pod["phase"] == "Running" for pod in pods):
    sys.exit(1)
print("all pods are running")
"""
STRAYS = """
import sys
from pathlib import Path
strays = sorted(path.name for path in Path("lib").glob("*.orig"))
errors = []
if strays:
    errors.append(", ".join(strays))
if any(errors):
    sys.exit(1)
"""

LISTS = [
    py(DEFAULT, PODS.format("")),
    py(QUIET, PODS.format("not pods or ")),
    py(DEFAULT, REPORT.format("")),
    py(STRICT, REPORT.format('assert run["id"] == 7\nassert run["kind"] == "full"\n')),
    sh(STRICT, CHARTS.format("ok: no chart floats"), {"apps/README.md": ""}, options=NULLGLOB),
    sh(DEFAULT, CHARTS.format("ok: all charts are pinned"), {"apps/README.md": ""}, options=NULLGLOB),
    py(QUIET, STRAYS, MOVED),
    sh(STRICT, EACH_APP.format("lib"), MOVED),
    sh(DEFAULT, EACH_APP.format("lib") + '\necho "all scripts ok"', MOVED),
    sh(DEFAULT, EACH_APP.format("src"), MOVED),
    sh(STRICT, EACH_GO.format("${1:-.}"), MOVED),
    sh(DEFAULT, EACH_GO.format("."), MOVED),
    sh(DEFAULT, HEADERS, MOVED, options=NULLGLOB),
    sh(STRICT, HEADERS, IN_PLACE, options=NULLGLOB),
    sh(QUIET, HEADERS, MOVED),
    sh(QUIET, 'for f in src/*.orig; do\n  [ -e "$f" ] || continue\n  exit 1\ndone\necho "all clean"', IN_PLACE),
    sh(DEFAULT, HEADERS.replace("src", "dist"), MOVED, options=NULLGLOB),
    sh(
        QUIET, HEADERS.replace("src/*.py", "lib/*.py src/*.py").replace("all files ok", "done"), MOVED, options=NULLGLOB
    ),
    sh(DEFAULT, 'for f in src/*.sh; do\n  [ -f "$f" ] || continue\n  shellcheck "$f"\ndone', MOVED),
    sh(DEFAULT, 'for f in $(find src -name "*.sh"); do\n  bash -n "$f"\ndone\necho ok', MOVED),
    sh(
        DEFAULT,
        'bad=0\nwhile read -r f; do\n  grep -q x "$f" || bad=1\ndone < <(git ls-files "*.rs")\nexit "$bad"',
        MOVED,
    ),
    sh(
        QUIET,
        'n=0\nfor f in src/*.py; do\n  grep -q x "$f" || exit 1\n  n=$((n+1))\ndone\n[ "$n" -gt 0 ]',
        MOVED,
        options=NULLGLOB,
    ),
    sh(DEFAULT, "find src -name '*.go' | xargs -r gofmt -l", IN_PLACE),
    sh(QUIET, "find src -name '*.go' | xargs -r gofmt -l", MOVED),
    steps(DEFAULT, "find src -name '*.sh' -print0 | xargs -0 -r shellcheck", beside=MOVED),
    sh(DEFAULT, "find src -name '*.js' -exec eslint {} +", IN_PLACE),
    sh(QUIET, "find src -name '*.py' -exec ruff check {} +", IN_PLACE),
    sh(QUIET, 'for f in patches/*.diff; do\n  git apply "$f"\ndone\necho ok', MOVED, options=NULLGLOB),
    sh(QUIET, 'for f in $(git diff --name-only); do\n  shellcheck "$f"\ndone\necho ok', MOVED),
    py(DEFAULT, SCAN.format(guard=""), MOVED),
    py(DEFAULT, SCAN.format(guard="")),
    py(STRICT, SCAN.format(guard=""), IN_PLACE),
    py(QUIET, SCAN.format(guard="assert files"), MOVED),
    py(QUIET, SCAN.format(guard="if len(files) < 10: sys.exit(2)"), MOVED),
    py(DEFAULT, SCAN.format(guard="if not files: sys.exit(0)"), MOVED),
    py(QUIET, SCAN.format(guard="if not files: sys.exit(0)"), IN_PLACE),
    py(QUIET, SCAN.format(guard='assert Path("src").is_dir()'), MOVED),
    py(
        DEFAULT,
        'import glob\ndef test_a():\n    for p in glob.glob("src/*.py"):\n        assert "a" in open(p).read()',
        MOVED,
    ),
    py(
        DEFAULT,
        """
        from pathlib import Path
        ROOT = Path(__file__).parent
        offenders = [p for p in ROOT.glob("src/**/*.py") if "print(" in p.read_text()]
        assert not offenders
        """,
        MOVED,
    ),
    py(
        DEFAULT,
        """
        import os, sys
        failures = 0
        for folder, _, names in os.walk("src"):
            for name in names:
                if "TODO" in open(os.path.join(folder, name)).read():
                    failures += 1
        sys.exit(1 if failures else 0)
        """,
        MOVED,
    ),
    py(
        STRICT,
        """
        def check_scripts(root):
            folder = root / "plugins/a/scripts"
            if not folder.is_dir():
                return []
            findings = []
            for script in folder.iterdir():
                if "main" not in script.read_text():
                    findings.append(script)
            return findings
        """,
        MOVED,
    ),
    py(DEFAULT, 'import glob\nran = [run(p) for p in glob.glob("src/*.json")]\nassert sum(ran) == len(ran)', MOVED),
    py(QUIET, 'import glob\nran = [run(p) for p in glob.glob("src/*.json")]\nassert 0 < sum(ran) == len(ran)', MOVED),
    py(QUIET, 'import json\nassert all(isinstance(x, str) for x in json.load(open("a")))\nprint("all valid")'),
    py(STRICT, SCAN.format(guard='if not Path("src").exists(): print("src was removed"); sys.exit(0)'), MOVED),
    py(
        QUIET,
        """
        import glob, logging
        for path in glob.glob("rules/*.md"):
            try:
                load(path)
            except ValueError:
                logging.warning("bad rule")
        """,
        MOVED,
    ),
    py(DEFAULT, 'import glob\nassert all(valid(p) for p in glob.glob("src/*.json"))', MOVED),
    py(
        DEFAULT,
        """
        import requests
        runs = requests.get(URL).json()["check_runs"]
        if all(run["conclusion"] == "success" for run in runs):
            pull.merge()
        """,
    ),
    py(DEFAULT, 'def can_merge(checks):\n    return all(c.ok for c in checks if c.name.startswith("ci"))'),
    py(STRICT, 'def report(results):\n    if all(r.ok for r in results):\n        print("all passed")'),
    py(QUIET, 'def report(results):\n    if results and all(r.ok for r in results):\n        print("all passed")'),
    py(
        QUIET, 'def f(results):\n    if not results:\n        return\n    if all(results):\n        print("all passed")'
    ),
    py(QUIET, 'if all([lint(), test()]):\n    print("all passed")'),
    py(QUIET, "def f(tags):\n    if not all(isinstance(t, str) for t in tags):\n        raise TypeError(tags)"),
    sh(DEFAULT, "gh pr checks --json state | jq -e 'all(.state == \"SUCCESS\")'\ngh pr merge"),
    sh(DEFAULT, "ok=$(jq '[.[] | select(.required)] | all(.ok)' a.json)\n[ \"$ok\" = true ] || exit 1"),
    sh(QUIET, "gh pr checks --json state | jq -e 'length > 0 and all(.state == \"SUCCESS\")'\ngh pr merge"),
]

DRIFT = [
    steps(DEFAULT, "git diff --exit-code origin/main -- src/core.py", beside=MOVED),
    steps(DEFAULT, 'git diff --quiet "$BASE"...HEAD -- src || exit 1', beside=MOVED),
    steps(QUIET, "git diff --exit-code origin/main -- src/core.py", beside=IN_PLACE),
    steps(QUIET, "git diff --exit-code v1 v2 -- src/core.py", beside=MOVED),
    steps(STRICT, "npm run build", "git diff --exit-code dist/", beside={"dist/index.js": ""}),
    steps(DEFAULT, "npm run build", "git diff --exit-code pages/", beside={"pages/a.md": ""}),
    steps(DEFAULT, "npm run codegen", "git diff --exit-code dist/", beside={"dist/index.js": ""}),
    sh(QUIET, 'generate_id() { read -r n; echo "id-$n"; }\nid=$(generate_id)\ngit diff --exit-code'),
    sh(DEFAULT, 'generate_id() { read -r n; echo "$n" >"ids/$n"; }\ngenerate_id\ngit diff --exit-code'),
    sh(STRICT, "[ -f pins.yml ] || exit 1\ngit diff --exit-code -- pins.yml", MOVED),
    sh(DEFAULT, "if [ -f pins.yml ]; then echo found; fi\ngit diff --exit-code -- pins.yml", MOVED),
    sh(STRICT, 'make update\nif ! git diff --quiet; then\n  echo "update generated changes"\n  exit 1\nfi'),
    steps(DEFAULT, "go generate ./...", "git diff --exit-code"),
    steps(DEFAULT, 'npm run codegen\nif ! git diff --quiet; then\n  echo "stale"\n  exit 1\nfi'),
    steps(DEFAULT, 'python scripts/gen_docs.py\ntest -z "$(git diff --name-only)"'),
    steps(DEFAULT, "make generate\ngit status --short\ngit diff --exit-code"),
    steps(QUIET, 'make generate\ngit diff --exit-code\ntest -z "$(git status --porcelain)"'),
    steps(QUIET, "make generate\ngit add -A\ngit diff --cached --exit-code"),
    steps(QUIET, "make generate\ngit add -A\ngit diff --exit-code HEAD"),
    steps(DEFAULT, "make generate\ngit add -A\ngit diff --exit-code"),
    steps(QUIET, "make generate\ngit diff --exit-code -- api/schema.json"),
    steps(QUIET, "go mod tidy\ngit diff --exit-code"),
    steps(DEFAULT, "git diff -- go.mod --exit-code"),
    steps(QUIET, "cargo fmt\ngit diff --exit-code"),
    steps(QUIET, "git diff --exit-code\nmake generate"),
    steps(STRICT, 'make generate\ngit diff --quiet || git commit -am "Regenerate"'),
    steps(DEFAULT, "git diff --exit-code -- src/schema.json", beside=MOVED),
    steps(QUIET, "git diff --exit-code -- src/core.py", beside=IN_PLACE),
    steps(QUIET, "git diff --exit-code src/core.py", beside=MOVED),
    steps(DEFAULT, 'test -z "$(git status --porcelain docs/api)"', beside=MOVED),
    steps(QUIET, 'test -z "$(git status --porcelain :/src)"', beside=IN_PLACE),
    case(DEFAULT, "Makefile", "check:\n\tprotoc --go_out=. a.proto\n\tgit diff --exit-code\n"),
    case(DEFAULT, "justfile", "check: codegen\n    git diff --exit-code\n"),
    case(DEFAULT, "Taskfile.yml", "version: 3\ntasks:\n  a:\n    deps: [gen]\n    cmds: [git diff --exit-code]\n"),
    case(QUIET, "Makefile", "check: format\n\tgit diff --exit-code\n"),
    case(DEFAULT, "Makefile", "check: generate\n\tgit diff --exit-code\n"),
    py(
        DEFAULT,
        """
        import subprocess
        subprocess.run(["buf", "generate"], check=True)
        subprocess.run(["git", "diff", "--exit-code"], check=True)
        """,
    ),
]

REGENERATE = "./tools/gen-menu.sh\ngit diff --exit-code"
PAGES = 'for page in pages/*.md; do\n  [ -f "$page" ] || continue\n  grep -q Title "$page" || {}\ndone\n'
FORESEEN = "if [ -d pages ]; then\n" + PAGES.format("exit 1") + "fi\n"
RESULTS = "jq -e '.runs | all(.passed)' \"$1\" || exit 1"

FAIR_NOTHINGS = [
    sh(STRICT, REGENERATE, {"tools/gen-menu.sh": "#!/bin/sh\necho Menu >menu.txt\ncat parts/* >>menu.txt\n"}),
    sh(DEFAULT, REGENERATE, {"tools/gen-menu.sh": '#!/bin/sh\nfor p in parts/*; do cat "$p" >"$p.txt"; done\n'}),
    sh(DEFAULT, REGENERATE, {"tools/gen-menu.sh": "#!/bin/sh\nbuf generate >log.txt\n"}),
    steps(DEFAULT, "buf generate\ngit diff --exit-code", "gofmt -w .\ngit diff --exit-code"),
    sh(DEFAULT, PAGES.format("exit 1") + 'echo "all pages ok"', MOVED),
    sh(STRICT, PAGES.format('echo "warning: no title"') + 'echo "all pages ok"', MOVED),
    sh(DEFAULT, FORESEEN + 'echo "all pages ok"', MOVED),
    sh(STRICT, FORESEEN + 'echo "OK: index rebuilt"', MOVED),
    sh(DEFAULT, RESULTS),
    sh(STRICT, '[ -s "$1" ] || exit 2\n' + RESULTS),
    sh(DEFAULT, '[ -s "$1" ] || exit 2\n' + RESULTS + '\necho "all runs passed"'),
]


@pytest.mark.parametrize(("level", "path", "code", "beside"), [*SEARCHES, *NEGATIONS, *LISTS, *DRIFT, *FAIR_NOTHINGS])
def test_speaks_at_its_level(level, path, code, beside, tmp_path):
    assert levels("vacuous-pass", tmp_path, path, code, beside) == [level]


def test_claims_that_a_path_is_missing_only_with_a_tree_to_show_it(tmp_path):
    code = f"#!/bin/sh\n{BAN}\n"
    (with_tree,) = findings_of("vacuous-pass", tmp_path / "a", "check.sh", code, MOVED)
    (alone,) = findings_of("vacuous-pass", tmp_path / "b", "check.sh", code)
    assert with_tree.message == "the project has no `src`, so nothing is searched and the check passes"
    assert alone.message.startswith("if the path is missing")


def test_a_negated_command_is_fixed_only_on_request(tmp_path):
    files = {"check.sh": "#!/bin/sh\nset -e\n! grep a f  # must refuse\necho done\n"}
    assert fixed(tmp_path, files, select="vacuous-pass") == files
    assert "! grep a f || exit 1  # must" in fixed(tmp_path, files, select="vacuous-pass", unsafe=True)["check.sh"]


@pytest.mark.parametrize(("folder", "written"), [("old src", "'old src'"), ("deep/" * 20 + "src", '"$path"')])
def test_the_repair_can_be_pasted(tmp_path, folder, written):
    (finding,) = lint(
        tmp_path, {"check.sh": f'#!/bin/bash\nif grep -rn TODO "{folder}"; then exit 1; fi\n'}, strict=True
    )
    assert f"`test -e {written} || exit 2`" in finding.help
