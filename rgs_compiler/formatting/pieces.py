"""A script's tokens, each with the comments before it and the part that it plays in the tree."""

import enum
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest
from typing import NamedTuple

from ecs_keep.rgs_compiler import syntax
from ecs_keep.rgs_compiler.grammar import LOOSEST_FIRST
from ecs_keep.rgs_compiler.prescan import KEYWORDS
from ecs_keep.rgs_compiler.tokens import BRACKETS, tokens_of

_LEVELS = {sign: level for level, signs in enumerate((("|",), *LOOSEST_FIRST)) for sign in signs}


class Role(enum.Enum):
    NONE = enum.auto()
    PREFIX = enum.auto()  # A sign that stands before its value: `-a`, `!a`, `.Keen`.
    INDEX = enum.auto()
    MEMBER = enum.auto()  # The first token of what a component or a state holds.
    BLOCK = enum.auto()  # The `{` of statements.
    COMPONENT = enum.auto()  # A component's `{`.
    LISTING = enum.auto()  # The `{` of a state's members, or of arms.


class Comment(NamedTuple):
    text: str
    follows_blank: bool


@dataclass(slots=True)
class Piece:
    text: str
    role: Role = Role.NONE
    trailing: list[str] = field(default_factory=list)
    """The comments before it that start on the line of the token before."""
    above: list[Comment] = field(default_factory=list)
    """Those that start on later lines."""
    follows_blank: bool = False
    lead: str = ""
    """What stands before it, if it stays on the line."""
    closer: int = 0
    """For an opening bracket, the index of its partner."""

    @property
    def is_closer(self) -> bool:
        return self.text in (")", "]", "}")

    @property
    def must_start_line(self) -> bool:
        return bool(self.above) or any(one[1] == "/" or "\n" in one for one in self.trailing)

    @property
    def level(self) -> int | None:
        """For a binary operator, how tightly it binds."""
        return _LEVELS.get(self.text) if self.role is not Role.PREFIX else None


def pieces_of(text: str, items: Sequence[syntax.Item]) -> list[Piece]:
    """The script has no mistake. An empty piece ends the row, to hold the last comments."""
    roles, inline_until = _roles(items)
    pieces, opened, inline_end = list[Piece](), list[Piece](), 0
    for start, piece in _commented(text):
        inline_end = max(inline_end, inline_until.get(start, 0))
        is_listing = piece.text == "{" and start >= inline_end
        piece.role = roles.get(start, Role.LISTING if is_listing else Role.NONE)
        if piece.text in BRACKETS:
            opened.append(piece)
        elif piece.is_closer:
            opened.pop().closer = len(pieces)
        pieces.append(piece)
    for (before, piece), after in zip_longest(pairwise(pieces), pieces[2:]):
        is_spaced = _is_spaced(before, piece) or _would_merge(before, piece, after)
        piece.lead = "".join(f" {comment}" for comment in piece.trailing) + " " * is_spaced
        if piece.trailing and before.text in ("(", "["):
            piece.lead = piece.lead.strip() + " " * (not piece.is_closer)
    return pieces


def _commented(text: str) -> Iterator[tuple[int, Piece]]:
    piece, end = Piece(""), 0
    for token in tokens_of(text):
        newlines = text.count("\n", end, token.start())
        if token.lastgroup != "comment":
            piece.text, piece.follows_blank = token[0], newlines > 1
            yield token.start(), piece
            piece = Piece("")
        elif newlines or piece.above or not end:
            piece.above.append(Comment(token[0].rstrip(), newlines > 1))
        else:
            piece.trailing.append(token[0].rstrip())
        end = token.end()
    yield len(text), piece


def _roles(items: Sequence[syntax.Item]) -> tuple[dict[int, Role], dict[int, int]]:
    """By where tokens start: their roles, and the ends of what has braces but lists nothing."""
    roles, inline_until = dict[int, Role](), defaultdict[int, int](int)
    for node in syntax.walk(list(items)):
        match node:
            case syntax.Unary(span) | syntax.Variant(span):
                roles[span.start] = Role.PREFIX
            case syntax.Index(span):
                roles[span.start] = Role.INDEX
            case syntax.Block(span):
                roles[span.start] = Role.BLOCK
            case syntax.Component(members=members) | syntax.State(members=members):
                roles.update({member.span.start: Role.MEMBER for member in members})
                if isinstance(node, syntax.Component):
                    roles[node.braces.start] = Role.COMPONENT
            case syntax.StructOf(span) | syntax.IfValue(span):
                inline_until[span.start] = span.end
            case syntax.Struct(braces=span) | syntax.Enum(braces=span):
                inline_until[span.start] = span.end
    return roles, inline_until


def _would_merge(before: Piece, piece: Piece, after: Piece) -> bool:
    """Whether a dot next to a number would be read as part of it, as in `1. .. 2`."""
    if not (before.text[0].isdigit() and piece.text.startswith(".")):
        return False
    return before.text.endswith(".") or (piece.text == "." and bool(after.trailing or after.above))


def _is_spaced(before: Piece, piece: Piece) -> bool:
    if before.text in ("(", "[", "#[", ".", "..") or before.role is Role.PREFIX:
        return False
    if piece.text == "(":
        is_keyword = before.text in KEYWORDS or before.role is Role.MEMBER
        return is_keyword or not (before.text[-1].isalnum() or before.text[-1] == "_")
    if piece.text == ".":
        return piece.role is Role.PREFIX
    if piece.text in (",", ";"):
        return before.text == "{"
    return piece.text not in (")", "]", ":", "..") and piece.role is not Role.INDEX
