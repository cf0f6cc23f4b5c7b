"""Semantic tokens: a colour for each piece of a script, by what the checker found it to be."""

import re
from collections.abc import Iterator

from ecs_keep.lsp import built_ins
from ecs_keep.lsp.analysis import Analysis
from ecs_keep.lsp.descriptions import Kind, kind_of
from ecs_keep.lsp.positions import Positions
from ecs_keep.rgs_compiler.diagnostics import Span
from ecs_keep.rgs_compiler.prescan import KEYWORDS
from ecs_keep.rgs_compiler.tokens import tokens_of

COLOURS = [
    *(kind.value for kind in Kind),
    "comment",
    "decorator",
    "number",
    "operator",
    "parameter",
]
MODIFIERS = ["declaration", "defaultLibrary"]

_KEYWORDS = {*KEYWORDS, *built_ins.ITEM_WORDS, *built_ins.MEMBER_WORDS, *built_ins.STATEMENT_WORDS}
_PUNCTUATION = {*"()[]{},;:.", "#["}
_LINE = re.compile(".+")


def semantic_tokens(analysis: Analysis, positions: Positions) -> list[int]:
    """Five numbers for each, placed from the one before. None runs over the end of a line."""
    numbers: list[int] = []
    line = column = 0
    for span, colour, modifiers in _coloured(analysis):
        for part in _LINE.finditer(analysis.source.text, *span):
            at = positions.position(part.start())
            numbers += (at.line - line, at.character - column * (at.line == line))
            numbers += (positions.units(part[0]), COLOURS.index(colour), modifiers)
            line, column = at.line, at.character
    return numbers


def _coloured(analysis: Analysis) -> Iterator[tuple[Span, str, int]]:
    functions = (function for file in analysis.files for function in file.script.functions)
    parameters = {id(one) for function in functions for one in function.parameters}
    before = ""
    for token in tokens_of(analysis.source.text):
        span, word = Span(*token.span()), token[0]
        if (meaning := analysis.meanings.get(span)) is not None:
            colour = "parameter" if id(meaning) in parameters else kind_of(meaning).value
            is_declared = span in analysis.source.names.declared
            yield span, colour, is_declared | (analysis.place_of(meaning) is None) << 1
        elif token.lastgroup == "word":
            colour = "keyword" if word in _KEYWORDS else "variable"
            yield span, "decorator" if before == "#[" else colour, 0
        elif word not in _PUNCTUATION:
            yield span, "operator" if token.lastgroup == "sign" else token.lastgroup or "", 0
        before = word
