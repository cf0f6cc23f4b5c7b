"""What a script's types are in Python."""

import enum
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

import msgspec

from ecs_keep.core import Node, Vec2, about
from ecs_keep.rgs_compiler.runtime import I32_MAX, I32_MIN
from ecs_keep.rgs_compiler.types import (
    BOOL,
    F32,
    I32,
    NODE,
    STR,
    VEC2,
    Field,
    ScriptEnum,
    ScriptStruct,
    Type,
)

_PLAIN = {F32: float, I32: int, BOOL: bool, STR: str, VEC2: Vec2, NODE: Node | None}


def annotation_of(kind: Type) -> Any:
    if kind.item:
        return tuple[annotation_of(kind.item), ...]  # type: ignore[misc]
    return kind.enum or kind.struct or _PLAIN[kind]


def class_body(file: str, doc: str, fields: Iterable[Field]) -> dict[str, Any]:
    """The namespace of a class that has these fields."""
    return {
        "__annotations__": {field.name: _described(field) for field in fields},
        "__doc__": doc,
        "__module__": Path(file).stem + ".rgs",
        **{field.name: field.default for field in fields},
    }


def _described(field: Field) -> Any:
    low, high = field.range or ((I32_MIN, I32_MAX) if field.type.innermost == I32 else (None, None))
    meta = about(
        field.doc,
        field.suffix,
        ge=low,
        le=high,
        readonly=field.readonly,
        hidden=field.hidden,
        finite=False,
    )
    return Annotated[annotation_of(field.type), meta]


# These are cached so that worlds share a class, and a reload that leaves it alone keeps it.


@lru_cache(maxsize=4096)
def enum_class(_file: str, name: str, *values: tuple[str, tuple[str, ...]]) -> type[enum.Enum]:
    """Each value comes with its former names."""
    create: Any = ScriptEnum
    made: type[ScriptEnum] = create(name, {value: value for value, _ in values})
    made.__renamed__ = dict(values)
    return made


@lru_cache(maxsize=4096)
def struct_class(file: str, name: str, doc: str, *fields: Field) -> type[ScriptStruct]:
    create: Any = msgspec.StructMeta
    body = class_body(file, doc, fields)
    made: type[ScriptStruct] = create(name, (ScriptStruct,), body, kw_only=True)
    return made
