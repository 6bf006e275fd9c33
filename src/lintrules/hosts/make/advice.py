"""How to turn pipefail on in a Makefile."""

from __future__ import annotations

from lintrules.hosts.fragment import Advice
from lintrules.hosts.make.reader import Makefile
from lintrules.hosts.script import line_advice
from lintrules.hosts.shells import Interpreter
from lintrules.text import SourceFile


def advice(makefile: Makefile, file: SourceFile, runner: Interpreter) -> Advice | None:
    return None if ".ONESHELL" in makefile.prerequisites else line_advice(runner)
