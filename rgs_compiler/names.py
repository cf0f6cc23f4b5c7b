"""What the checker found each name to mean, kept for editors."""

from collections.abc import Mapping
from typing import TypeVar

import msgspec

from ecs_keep.rgs_compiler.spans import Span
from ecs_keep.rgs_compiler.syntax import Name

T = TypeVar("T")


class Names(msgspec.Struct):
    """The names of one file. Two of them mean the same if they have the very same object."""

    declared: dict[Span, object] = msgspec.field(default_factory=dict)
    used: dict[Span, object] = msgspec.field(default_factory=dict)
    choices: dict[Span, dict[str, object]] = msgspec.field(default_factory=dict)
    """For each unknown name, what could have stood in its place."""

    def declare(self, name: Name, meaning: object) -> None:
        self.declared[name.span] = meaning

    def look_up(self, name: Name, table: Mapping[str, T]) -> T | None:
        """What the table has for this name. One name may be tried in several tables."""
        meaning = table.get(name.text)
        if meaning is not None:
            self.used[name.span] = meaning
        elif name.text == CURSOR:
            self.choices[name.span] = {**table, **self.choices.get(name.span, {})}
        return meaning


CURSOR = "\u1d9c\u1d58\u02b3"
"""A name that nobody writes. An editor puts it at the cursor to learn what could stand there."""
