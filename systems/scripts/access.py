"""What `other.Component.field` and `other.has(Component)` do."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any

from ecs_keep import components
from ecs_keep.core import KeepError, Node, Vec2, fields_of, write
from ecs_keep.core.component import Checked
from ecs_keep.core.fields import is_built_in
from ecs_keep.core.inner import components_of, row_of
from ecs_keep.core.validation import is_record
from ecs_keep.rgs_compiler.types import BOOL, F32, I32, NOTHING, VEC2, Access, Field, Shape, Type
from ecs_keep.runtime.state import State
from ecs_keep.systems.scripts.bindings import script_type
from ecs_keep.systems.scripts.classes import ScriptComponent
from ecs_keep.systems.scripts.orders import Orders


class _Fields(Mapping[str, Field]):
    """Read on first need, since most scripts name no Python component."""

    def __init__(self, cls: type) -> None:
        self._cls = cls

    @cached_property
    def _fields(self) -> dict[str, Field]:
        return {
            name: Field(name, script_type(one.schema) or NOTHING, None, one.description, one.unit)
            for name, one in fields_of(self._cls).items()
            if not one.hidden
        }

    def __getitem__(self, name: str) -> Field:
        return self._fields[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)


@lru_cache(maxsize=1024)
def _shape_of(cls: type) -> Shape:
    return Shape(cls.__name__, cls, _Fields(cls), cls.__doc__ or "")


def python_shapes(state: State) -> tuple[Shape, ...]:
    """The built-in components, and then the game's, which hide any of the same name."""
    exported = (getattr(components, name) for name in components.__all__)
    ours = [cls for cls in exported if is_record(cls) and issubclass(cls, Checked)]
    known = (cls for cls in state.store.indexes if not is_built_in(cls))
    theirs = [cls for cls in known if not issubclass(cls, ScriptComponent)]
    return tuple(map(_shape_of, ours + theirs))


def accessor(access: Access, find_class: Callable[[], Any], orders: Orders) -> Callable[..., Any]:
    """The function for it. A script's class is looked up each time, as a reload may replace it."""
    field, change, shape = access.field, access.change, access.shape

    def has(node: Node, other: Node | None) -> bool:
        return other is not None and find_class() in components_of(other)

    if field is None:
        return has
    name, zero, is_scripted = field.name, field.type.zero, not isinstance(shape.key, type)
    as_script_value = None if is_scripted else _adapter(field.type)

    def holder(other: Node) -> Any:
        component = components_of(other).get(find_class())
        if component is None:
            raise KeepError(f"{other} has no {shape.name}; ask `.has({shape.name})` first")
        return component

    def read_field(node: Node, other: Node | None) -> Any:
        if other is None or row_of(other) < 0:
            return zero
        value = getattr(holder(other), name)
        if other in orders.holders:
            orders.holders[node] = None
        return as_script_value(value) if as_script_value else value

    def change_field(node: Node, other: Node | None, *given: object) -> None:
        assert change
        if other is None or row_of(other) < 0:
            return
        component = holder(other)
        old = getattr(component, name)
        value: Any = change(as_script_value(old) if as_script_value else old, *given)
        if not is_scripted:
            setattr(component, name, value if isinstance(component, Checked) else _like(old, value))
        elif field.range:
            low, high = field.range
            write(component, name, low if value < low else high if value > high else value)
        else:
            write(component, name, value)

    return change_field if change else read_field


def _adapter(kind: Type) -> Callable[[Any], Any]:
    """Nothing checks what Python puts in a game's own component, and None is no script's value."""
    if kind.item:
        item = _adapter(kind.item)
        return lambda items: tuple(map(item, () if items is None else items))
    exact: dict[Type, Callable[[Any], Any]] = {
        F32: float,
        I32: lambda number: (int(number) + (1 << 31)) % (1 << 32) - (1 << 31),
        BOOL: bool,
        VEC2: lambda pair: Vec2(float(pair[0]), float(pair[1])),
    }
    convert, zero = exact.get(kind, lambda value: value), kind.zero
    return lambda value: zero if value is None else convert(value)


def _like(old: object, new: Any) -> Any:
    """A list stays a list."""
    if not isinstance(old, list):
        return new
    return [_like(old[0] if old else None, item) for item in new]
