"""Between offsets in a text and the positions of `ast`, whose columns count the bytes of UTF-8."""

from __future__ import annotations

import re
from bisect import bisect_right
from typing import Any

Stretch = tuple[int, int]


class Lines:
    """Lines end where Python ends them: at a carriage return too, and not at a form feed."""

    def __init__(self, code: str) -> None:
        self._code = code
        self._is_ascii = code.isascii()
        self.starts = [0, *(end.end() for end in re.finditer(r"\r\n?|\n" if "\r" in code else r"\n", code))]

    def stretch(self, node: Any) -> Stretch:
        return self._offset(node.lineno, node.col_offset), self._offset(node.end_lineno, node.end_col_offset)

    def start_of(self, line: int) -> int:
        """Of the nearest line that there is."""
        return self.starts[max(1, min(line, len(self.starts))) - 1]

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self.starts, offset)
        start = self.starts[line - 1]
        return line, offset - start if self._is_ascii else len(self._code[start:offset].encode())

    def _offset(self, line: int, column: int) -> int:
        start = self.starts[line - 1]
        if self._is_ascii:
            return start + column
        return start + len(self._code[start : start + column].encode()[:column].decode(errors="ignore"))
