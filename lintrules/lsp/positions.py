"""Turns places in a file into an editor's positions."""

from __future__ import annotations

import re
from bisect import bisect_right

from lsprotocol import types
from pygls.workspace import PositionCodec

from lintrules.engine.edits import SavedText
from lintrules.findings import Edit, Location


class EditorText(SavedText):
    """The protocol counts from 0, in the units agreed with the client, and also ends a line at a lone CR."""

    def __init__(self, content: str, codec: PositionCodec) -> None:
        super().__init__(content)
        self._codec = codec
        self._editor_starts = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", content))]

    def range(self, location: Location) -> types.Range:
        # Another file may have been cut short since it was read.
        last = len(self._lines)
        inside = location._replace(line=min(location.line, last), end_line=min(location.end_line, last))
        return types.Range(*map(self._position, self.offsets(inside)))

    def edit(self, edit: Edit) -> types.TextEdit:
        return types.TextEdit(self.range(edit.location), self.splice(edit).text)

    def _position(self, offset: int) -> types.Position:
        line = bisect_right(self._editor_starts, offset) - 1
        return types.Position(line, self._codec.client_num_units(self.content[self._editor_starts[line] : offset]))


def touches(one: types.Range, other: types.Range) -> bool:
    return one.start <= other.end and other.start <= one.end
