"""The Python classes of a script's components."""

import dataclasses
import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol, Self

from ecs_keep.core import KeepError, Vec2, as_text, fields_of
from ecs_keep.core.component import Checked, assign, describe, owner_of, tidy_arguments
from ecs_keep.rgs_compiler import typed_tree
from ecs_keep.rgs_compiler.python_types import class_body
from ecs_keep.rgs_compiler.types import CURRENT_STATE, VEC2, Field, ScriptEnum, Type
from ecs_keep.runtime.migration import was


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


class Lodging(Protocol):
    """Where a component's numbers are while the script machine runs it."""

    def check_out(self) -> None:
        """Bring every slot up to date, and leave."""

    def fetch(self, field: Field) -> None:
        """Bring the field's slot up to date."""

    def put(self, field: Field) -> None:
        """Take the value in the field's slot."""


class ScriptComponent(Checked):
    """The base of every script's components. Each is a dataclass.

    A field is a property over a slot, which generated code uses directly. Names have two
    underscores here because a field's cannot.
    """

    __slots__ = ("__lodging__",)
    __lodging__: Lodging | None
    __origin_script__: ClassVar[Origin]
    __declared__: ClassVar[Sequence[Field]]

    def __init__(self, /, *args: object, **values: Any) -> None:
        cls = type(self)
        if args:
            names = ", ".join(field.name for field in self.__declared__ if not field.hidden)
            raise KeepError(f"Give {cls.__name__}'s fields by name: {names}.")
        tidy_arguments(cls, values)
        _set(self, "__lodging__", None)
        _set(self, "__node__", None)
        for field in self.__declared__:
            _set(self, field.slot, values.get(field.name, field.default))

    def __repr__(self) -> str:
        return describe(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and _values(self) == _values(other)

    __hash__ = None  # type: ignore[assignment]

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (type(self), _values(self))

    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            if name == CURRENT_STATE and owner_of(self) and fields_of(type(self)).get(name):
                _refuse_if_read_only(self)
            assign(self, name, value)


_set = object.__setattr__


def _values(component: ScriptComponent) -> dict[str, Any]:
    return {field.name: getattr(component, field.name) for field in component.__declared__}


def _rebuilt(cls: type[ScriptComponent], values: dict[str, Any]) -> ScriptComponent:
    return cls(**values)


def _refuse_if_read_only(component: ScriptComponent) -> None:
    if not all(field.is_assignable for field in component.__declared__):
        raise KeepError(
            f"{owner_of(component)}: {type(component).__name__}.{CURRENT_STATE} is read-only. "
            "Emit a signal, and have a `when` in the script `goto` the state."
        )


def origin_of(cls: type) -> Origin | None:
    """The script that declares a component's class, if one does."""
    return cls.__origin_script__ if issubclass(cls, ScriptComponent) else None


def component_class(origin: Origin, declared: typed_tree.Component) -> type[ScriptComponent]:
    return _class(origin, declared.name, declared.doc, declared.was, *declared.fields)


@lru_cache(maxsize=4096)
def _class(
    origin: Origin, name: str, doc: str, former_names: tuple[str, ...], *fields: Field
) -> type[ScriptComponent]:
    """Cached, so that worlds share it, and a reload that leaves its fields alone keeps it."""
    space = {
        **class_body(origin.name, doc or name, fields),
        "__slots__": tuple(field.slot for field in fields),
        "__declared__": fields,
        "__origin_script__": origin,
        "__struct_fields__": tuple(field.name for field in fields),
    }
    cls: Any = type(name, (ScriptComponent,), space)
    dataclasses.dataclass(cls, init=False, repr=False, eq=False, kw_only=True)
    cls.__doc__ = doc
    for field in fields:
        setattr(cls, field.name, _accessor(field, getattr(cls, field.slot)))
        _mark_renames(
            field.type, *(f"{old}State" for old in former_names if not field.is_assignable)
        )
    was(*former_names, **{field.name: field.was for field in fields})(cls)
    return cls  # type: ignore[no-any-return]


def _accessor(field: Field, slot: Any) -> property:
    """Generated code leaves a bare pair for a Vec2, and a list for a tuple that it is changing."""
    read, store = slot.__get__, slot.__set__
    is_point, is_list = field.type == VEC2, bool(field.type.item)

    def get(component: ScriptComponent) -> Any:
        if component.__lodging__:
            component.__lodging__.fetch(field)
        value = read(component)
        if is_point and type(value) is tuple and len(value) == 2:
            return tuple.__new__(Vec2, value)
        if is_list and type(value) is list:
            store(component, value := tuple(value))
        return value

    def put(component: ScriptComponent, value: object) -> None:
        store(component, value)
        if component.__lodging__:
            component.__lodging__.put(field)

    return property(get, put)


def _mark_renames(kind: Type, *former_names: str) -> None:
    """Hand the `#[was]`s inside a type to the rules for old saves."""
    kind = kind.innermost
    if kind.enum and issubclass(kind.enum, ScriptEnum):
        was(*former_names, **kind.enum.__renamed__)(kind.enum)
    elif kind.struct and "__was__" not in vars(kind.struct):
        was(**{name: field.was for name, field in kind.members.items()})(kind.struct)
        for field in kind.members.values():
            _mark_renames(field.type)
