"""The files that a command is taken to cover are those that it really reads."""

import subprocess

import pytest
from support.linting import write
from support.programs import needs

from lintrules.engine.snapshot import Snapshot
from lintrules.frontends.trace import trace
from lintrules.hosts import extract
from lintrules.knowledge.tables import Knowledge
from lintrules.project import Project
from lintrules.sources.files.coverage import expand_braces, path_matches
from lintrules.sources.scans.scan import scans_in
from lintrules.text import SourceFile

PATHS = ["a.rs", "src/a.rs", "src/b.py", "src/deep/c.rs", "src/deep/d_test.rs", "vendor/e.rs", "web/f.ts", "web/g.tsx"]
SEARCH = "grep -H 'n[e]edle'"


def covered_and_read(root, name, code, program):
    write(root, {**dict.fromkeys(PATHS, "needle\n"), name: code + "\n"})
    (root / ".git").rmdir()
    subprocess.run("git init -q && git add .", shell=True, cwd=root, check=True)
    project = Project(Snapshot(str(root)))
    (fragment,) = extract(SourceFile.read(str(root / name)), project).fragments
    scan = next(
        scan for scan in scans_in(trace(fragment, project, Knowledge(), None)) if "edle" in scan.pattern.outline
    )
    run = subprocess.run([program, name], cwd=root, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    read = [line.partition(":")[0].removeprefix(f"{root}/").removeprefix("./") for line in run.stdout.splitlines()]
    assert read, run.stderr
    return [path for path in scan.origin.coverage.paths if path != name], sorted(set(read) - {name})


@pytest.mark.parametrize(
    "code",
    [
        f"{SEARCH} -r src web/f.ts",
        f"{SEARCH} src/*.rs src/*/*.rs",
        f"{SEARCH} -r --include='*.rs' --exclude='*_test.rs' --exclude-dir=vendor .",
        f"{SEARCH} -r --include=*.{{ts,tsx}} .",
        f'root=$(cd "$(dirname "$0")" && pwd); {SEARCH} -r "${{SOURCES:-$root/src}}"',
        f'for folder in src web; do {SEARCH} -r "$folder"; done',
        f'for f in src/deep/*; do case $f in *_test.rs) continue ;; esac; {SEARCH} "$f"; done',
        f"find . -name '*.rs' ! -name '*_test.rs' -not -path './vendor/*' | xargs {SEARCH}",
        f"find . -name deep -prune -o -type f -name '*.rs' -exec {SEARCH} {{}} +",
        f"find src web -maxdepth 1 \\( -name '*.py' -o -name '*.ts*' \\) | xargs {SEARCH}",
        f"find src web -name '*.py' -o -path 'web/*' -type f | xargs {SEARCH}",
        f"find src web -type f ! \\( -name '*.py' \\) | xargs {SEARCH}",
        f"find src -type f -print -name '*.py' | xargs {SEARCH}",
        f"find src -iname '*.RS' | xargs {SEARCH}",
        f"git ls-files '*.rs' ':!vendor' | grep -v _test | xargs {SEARCH}",
        "git grep 'n[e]edle' -- 'src/*.rs' web ':(exclude)*.tsx'",
        pytest.param("rg 'n[e]edle' -t rust -g '!vendor' .", marks=needs("rg")),
    ],
)
def test_shell(tmp_path, code):
    covered, read = covered_and_read(tmp_path, "scan.sh", code, "bash")
    assert covered == read


@pytest.mark.parametrize(
    "paths",
    [
        "Path('src').rglob('*.rs')",
        "glob.glob('*/*.rs')",
        "[p for p in (Path(__file__).parent / 'web').iterdir() if p.suffix in {'.ts'}]",
        "[p for p in Path('.').rglob('*.rs') if not {'vendor', 'deep'} & set(p.parts)]",
        "[p for d in ('src', 'vendor') for p in Path(d).glob('*.rs')]",
        "[os.path.join('src', n) for n in os.listdir('src') if os.path.splitext(n)[1] == '.py']",
        "[os.path.join(d, n) for d, _, names in os.walk('src') for n in names if not n.endswith('_test.rs')]",
        "subprocess.check_output(['git', 'ls-files', 'src/deep'], text=True).splitlines()",
    ],
)
def test_python(tmp_path, paths):
    code = f"import glob, os, subprocess\nfrom pathlib import Path\nfor path in {paths}:\n"
    covered, read = covered_and_read(
        tmp_path, "scan.py", code + "    if 'needle' in open(path).read():\n        print(path)", "python3"
    )
    assert covered == read


@pytest.mark.parametrize(
    ("glob", "path", "expected"),
    [("src/**", "src", True), ("src/**", "srcs/a", False), ("*/a", "x/y/a", False), ("**/t/**", "x/t/a", True)],
)
def test_path_matches(glob, path, expected):
    assert path_matches(glob, path) is expected


def test_braces():
    assert expand_braces("{a,b}/*.{c,h}") == ["a/*.c", "a/*.h", "b/*.c", "b/*.h"]
