"""The outline of a script: what it declares, one inside another."""

from collections.abc import Iterable

from lsprotocol.types import DocumentSymbol, SymbolKind

from ecs_keep.lsp.analysis import Analysis
from ecs_keep.lsp.positions import Positions
from ecs_keep.rgs_compiler import syntax
from ecs_keep.rgs_compiler.diagnostics import Span

_KINDS: dict[type, SymbolKind] = {
    syntax.Component: SymbolKind.Class,
    syntax.Const: SymbolKind.Constant,
    syntax.Enum: SymbolKind.Enum,
    syntax.Field: SymbolKind.Field,
    syntax.Function: SymbolKind.Function,
    syntax.Name: SymbolKind.EnumMember,
    syntax.State: SymbolKind.Namespace,
    syntax.Struct: SymbolKind.Struct,
    syntax.When: SymbolKind.Event,
}


def outline(analysis: Analysis, positions: Positions) -> list[DocumentSymbol]:
    def symbols(nodes: Iterable[object]) -> list[DocumentSymbol]:
        return [
            DocumentSymbol(
                name=" ".join(analysis.source.text[slice(*name)].split()),
                kind=_KINDS[type(node)],
                range=positions.range(whole),
                selection_range=positions.range(name),
                children=symbols(inside),
            )
            for node in nodes
            if (parts := _parts(node))
            for name, whole, inside in [parts]
        ]

    return symbols(analysis.items)


def _parts(node: object) -> tuple[Span, Span, Iterable[object]] | None:
    """The span of its name, that of all of it, and what it holds."""
    match node:
        case syntax.Component(members=inside) | syntax.State(members=inside):
            return node.name.span, node.span.to(node.braces), inside
        case syntax.Struct(span, name, fields, braces):
            return name.span, span.to(braces), fields
        case syntax.Enum(span, name, variants, braces=braces):
            return name.span, span.to(braces), variants
        case syntax.Function(span, name):
            return name.span, span, ()
        case syntax.Field(span, _, name, kind, default):
            return name.span, span.to((default or kind).span), ()
        case syntax.Const(name, _, value):
            return name.span, name.span.to(value.span), ()
        case syntax.When(span, test):
            return span.to(test.span), span, ()
        case syntax.Name(span):
            return span, span, ()
    return None
