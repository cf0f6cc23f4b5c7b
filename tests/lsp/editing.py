"""An editor for the tests: a real client, with the server in a process of its own."""

import contextlib
import re
import sys

from lsprotocol import types
from pygls.uris import from_fs_path
from pytest_lsp import ClientServerConfig, client_capabilities


class Editor:
    """It counts columns by itself, in the encoding that the server chose. `¦` marks the cursor."""

    def __init__(self, client, folder, capabilities):
        self.client, self.folder, self.capabilities = client, folder, capabilities
        self.texts, self.version = {}, 0
        self.encoding = {"utf-8": "utf-8", "utf-16": "utf-16-le"}[capabilities.position_encoding]

    def uri(self, name):
        return name if name.startswith("untitled:") else from_fs_path(str(self.folder / name))

    def write(self, name, text):
        (self.folder / name).write_bytes(text.encode())

    def text(self, uri):
        on_disk = (file for file in self.folder.rglob("*.rgs") if from_fs_path(str(file)) == uri)
        return self.texts[uri] if uri in self.texts else next(on_disk).read_bytes().decode()

    async def type(self, marked, name="owl.rgs"):
        """Make this a file's text, and give its diagnostics."""
        uri, text = self.uri(name), marked.replace("¦", "")
        self.version += 1
        if uri in self.texts:
            self.client.text_document_did_change(
                types.DidChangeTextDocumentParams(
                    types.VersionedTextDocumentIdentifier(self.version, uri),
                    [types.TextDocumentContentChangeWholeDocument(text)],
                )
            )
        else:
            item = types.TextDocumentItem(uri, "rgs", self.version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.texts[uri], self.document = text, types.TextDocumentIdentifier(uri)
        lines = re.split(r"\r?\n", marked.partition("¦")[0])
        units = len(lines[-1].encode(self.encoding)) // len("a".encode(self.encoding))
        self.cursor = types.Position(len(lines) - 1, units)
        return await self.diagnostics(name)

    async def diagnostics(self, name="owl.rgs"):
        """The next that are published for that file."""
        self.client.diagnostics.pop(uri := self.uri(name), None)
        while uri not in self.client.diagnostics:
            await self.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        return list(self.client.diagnostics[uri])

    async def ask(self, method, **more):
        """Send a request about the last file, at its cursor."""
        params = types.METHOD_TO_TYPES[method := f"textDocument/{method}"][2]
        if any(field.name == "position" for field in params.__attrs_attrs__):
            more["position"] = self.cursor
        request = params(text_document=self.document, **more)
        return await self.client.protocol.send_request_async(method, request)

    def close(self, name):
        del self.texts[uri := self.uri(name)]
        closing = types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri))
        self.client.text_document_did_close(closing)

    def saved(self):
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self.document))

    def offset(self, text, position):
        lines = [*re.findall(r".*\n", text), text.rpartition("\n")[2]]
        size = position.character * len("a".encode(self.encoding))
        before = lines[position.line].encode(self.encoding)[:size].decode(self.encoding)
        return len("".join(lines[: position.line]) + before)

    def marked(self, span, uri=None):
        text = self.text(uri or self.document.uri)
        return text[self.offset(text, span.start) : self.offset(text, span.end)]

    def edited(self, edits, uri=None):
        before = text = self.text(uri or self.document.uri)
        for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
            start, end = (self.offset(before, one) for one in (edit.range.start, edit.range.end))
            text = text[:start] + edit.new_text + text[end:]
        return text


@contextlib.asynccontextmanager
async def editor_in(folder, *words, like="visual-studio-code", options=None, encoding="utf-16"):
    config = ClientServerConfig([sys.executable, "-m", "ecs_keep", "lsp", *words])
    client, capabilities = await config.start(), client_capabilities(like)
    capabilities.general = types.GeneralClientCapabilities(position_encodings=[encoding])
    params = types.InitializeParams(
        capabilities, root_uri=folder.as_uri(), initialization_options=options
    )
    started = await client.initialize_session(params)
    try:
        yield Editor(client, folder, started.capabilities)
    finally:
        await client.shutdown_session()
        await client.stop()
