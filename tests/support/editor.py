"""An editor, played by pytest-lsp's client."""

import asyncio
import re

from lsprotocol import types

PATIENCE_SECONDS = 60
"""Only ends a test that would otherwise hang."""


def codes(diagnostics):
    return [each.code for each in diagnostics]


def apply(text, edits):
    """As an editor would, counting UTF-16 units."""
    lines = re.findall(r"[^\n]*\n|[^\n]+", text)
    units = text.encode("utf-16-le")

    def offset(position):
        return len("".join(lines[: position.line]).encode("utf-16-le")) + 2 * position.character

    for edit in sorted(edits, key=lambda each: each.range.start, reverse=True):
        units = units[: offset(edit.range.start)] + edit.new_text.encode("utf-16-le") + units[offset(edit.range.end) :]
    return units.decode("utf-16-le")


class Editor:
    def __init__(self, client, root):
        self.client = client
        self.root = root
        self.versions = {}

    def uri(self, name):
        return name if name.startswith("untitled:") else (self.root / name).as_uri()

    def identifier(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def open(self, name, text, language="plaintext"):
        self.versions[name] = 1
        item = types.TextDocumentItem(self.uri(name), language, 1, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def change(self, name, text):
        self.versions[name] += 1
        document = types.VersionedTextDocumentIdentifier(self.versions[name], self.uri(name))
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def close(self, name):
        del self.versions[name]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.identifier(name)))

    async def next_diagnostics(self, name):
        async with asyncio.timeout(PATIENCE_SECONDS):
            while self.uri(name) not in self.client.diagnostics:
                await self.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        return self.client.diagnostics.pop(self.uri(name))

    async def next_codes(self, name):
        return codes(await self.next_diagnostics(name))

    async def hover(self, name, line, character):
        position = types.Position(line, character)
        return await self.client.text_document_hover_async(types.HoverParams(self.identifier(name), position))

    async def actions(self, name, diagnostic, only=None):
        """Each action's edits, by title."""
        context = types.CodeActionContext([diagnostic], only)
        params = types.CodeActionParams(self.identifier(name), diagnostic.range, context)
        actions = await self.client.text_document_code_action_async(params)
        return {action.title: action.edit.changes[self.uri(name)] for action in actions}
