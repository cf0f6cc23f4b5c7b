"""What a subject keeps per world, beyond its components."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import msgspec

from ecs_keep.components.index import Changes

if TYPE_CHECKING:
    from ecs_keep.systems.state import State

Snapshot = TypeVar("Snapshot", bound=msgspec.Struct)


class Part:
    """One subject's caches and indexes. `state.part(cls)` makes it on first need.

    Changing or restoring the scene drops every part that is not `lasting`, so a plain part may
    hold only what it can work out again from the components.
    """

    lasting: ClassVar[bool] = False

    def __init__(self, state: State) -> None:
        self.state = state
        self._watched: list[Changes] = []

    def watch(self, *types: type, placement: bool = False) -> Changes:
        """`Store.watch`, for as long as this part is in use."""
        self._watched.append(self.state.store.watch(*types, placement=placement))
        return self._watched[-1]

    def close(self) -> None:
        for changes in self._watched:
            self.state.store.unwatch(changes)


class SavedPart(Part, Generic[Snapshot]):
    """A part with state of its own, which world files store and `state_hash` covers.

    Declare it as `class Foo(SavedPart[FooData], saved_as="foo", data=FooData)`, in a module that
    `import ecs_keep` loads. The data is a Struct with a default for every field, and a part
    with nothing to keep gives those defaults. It may hold whatever a component may: numbers,
    strings, `Vec2`s, `Node`s (dead ones too), enums, tuples, lists, dicts and other Structs. Its
    field names are the file format, for good.
    """

    by_name: ClassVar[dict[str, tuple[type[SavedPart[Any]], type[msgspec.Struct]]]] = {}

    def __init_subclass__(cls, *, saved_as: str, data: type[Snapshot]) -> None:
        super().__init_subclass__()
        SavedPart.by_name[saved_as] = cls, data

    def snapshot(self) -> Snapshot:
        """The state now. Taking it must not change what the game does next."""
        raise NotImplementedError

    def restore(self, data: Snapshot) -> None:
        """Called once every node is back. Raises `KeepError` for data that makes no sense."""
        raise NotImplementedError
