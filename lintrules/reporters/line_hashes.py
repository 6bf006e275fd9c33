"""`primaryLocationLineHash`, the one fingerprint by which GitHub follows an alert from run to run.

It has to be the value that `upload-sarif` works out (github/codeql-action, src/fingerprints.ts), which warns of any
other, and under which existing alerts are stored.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection

from lintrules.knowledge.passwords import passwords_in

WINDOW = 100
BASE = 37


def line_hashes(content: str, wanted: Collection[int]) -> dict[int, str]:
    """By line number. A line gets none if a password is near, because this hash is easy to undo."""
    content = content.encode(errors="surrogateescape").decode(errors="replace")
    lines = re.split(r"\r\n?|\n", content)
    packed = [line.replace(" ", "").replace("\t", "") for line in lines]
    units = memoryview(("\n".join(packed) + "\uffff" + "\0" * WINDOW).encode("utf-16")).cast("H")[1:]
    copies: Counter[bytes] = Counter()
    hashes, start = {}, 0
    for index, line in enumerate(packed[: max(wanted, default=0)]):
        window = units[start : start + WINDOW]
        copies[window.tobytes()] += 1
        start += len(line.encode("utf-16-le")) // 2 + 1
        reach = window.tolist().count(ord("\n")) + 1 if index + 1 in wanted else 0
        if reach and not any(map(passwords_in, lines[index : index + reach])):
            value = sum(unit * BASE**power for power, unit in enumerate(reversed(window))) % 2**64
            hashes[index + 1] = f"{value:x}:{copies[window.tobytes()]}"
    return hashes
