"""Answers the requests that pygls would serve too early, or leave without a reply."""

from __future__ import annotations

import json
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.protocol import LanguageServerProtocol


class Lifecycle(LanguageServerProtocol):
    """Messages count only between `initialize` and `shutdown`, except for `exit`."""

    was_initialized = False
    was_shut_down = False

    def structure_message(self, data: dict[str, Any]) -> Any:
        try:
            return super().structure_message(data)
        except JsonRpcInvalidParams:
            if "id" in data and "method" in data:
                self._refuse(data["id"], types.ErrorCodes.InvalidParams, "the parameters do not fit the method")
            raise

    def handle_message(self, message: Any) -> None:
        method = getattr(message, "method", None)
        refusal = self._refusal(method) if method else None
        if refusal is None:
            self.was_initialized |= method == types.INITIALIZE
            self.was_shut_down |= method == types.SHUTDOWN
            super().handle_message(message)
        elif hasattr(message, "id"):
            self._refuse(message.id, *refusal)

    def _refusal(self, method: str) -> tuple[types.ErrorCodes, str] | None:
        if method == types.EXIT:
            return None
        if self.was_shut_down:
            return types.ErrorCodes.InvalidRequest, "the server has been shut down"
        if method == types.INITIALIZE:
            return (types.ErrorCodes.InvalidRequest, "`initialize` was already sent") if self.was_initialized else None
        return None if self.was_initialized else (types.ErrorCodes.ServerNotInitialized, "send `initialize` first")

    def _refuse(self, request: object, code: types.ErrorCodes, reason: str) -> None:
        """pygls has no public way to answer a request outside its handler."""
        body = json.dumps({"jsonrpc": "2.0", "id": request, "error": {"code": code.value, "message": reason}}).encode()
        assert self.writer is not None
        self.writer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
