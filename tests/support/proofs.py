"""A small project with a proof table, and the two ways to judge it."""

import os
import subprocess

from lintrules.proofs.processes import Limits
from lintrules.proofs.runner import verify_document
from lintrules.text import SourceFile

ROUTES = "GET /a\nGET /b\nGET /c\nPOST /a\n"


def table(*cells):
    rows = "".join(f"| Fact {number} | {cell} | Other |\n" for number, cell in enumerate(cells, 1))
    return "| Fact | Re-verify | Drift looks like |\n|---|---|---|\n" + rows


def proof(command, expected="/./"):
    return f"`` {command} `` (expect {expected})".replace("|", "\\|")


def verify(root, cell, show_output=True, **limits):
    file = SourceFile(str(root / "doc.md"), table(cell))
    (row,) = verify_document(file, str(root), Limits(**limits), show_output).rows
    return row


def git(root, *arguments):
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    command = ["git", *identity, *map(str, arguments)]
    return subprocess.run(command, cwd=root, env=environment, check=True, capture_output=True, text=True).stdout


def commit_all(root):
    git(root, "init", "-q", "-b", "main")
    git(root, "add", ".")
    git(root, "commit", "-q", "-m", "First")


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def snapshot(folder):
    """Every file below `folder` with its time and size, to show that none was written."""
    files = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return {path: (os.lstat(path).st_mtime_ns, os.lstat(path).st_size) for path in files}
