"""The `yq` and `tomlq` of a proof. This is a stage's own process, under the same limits as any other."""

from __future__ import annotations

import json
import re
import signal
import sys
from collections.abc import Iterator
from getopt import getopt

import jq

from lintrules.proofs.documents import number, toml_documents, yaml_documents

# The two programs called yq, and the programs that such files are for, read these differently: 3.10, 0755, .inf.
_DISPUTED = r"[-+]?([0-9]+\.[0-9]+0|0[0-9]+|\.?(?i:inf|nan))"


def main() -> None:
    """The arguments are the program's name, flags, the filter and files."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    name = sys.argv[1]
    given, (source, *paths) = getopt(
        sys.argv[2:], "rceSM", ["raw-output", "compact-output", "exit-status", "sort-keys"]
    )
    flags = {flag.lstrip("-")[0].lower() for flag, _ in given}
    try:
        values = [json.loads(text) for text in _answers(name, source, paths or ["-"])]
    except (ValueError, OSError) as error:
        print(f"{name}: {error}", file=sys.stderr)
        sys.exit(2)
    indent, separators = (None, (",", ":")) if "c" in flags else (2, None)
    encoder = json.JSONEncoder(ensure_ascii=False, sort_keys="s" in flags, indent=indent, separators=separators)
    for value in values:
        text = value if "r" in flags and isinstance(value, str) else encoder.encode(value)
        sys.stdout.buffer.write(f"{text}\n".encode(errors="replace"))
    sys.exit("e" in flags and (not values or values[-1] is None or values[-1] is False))


def _answers(name: str, source: str, paths: list[str]) -> Iterator[str]:
    """As JSON text, because the binding would round a long integer. Raises ValueError or OSError."""
    program = jq.compile(f"({source.strip() or '.'}) | tojson")
    for path in paths:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as stream:
            data = stream.read()
        try:
            yield from _undisputed(program, data.decode("utf-8-sig"), name == "tomlq" or path.endswith(".toml"))
        except RecursionError:
            raise ValueError(f"{path}: it is nested too deeply, or an alias stands inside its own anchor") from None
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None


def _undisputed(program: jq._Program, text: str, is_toml: bool) -> list[str]:
    """The answer, if it is the same whether a disputed number is read as a number or as it is written."""
    disputed: dict[str, None] = {}

    def answer(as_text: set[str]) -> list[str]:
        def read_number(written: str) -> int | float | str:
            if re.fullmatch(_DISPUTED, written):
                disputed[written] = None
            return written if written in as_text else number(written)

        documents = (toml_documents if is_toml else yaml_documents)(text, read_number)
        if not documents or (is_toml and documents == ["{}"]):
            raise ValueError("it holds no data")
        return list(program.input_text("\n".join(documents)))

    def changes(as_text: set[str]) -> bool:
        try:
            return answer(as_text) != first
        except ValueError:  # Such as arithmetic: the filter itself takes it for a number.
            return False

    first = answer(set())
    if disputed and changes(set(disputed)):
        culprit = next((each for each in disputed if changes({each})), next(iter(disputed)))
        raise ValueError(f"{culprit} has no quotes, and programs differ on what it means; quote it there, or use grep")
    return first
