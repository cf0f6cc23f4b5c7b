"""How a component's fields are declared, and how the rest of the framework reads them back."""

import dataclasses
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Generic, NewType, TypeAlias, TypeVar

import msgspec

from ecs_keep.core.schema import Schema
from ecs_keep.core.vec2 import Pair, Vec2

Held = TypeVar("Held")
Given = TypeVar("Given")

EVERY_LAYER = -1
"""The mask with every bit set."""

FileName = NewType("FileName", str)
"""Marks a string that names a file, relative to the world's assets folder."""

if TYPE_CHECKING:

    class Accepts(Generic[Held, Given]):
        """To a type checker: a field that reads as `Held`, and may be set from a `Given`."""

        def __get__(self, component: object, owner: object = None) -> Held: ...
        def __set__(self, component: object, value: Given) -> None: ...

else:

    class Accepts:
        def __class_getitem__(cls, held_and_given):
            return held_and_given[0]


Point: TypeAlias = Accepts[Vec2, Pair]
MaybePoint: TypeAlias = Accepts[Vec2 | None, Pair | None]
Points: TypeAlias = Accepts[tuple[Vec2, ...], Sequence[Pair]]
MaybeFile: TypeAlias = Accepts[FileName | None, str | os.PathLike[str] | None]
Channel: TypeAlias = Annotated[int, msgspec.Meta(ge=0, le=255)]
Rgba: TypeAlias = Annotated[tuple[Channel, ...], msgspec.Meta(min_length=3, max_length=4)]
Color: TypeAlias = Accepts[Rgba, Sequence[int]]
Crop: TypeAlias = tuple[int, int, int, int]
"""A part of a picture: x, y, width and height in pixels, from the top left."""


class BuiltIn:
    """Marks one of our own records. Its defaults never change, so a save may leave them out."""

    __slots__ = ()


def is_built_in(cls: type) -> bool:
    """The mark is not handed down to a game's subclass."""
    return BuiltIn in cls.__bases__


def default(value: object) -> Any:
    """The default of an `Accepts` field, which a type checker would otherwise refuse."""
    return value


def about(
    description: str,
    unit: str = "",
    *,
    gt: float | None = None,
    ge: float | None = None,
    le: float | None = None,
    readonly: bool = False,
    hidden: bool = False,
    finite: bool = True,
    hashed: bool = True,
) -> msgspec.Meta:
    """Describe a field, for the checks, the inspector and the reference page.

    The bounds hold for every number in the value, such as both parts of a size. A `readonly`
    field is for a system to write, and a `hidden` one is its own bookkeeping. One that is not
    `hashed` is saved, but left out of `state_hash`, so that old recordings still match.
    """
    extra = {"unit": unit, "readonly": readonly, "hidden": hidden, "finite": finite}
    if not hashed:
        extra["unhashed"] = True
    bounds: dict[str, Any] = {"gt": gt, "ge": ge, "le": le}
    return msgspec.Meta(description=description, extra=extra, **bounds)


@dataclasses.dataclass(frozen=True)
class Field:
    """One field of a Struct or dataclass."""

    name: str
    type: Any
    """The annotation, `Annotated` and all."""
    schema: Schema
    make_default: Callable[[], Any] | None
    check: Callable[[Any], Any]
    """Gives the value as its declared type, or raises `BadValueError`."""
    checked_default: object
    """The default of a described field, which needs no check."""

    @property
    def meta(self) -> msgspec.Meta:
        return self.schema.meta

    @property
    def description(self) -> str:
        return self.meta.description or ""

    @property
    def unit(self) -> str:
        return str((self.meta.extra or {}).get("unit", ""))

    @property
    def readonly(self) -> bool:
        return bool((self.meta.extra or {}).get("readonly"))

    @property
    def hidden(self) -> bool:
        return bool((self.meta.extra or {}).get("hidden"))

    @property
    def hashed(self) -> bool:
        return not (self.meta.extra or {}).get("unhashed")
