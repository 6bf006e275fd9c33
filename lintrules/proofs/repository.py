"""Shows git the project's history through a stand-in git directory.

A repository's configuration can name programs in many ways: pagers, filters, diff drivers, fsmonitor, hooks, gpg,
remotes that fetch on demand. The stand-in has the objects and refs, a copy of the index, and none of those settings.
"""

from __future__ import annotations

import os
import re
import shutil
from pathlib import Path

from lintrules.knowledge.allowlist import git_settings
from lintrules.proofs.errors import Inconclusive
from lintrules.proofs.inquiry import LISTING_BYTES
from lintrules.proofs.processes import Limits, run_pipeline

_COPIED = ("HEAD", "index")
_LINKED = ("objects", "refs", "packed-refs", "reftable", "shallow", "info", "sharedindex.*")


def git_environment(root: str, scratch: str, environment: dict[str, str], limits: Limits) -> dict[str, str]:
    """`environment`, pointed at a stand-in that is built in `scratch`. Raises Inconclusive or OSError."""
    own = Path(root, ".git")
    if own.is_file():  # A linked worktree or a submodule.
        own = Path(root, _line(own).removeprefix("gitdir: "))
    if not (own / "HEAD").is_file():
        raise Inconclusive("the project root is not a git repository")
    common = own / _line(own / "commondir") if (own / "commondir").is_file() else own
    environment = environment | {"GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1", "GIT_OPTIONAL_LOCKS": "0"}
    stand_in = _mirror(common, Path(scratch, "common"))
    # Pointed at a folder that is no repository, git reads the one file and nothing else.
    settings = _settings(common / "config", root, environment | {"GIT_DIR": scratch}, limits)
    (stand_in / "config").write_text(settings, encoding="utf-8")
    if own != common:
        stand_in = _mirror(own, Path(scratch, "worktree"))
        (stand_in / "commondir").write_text("../common\n", encoding="utf-8")
    return environment | {"GIT_DIR": str(stand_in), "GIT_WORK_TREE": root}


def _line(file: Path) -> str:
    return os.fsdecode(file.read_bytes()).rstrip("\r\n")


def _mirror(real: Path, stand_in: Path) -> Path:
    stand_in.mkdir()
    for name in _COPIED:
        if (real / name).is_file():
            shutil.copy2(real / name, stand_in / name)  # git judges the index by its time too.
    for pattern in _LINKED:
        for path in real.glob(pattern):
            (stand_in / path.name).symlink_to(path)
    return stand_in


def _settings(config: Path, root: str, environment: dict[str, str], limits: Limits) -> str:
    names = "|".join(sorted(git_settings())).replace(".", r"\.").replace("*", ".+")
    command = ["git", "config", "--file", str(config), "--null", "--get-regexp", f"^({names})$"]
    listing = run_pipeline([command], root, environment, limits._replace(output_bytes=LISTING_BYTES))
    if listing.stopped or listing.endings[0].status not in (0, 1):
        raise Inconclusive("the repository's configuration cannot be read")
    lines = [f"[{section}]\nprogram = {os.devnull}\n" for section in ("gpg", 'gpg "ssh"', 'gpg "x509"')]
    for entry in listing.output.split("\0"):
        name, _, value = entry.partition("\n")
        # Nothing that would need quoting gets through, so no value can start another setting.
        if re.fullmatch(r"[\w./+@-]+", name) and re.fullmatch(r"[\w./+@*:^-]+", value):
            section, _, rest = name.partition(".")
            subsection, _, key = rest.rpartition(".")
            heading = f'{section} "{subsection}"' if subsection else section
            lines.append(f"[{heading}]\n{key} = {value}\n")
    return "".join(lines)
