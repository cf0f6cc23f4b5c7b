"""The Python classes of a script's components."""

import os
from collections.abc import Sequence
from enum import Enum
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple, Self

from ecs_keep.assets.json_reader import INFINITIES
from ecs_keep.core import Node, Vec2, about, as_text, write
from ecs_keep.core.component import Component, ComponentMeta
from ecs_keep.rgs_compiler.runtime import I32_MAX, I32_MIN
from ecs_keep.rgs_compiler.typed_tree import Field
from ecs_keep.rgs_compiler.types import BOOL, F32, I32, NODE, STR, VEC2, Type

_PYTHON_TYPES = {F32: float, I32: int, BOOL: bool, STR: str, VEC2: Vec2, NODE: Node | None}


class Origin(NamedTuple):
    """Which script: a file by its full path, or else a name and the text that was given."""

    path: Path | None
    name: str
    source: str

    @classmethod
    def of_file(cls, path: Path) -> Self:
        name = os.path.abspath(path)  # noqa: PTH100 (`resolve` would name a link's target instead)
        return cls(Path(name), name, "")

    @classmethod
    def of_text(cls, source: str, name: str) -> Self:
        name = as_text(name, "compile_script: the name")
        return cls(None, name, source)


class ScriptComponent(Component):
    """The base of every script's components."""

    __origin_script__: ClassVar[Origin]
    __declared__: ClassVar[Sequence[Field]]


def origin_of(cls: type) -> Origin | None:
    """The script that declares a component's class, if one does."""
    return cls.__origin_script__ if issubclass(cls, ScriptComponent) else None


@lru_cache(maxsize=4096)
def component_class(origin: Origin, name: str, doc: str, *fields: Field) -> type[ScriptComponent]:
    """Cached, so that worlds share it, and a reload that leaves its fields alone keeps it."""
    space = {
        "__annotations__": {field.name: _annotation(field) for field in fields},
        "__declared__": fields,
        "__doc__": doc,
        "__module__": Path(origin.name).stem + ".rgs",
        "__origin_script__": origin,
        **{field.name: field.default for field in fields},
    }
    made: Any = ComponentMeta(name, (ScriptComponent,), space)
    cls: type[ScriptComponent] = made
    return cls


def annotation_of(kind: Type) -> Any:
    if kind.item:
        return tuple[annotation_of(kind.item), ...]  # type: ignore[misc]
    return kind.enum or _PYTHON_TYPES[kind]


def _annotation(field: Field) -> Any:
    is_whole = field.type.name.strip("[]") == I32.name
    low, high = field.range or ((I32_MIN, I32_MAX) if is_whole else (None, None))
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


def converted(old: ScriptComponent, successor: type) -> Any:
    """A component of a script's new version, with each old value whose name and type remain."""
    assert issubclass(successor, ScriptComponent)
    new = successor()
    old_types = {field.name: field.type.name for field in old.__declared__}
    for field in successor.__declared__:
        if old_types.get(field.name) == field.type.name:
            try:
                value = _carried(getattr(old, field.name), field.type)
            except KeyError:
                continue  # Its enum has lost that value, so it starts afresh.
            write(new, field.name, within_range(successor, field.name, value))
    return new


def within_range(cls: type, name: str, value: Any) -> Any:
    """A number that an older version of a script held, brought into the field's `#[range]`."""
    assert issubclass(cls, ScriptComponent)
    ends = next(field.range for field in cls.__declared__ if field.name == name)
    number = INFINITIES.get(value, value) if isinstance(value, str) else value
    return min(max(number, ends[0]), ends[1]) if ends and type(number) in (int, float) else value


def _carried(value: Any, kind: Type) -> Any:
    if kind.item and isinstance(value, tuple):
        return tuple(_carried(item, kind.item) for item in value)
    if kind.enum and isinstance(value, Enum):
        return kind.enum[value.name]
    return value
