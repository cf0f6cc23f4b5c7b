"""What was read of a file before an edit, so that only the changed part is read again."""

from bisect import bisect
from collections.abc import Iterator
from typing import Any

import msgspec

from ecs_keep.rgs_compiler.spans import Span
from ecs_keep.rgs_compiler.syntax import Node

# The grammar may look at two tokens past the end of an entry.
_LOOKAHEAD = 3


class _Entry(msgspec.Struct):
    length: int
    nodes: list[object]
    spans: list[tuple[object, str]] | None = None
    """Each node and attribute that holds a span, but for those of the entries inside it."""


class Memory:
    """The entries that had no mistake. An edit moves their nodes in place, outdating old trees."""

    def __init__(self) -> None:
        self._code = ""
        self._entries: dict[tuple[int, int], _Entry] = {}

    def recall(self, listing: object, start: int) -> tuple[int, list[object]] | None:
        entry = self._entries.get((id(listing), start))
        return (start + entry.length, entry.nodes) if entry else None

    def keep(self, listing: object, start: int, end: int, nodes: list[object]) -> None:
        self._entries[id(listing), start] = _Entry(end - start, nodes)

    def edit(self, code: str) -> None:
        """Forget what the change to this code touches, and move what follows it."""
        old, self._code = self._code, code
        if code == old:
            return
        head = _shared_start(old, code)
        tail = len(old) - _shared_start(old[head:][::-1], code[head:][::-1])
        before, *near = old[:head].rsplit(None, _LOOKAHEAD) or [""]
        safe = len(before) if len(near) == _LOOKAHEAD else 0
        shift = len(code) - len(old)
        entries, self._entries = self._entries, {}
        roots = {id(node) for entry in entries.values() for node in entry.nodes}
        for (listing, start), entry in entries.items():
            if start + entry.length <= safe:
                self._entries[listing, start] = entry
            elif start >= tail:
                self._entries[listing, start + shift] = entry
                if entry.spans is None:
                    entry.spans = [pair for node in entry.nodes for pair in _spans(node, roots)]
                for node, attribute in entry.spans:
                    first, last = getattr(node, attribute)
                    setattr(node, attribute, tuple.__new__(Span, (first + shift, last + shift)))


def _shared_start(one: str, other: str) -> int:
    lengths = range(1, min(len(one), len(other)) + 1)
    return bisect(lengths, False, key=lambda length: one[:length] != other[:length])


def _spans(root: object, roots: set[int]) -> Iterator[tuple[object, str]]:
    pending: list[Any] = [root]
    while pending:
        piece = pending.pop()
        if piece is not root and id(piece) in roots:
            continue
        if isinstance(piece, list | tuple):
            pending += piece
        elif isinstance(piece, Node):
            for attribute in piece.__struct_fields__:
                if isinstance(value := getattr(piece, attribute), Span):
                    yield piece, attribute
                else:
                    pending.append(value)
