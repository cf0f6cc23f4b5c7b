"""State outside components, which saves hold too."""

from __future__ import annotations

from typing import Any, ClassVar, Generic, TypeVar

import msgspec

from ecs_keep.runtime.state import Resource, State

Snapshot = TypeVar("Snapshot", bound=msgspec.Struct)


class SavedResource(Resource, Generic[Snapshot]):
    """A resource with state of its own, which world files store and `state_hash` covers.

    Declare it as `class Foo(SavedResource[FooData], saved_as="foo", data=FooData)`, in a module
    that `import ecs_keep` loads. The data is a Struct with a default for every field, and one
    with nothing to keep gives those defaults. It may hold whatever a component may: numbers,
    strings, `Vec2`s, `Node`s (dead ones too), enums, tuples, lists, dicts and other Structs. Its
    field names are the file format, for good.
    """

    by_name: ClassVar[dict[str, tuple[type[SavedResource[Any]], type[msgspec.Struct]]]] = {}

    views_others: ClassVar[bool] = False
    """It saves what is kept elsewhere, so it is asked even if nobody has made it."""

    def __init_subclass__(cls, *, saved_as: str, data: type[Snapshot]) -> None:
        super().__init_subclass__()
        SavedResource.by_name[saved_as] = cls, data

    def snapshot(self) -> Snapshot:
        """The state now. Taking it must not change what the game does next."""
        raise NotImplementedError

    def restore(self, data: Snapshot) -> None:
        """Called once every node is back. Raises `KeepError` for data that makes no sense."""
        raise NotImplementedError

    def capture(self) -> msgspec.Struct:
        """What `World.snapshot` keeps. It is no file format, so it may be quicker, with arrays."""
        return self.snapshot()

    def recover(self, data: Any) -> None:
        """`restore`, for what `capture` gave."""
        self.restore(data)


def saved_resources(state: State) -> dict[str, SavedResource[Any]]:
    """Those that may have something to save, by the name that it is saved as."""
    return {
        name: state.resource(cls)
        for name, (cls, _) in sorted(SavedResource.by_name.items())
        if cls.views_others or cls in state.resources
    }
