"""Runs a program among stub commands, on healthy input and with one command failing."""

import os
import shutil
import signal
import subprocess
from typing import NamedTuple

STUBS = ("npm", "pytest", "pg_dump", "gh", "mypy", "gofmt", "git", "kubectl", "make", "tidy.sh")
HEALTHY = ("clean", "empty", "findings", "long")
"""Nothing is broken in these. In the others, the stub of that name fails."""

# Each call is logged with a variable that a launcher sets, so that a dropped argument or launcher shows.
_STUB = r"""#!/bin/sh
name=${0##*/}
echo "$name $* $MODE" >> "$CALLS"
case " $BROKEN " in *" $name "*)
  case "$name $1" in pytest* | "make check") echo "FAILED one" ;; esac
  exit 2 ;;
esac
case "$name $* / $WORLD" in
  "kubectl logs -f"*) trap 'exit 0' PIPE; echo Ready; while sleep .02; do echo tick 2>/dev/null || exit 0; done ;;
  "kubectl logs"*) echo Ready ;;
  */\ empty) ;;
  "npm outdated"*findings | mypy*findings | "git diff --exit-code"*findings) echo "one thing"; exit 1 ;;
  gofmt*findings | "git diff"*findings | "git log"*findings) echo "commit fixup" ;;
  gofmt* | "git diff"* | mypy*) ;;
  "kubectl get"*) echo "web Running" ;;
  "git log"*) echo "commit a" ;;
  "git ls-files"*) printf 'a\nb\n' ;;
  pytest*long) exec seq 100000 ;;
  *) echo "1 passed" ;;
esac
"""
PATIENCE_SECONDS = 30


class Run(NamedTuple):
    """`status` is None for a run that did not end."""

    status: int | None
    output: str
    calls: list[str]
    published: str


class Stage:
    """A folder of stubs, and a project beside it."""

    def __init__(self, folder):
        self._folder = folder
        self.project = folder / "project"
        (folder / "bin").mkdir()
        (folder / "helpers.sh").write_text("count() { ls | grep absent | wc -l; }\n")
        for name in STUBS:
            (folder / "bin" / name).write_text(_STUB)
            (folder / "bin" / name).chmod(0o755)

    def run(self, files, command, world, broken=""):
        shutil.rmtree(self.project, ignore_errors=True)
        history = "commit fixup\n" if world == "findings" else "commit a\n"
        for name, content in {**files, "history": history}.items():
            (self.project / name).parent.mkdir(parents=True, exist_ok=True)
            (self.project / name).write_text(content)
        (self.project / "tidy.sh").symlink_to(self._folder / "bin" / "tidy.sh")
        calls, published = self._folder / "calls", self._folder / "published"
        calls.write_text("")
        published.write_text("")
        environment = {
            "PATH": f"{self._folder / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(self._folder),
            "WORLD": world,
            "BROKEN": broken,
            "FOLLOW": "-f",
            "CALLS": str(calls),
            "GITHUB_OUTPUT": str(published),
            "HELPERS": str(self._folder / "helpers.sh"),
        }
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, cwd=self.project, env=environment, start_new_session=True, **pipes) as process:
            try:
                output, status = process.communicate(timeout=PATIENCE_SECONDS)[0], process.returncode
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                output, status = b"", None
        return Run(status, output.decode(), sorted(calls.read_text().splitlines()), published.read_text())


def worlds(code):
    """Each healthy world, then each stub failing: by itself, and with a later check that fails too."""
    names = [name for name in STUBS if name in code]
    together = [f"{name} make" for name in names if name != "make" and "make" in names]
    return [*((world, "") for world in HEALTHY), *(("clean", broken) for broken in (*names, *together))]
