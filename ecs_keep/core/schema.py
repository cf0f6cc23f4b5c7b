"""The one reader of annotations. Checks, columns, saves, the inspector and scripts use its tree."""

import dataclasses
import enum
import types
from collections.abc import Callable
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec

NO_META = msgspec.Meta()


@dataclasses.dataclass(eq=False, slots=True)
class Schema:
    type: Any
    """A class, such as `float` or `list`; or `Union` or `Literal`."""
    parts: tuple["Schema", ...] = ()
    """A union's options, a collection's items, or a mapping's key and value."""
    repeats: bool = False
    """Its one part stands for any number of items, which is not so in `tuple[int]`."""
    choices: tuple[Any, ...] = ()
    meta: msgspec.Meta = NO_META
    written: Any = None
    """The annotation, less its `Annotated`."""
    check: Callable[[Any], Any] | None = None
    """Kept here by `checker`."""

    @property
    def is_enum(self) -> bool:
        return isinstance(self.type, enum.EnumType)

    @property
    def options(self) -> list["Schema"]:
        """What it may be, other than None."""
        parts = self.parts if self.type is Union else (self,)
        return [part for part in parts if part.type is not types.NoneType]


def schema_of(annotation: Any) -> Schema:
    if isinstance(annotation, Schema):
        return annotation
    meta = NO_META
    if get_origin(annotation) is Annotated:
        annotation, *notes = get_args(annotation)
        metas = (note for note in notes if isinstance(note, msgspec.Meta))
        meta = msgspec.Meta(**{key: value for each in metas for key, value in each.__rich_repr__()})
    origin, args = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        return Schema(Literal, choices=args, meta=meta)
    kind = Union if origin is types.UnionType else origin or annotation
    parts = tuple(schema_of(arg) for arg in args if arg is not ...)
    repeats = ... in args or (kind is not tuple and len(args) == 1)
    return Schema(kind, parts, repeats, meta=meta, written=annotation)
