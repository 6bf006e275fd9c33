"""Openings and wrappers for the scripts that rule tests lint."""

BASH = "#!/usr/bin/env bash\n"
ERREXIT = BASH + "set -e\n"
STRICT_MODE = BASH + "set -euo pipefail\n"


def step(script, shell=""):
    """A GitHub workflow with one step."""
    body = "".join(f"          {line}\n" for line in script.splitlines())
    chosen = f"        shell: {shell}\n" if shell else ""
    return f"on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n      - run: |\n{body}{chosen}"


WORKFLOW = ".github/workflows/ci.yml"
