"""Lets another tool install honestlint with pip, without a package index."""

import shutil
import sysconfig

from support.manual import CHECKOUT

OFFLINE_PIP = {
    "PIP_NO_INDEX": "1",
    "PIP_NO_DEPS": "1",
    "PIP_IGNORE_INSTALLED": "1",
    "PIP_NO_COMPILE": "0",  # pip reads these two the other way round.
    "PIP_NO_BUILD_ISOLATION": "0",
    "PYTHONPATH": sysconfig.get_path("purelib"),
}
"""The build backend and the dependencies are borrowed from the environment that runs the tests."""


def copy_project(target):
    """The files as they are now, committed or not."""
    shutil.copytree(CHECKOUT / "lintrules", target / "lintrules", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml", "action.yml"):
        shutil.copy(CHECKOUT / name, target)
    return target
