"""The protocol's requests, each answered from the modules beside this one."""

import contextlib
import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from ecs_keep.core import CompileError, KeepError
from ecs_keep.lsp import colours, symbols
from ecs_keep.lsp.analysis import Analysis
from ecs_keep.lsp.completion import offers_at
from ecs_keep.lsp.cursor import cursor_at, is_method
from ecs_keep.lsp.descriptions import doc_of, heading_of
from ecs_keep.lsp.fixes import fix_for
from ecs_keep.lsp.outline import outline
from ecs_keep.lsp.positions import Positions
from ecs_keep.lsp.server import ScriptServer, path_of
from ecs_keep.lsp.signatures import call_at
from ecs_keep.rgs_compiler.diagnostics import Span
from ecs_keep.rgs_compiler.formatting import format_script
from ecs_keep.rgs_compiler.types import UNKNOWN, describe


class Script(NamedTuple):
    path: str
    analysis: Analysis
    at: Positions

    def name_at(self, position: types.Position) -> Span | None:
        return self.analysis.name_at(self.at.offset(position))


def make_server(scene: str | None = None) -> ScriptServer:
    server = ScriptServer(scene)
    legend = types.SemanticTokensLegend(colours.COLOURS, colours.MODIFIERS)
    features: list[tuple[str, Callable[..., object], object]] = [
        (types.INITIALIZE, _initialize, None),
        (types.TEXT_DOCUMENT_DID_OPEN, _did_open, None),
        (types.TEXT_DOCUMENT_DID_CHANGE, _did_change, None),
        (types.TEXT_DOCUMENT_DID_SAVE, _did_change_on_disk, None),
        (types.TEXT_DOCUMENT_DID_CLOSE, _did_close, None),
        (types.WORKSPACE_DID_CHANGE_WATCHED_FILES, _did_change_on_disk, None),
        (types.TEXT_DOCUMENT_COMPLETION, _complete, types.CompletionOptions([".", '"'])),
        (types.TEXT_DOCUMENT_SIGNATURE_HELP, _signature, types.SignatureHelpOptions(["(", ","])),
        (types.TEXT_DOCUMENT_HOVER, _hover, None),
        (types.TEXT_DOCUMENT_DEFINITION, _definition, None),
        (types.TEXT_DOCUMENT_REFERENCES, _references, None),
        (types.TEXT_DOCUMENT_PREPARE_RENAME, _prepare_rename, None),
        (types.TEXT_DOCUMENT_RENAME, _rename, None),
        (types.TEXT_DOCUMENT_CODE_ACTION, _quick_fixes, types.CodeActionOptions(["quickfix"])),
        (types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, _outline, None),
        (types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, _colours, legend),
        (types.TEXT_DOCUMENT_FORMATTING, _format, None),
    ]
    for method, handler, options in features:
        server.feature(method, options)(handler)
    return server


# pygls hands the server to a first parameter that is called `ls`.


def _initialize(ls: ScriptServer, params: types.InitializeParams) -> None:
    options = params.initialization_options
    if isinstance(options, dict) and isinstance(scene := options.get("scene"), str):
        ls.scene = os.path.join(ls.workspace.root_path or "", scene)  # noqa: PTH118


def _did_open(ls: ScriptServer, params: types.DidOpenTextDocumentParams) -> None:
    ls.edited(params.text_document.uri)
    ls.look_at_disk()


def _did_change(ls: ScriptServer, params: types.DidChangeTextDocumentParams) -> None:
    ls.edited(params.text_document.uri)


def _did_change_on_disk(ls: ScriptServer, params: object) -> None:
    ls.look_at_disk()


def _did_close(ls: ScriptServer, params: types.DidCloseTextDocumentParams) -> None:
    ls.closed(params.text_document.uri)


def _complete(ls: ScriptServer, params: types.CompletionParams) -> list[types.CompletionItem]:
    path, analysis, at = _script(ls, params.text_document)
    cursor = cursor_at(analysis.source.text, at.offset(params.position))
    replaced = at.range(cursor.span)
    return [
        types.CompletionItem(
            offer.name,
            kind=types.CompletionItemKind[offer.kind.name],
            detail=offer.heading.partition("\n")[0] or None,
            documentation=_markdown(offer.doc),
            text_edit=types.TextEdit(replaced, offer.name),
        )
        for offer in offers_at(ls.project, path, cursor)
    ]


def _signature(ls: ScriptServer, params: types.SignatureHelpParams) -> types.SignatureHelp | None:
    _, analysis, at = _script(ls, params.text_document)
    call = call_at(analysis, cursor_at(analysis.source.text, at.offset(params.position)))
    if call is None:
        return None
    forms = [
        types.SignatureInformation(
            describe(call.name, *form),
            _markdown(doc_of(analysis, call.name, call.meaning)),
            [
                types.ParameterInformation(describe("", [one], UNKNOWN)[1:].rpartition(")")[0])
                for one in form.parameters
            ],
        )
        for form in call.forms
    ]
    return types.SignatureHelp(forms, call.form, call.argument)


def _hover(ls: ScriptServer, params: types.HoverParams) -> types.Hover | None:
    _, analysis, at = script = _script(ls, params.text_document)
    if not (span := script.name_at(params.position)):
        return None
    text, meaning = analysis.source.text, analysis.meanings[span]
    name = text[slice(*span)]
    heading = heading_of(name, meaning, is_method=is_method(text, span))
    shown = f"```rgs\n{heading}\n```\n\n{doc_of(analysis, name, meaning)}".rstrip()
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, shown), at.range(span))


def _definition(ls: ScriptServer, params: types.DefinitionParams) -> types.Location | None:
    script = _script(ls, params.text_document)
    span = script.name_at(params.position)
    if not (span and (place := script.analysis.place_of(script.analysis.meanings[span]))):
        return None
    return types.Location(ls.uri_of(place.file), ls.positions(place.file).range(place.span))


def _references(ls: ScriptServer, params: types.ReferenceParams) -> list[types.Location]:
    path, analysis, _ = script = _script(ls, params.text_document)
    if not (span := script.name_at(params.position)):
        return []
    meaning = analysis.meanings[span]
    if place := analysis.place_of(meaning):
        found = symbols.references(ls.project, ls.scripts(path), place)
    else:
        found = {path: sorted(one for one, other in analysis.meanings.items() if other is meaning)}
    return [
        types.Location(ls.uri_of(file), at.range(one))
        for file, spans in found.items()
        for at in [ls.positions(file)]
        for one in spans
        if params.context.include_declaration or (file, one) != place
    ]


def _prepare_rename(ls: ScriptServer, params: types.PrepareRenameParams) -> types.Range | None:
    script = _script(ls, params.text_document)
    if not (span := script.name_at(params.position)):
        return None
    with _refusing():
        symbols.renamable(script.analysis, span)
    return script.at.range(span)


def _rename(ls: ScriptServer, params: types.RenameParams) -> types.WorkspaceEdit | None:
    script, name = _script(ls, params.text_document), params.new_name
    if not (span := script.name_at(params.position)):
        return None
    with _refusing():
        place = symbols.renamable(script.analysis, span)
        found = symbols.renaming(ls.project, ls.scripts(script.path), place, name)
    return types.WorkspaceEdit(
        {
            ls.uri_of(file): [types.TextEdit(at.range(one), name) for one in spans]
            for file, spans in found.items()
            for at in [ls.positions(file)]
        }
    )


def _quick_fixes(ls: ScriptServer, params: types.CodeActionParams) -> list[types.CodeAction]:
    """For the mistakes on the lines that are asked about."""
    _, analysis, at = _script(ls, params.text_document)
    lines = range(params.range.start.line, params.range.end.line + 1)
    return [
        types.CodeAction(
            fix.title,
            types.CodeActionKind.QuickFix,
            [ls.diagnostic(analysis, at, mistake)],
            edit=types.WorkspaceEdit(
                {params.text_document.uri: [types.TextEdit(at.range(fix.span), fix.text)]}
            ),
        )
        for mistake in analysis.mistakes
        if mistake.line - 1 in lines and (fix := fix_for(analysis.source, mistake))
    ]


def _outline(ls: ScriptServer, params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    _, analysis, at = _script(ls, params.text_document)
    return outline(analysis, at)


def _colours(ls: ScriptServer, params: types.SemanticTokensParams) -> types.SemanticTokens:
    _, analysis, at = _script(ls, params.text_document)
    return types.SemanticTokens(colours.semantic_tokens(analysis, at))


def _format(ls: ScriptServer, params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    path, analysis, at = _script(ls, params.text_document)
    text = ls.project.text_of(path).removeprefix("\ufeff")
    try:
        formatted = format_script(text, path)
    except CompileError:  # Its mistakes are on show already.
        return []
    whole = at.range(Span(0, len(analysis.source.text)))
    return [] if formatted == text else [types.TextEdit(whole, formatted)]


def _script(ls: ScriptServer, document: types.TextDocumentIdentifier) -> Script:
    path = path_of(document.uri)
    with _refusing():
        return Script(path, ls.project.analysis(path), ls.positions(path))


def _markdown(text: str) -> types.MarkupContent | None:
    return types.MarkupContent(types.MarkupKind.Markdown, text) if text else None


@contextlib.contextmanager
def _refusing() -> Iterator[None]:
    """Our errors become the request's, which the editor shows."""
    try:
        yield
    except KeepError as error:
        raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed) from None
