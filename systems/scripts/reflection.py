"""Verbs that read and write other components' fields by name."""

from collections.abc import Collection, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

from ecs_keep import components
from ecs_keep.core import KeepError, Node, Vec2, as_number, as_text, fields_of, suggest
from ecs_keep.core.component import Checked
from ecs_keep.core.inner import components_of, live_row, row_of
from ecs_keep.rgs_compiler.diagnostics import near_name
from ecs_keep.rgs_compiler.types import Objection
from ecs_keep.runtime.verb import verb


class Slot(NamedTuple):
    """A flag or a number in a component: a field, or one axis of a Vec2 field."""

    field: str
    type: type
    axis: int | None = None

    def write(self, component: object, value: Any) -> None:
        value = self.type(value)
        if self.axis is not None:
            x, y = getattr(component, self.field) or Vec2()
            value = Vec2(x, value) if self.axis else Vec2(value, y)
        setattr(component, self.field, value)


@verb
def flag(node: Node, component: str, field: str) -> bool:
    """A true-or-false field of another of this node's components."""
    holder, slot = _find(node, component, field, is_flag=True)
    return bool(getattr(holder, slot.field))


@verb
def number(node: Node, component: str, field: str) -> float:
    """A number in another of this node's components. "target.x" names one axis of a point."""
    holder, (name, _, axis) = _find(node, component, field, is_flag=False)
    value: Any = getattr(holder, name) or 0
    return float(value[axis] if value and axis is not None else value)


@verb
def flag_of(node: Node, other: Node | None, component: str, field: str) -> bool:
    """`flag` of another node; false for nobody or a dead node."""
    return other is not None and row_of(other) >= 0 and flag(other, component, field)


@verb
def number_of(node: Node, other: Node | None, component: str, field: str) -> float:
    """`number` of another node; 0 for nobody or a dead node."""
    return number(other, component, field) if other is not None and row_of(other) >= 0 else 0.0


@verb
def set_flag(node: Node, component: str, field: str, value: bool) -> None:
    """Set a true-or-false field of one of this node's components."""
    holder, slot = _find(node, component, field, is_flag=True)
    slot.write(holder, value)


@verb
def set_number(node: Node, component: str, field: str, value: float) -> None:
    """Set a number in one of this node's components. A whole-number field drops the fraction."""
    holder, slot = _find(node, component, field, is_flag=False)
    slot.write(holder, as_number(value, f"{component}.{field}", node))


def is_named(cls: type, name: str) -> bool:
    return cls.__name__.removesuffix("Component") == name.removesuffix("Component")


def _find(node: Node, name: str, field: str, *, is_flag: bool) -> tuple[object, Slot]:
    carried, is_text = components_of(node), type(name) is type(field) is str
    if not is_text:
        as_text(name, "a component's name", node)
        as_text(field, "a field's name", node)
    if found := _slot_among(tuple(carried), name, field, is_flag):
        return carried[found[0]], found[1]
    live_row(node)
    if named := [cls for cls in components_of(node) if is_named(cls, name)]:
        hint = suggest(field, slots_of(named[0], is_flag))
        raise KeepError(f"{node}: {_lacks(named[0], field, is_flag)}.{hint}")
    held = ", ".join(cls.__name__ for cls in components_of(node))
    raise KeepError(f"{node} has no {name}. Add one; it has {held}.")


@lru_cache(maxsize=1024)
def _slot_among(
    held: tuple[type, ...], name: str, field: str, is_flag: bool
) -> tuple[type, Slot] | None:
    for cls in held:
        if is_named(cls, name) and (slot := slots_of(cls, is_flag).get(field)):
            return cls, slot
    return None


@lru_cache(maxsize=1024)
def slots_of(cls: type, is_flag: bool) -> dict[str, Slot]:
    """A class's flags, or its numbers, by each name that they go by."""
    slots: dict[str, Slot] = {}
    for name, field in fields_of(cls).items():
        kind: Any = next((option.type for option in field.schema.options), None)
        if kind is Vec2 and not is_flag:
            slots |= {f"{name}.x": Slot(name, float, 0), f"{name}.y": Slot(name, float, 1)}
        elif kind in ((bool,) if is_flag else (float, int)):
            slots[name] = Slot(name, kind)
            if name.endswith(("_x", "_y")):
                slots.setdefault(f"{name[:-2]}.{name[-1]}", slots[name])
    return slots


def _lacks(cls: type, field: str, is_flag: bool) -> str:
    return f'{cls.__name__} has no {"flag" if is_flag else "number"} "{field}"'


def _review(
    at: int, is_flag: bool, constants: Sequence[object], own: Collection[str]
) -> Objection | None:
    """Check a built-in component's field when compiling. `at` is the component's argument."""
    name, field = constants[at : at + 2]
    if not isinstance(name, str) or not isinstance(field, str) or name in own:
        return None
    found = vars(components).get(name.removesuffix("Component"))
    if not isinstance(found, type) or not issubclass(found, Checked) or found.__name__ in own:
        return None
    cls: Any = found
    if field in slots_of(cls, is_flag):
        return None
    hint = near_name(field, slots_of(cls, is_flag))
    if field in slots_of(cls, not is_flag):
        kind = "number" if is_flag else "flag"
        hint = f"it is a {kind}: use `{kind}`, `{kind}_of` or `set_{kind}`"
    return Objection(at + 1, _lacks(cls, field, is_flag), hint)


REVIEWS = {
    "flag": partial(_review, 0, True),
    "set_flag": partial(_review, 0, True),
    "flag_of": partial(_review, 1, True),
    "number": partial(_review, 0, False),
    "set_number": partial(_review, 0, False),
    "number_of": partial(_review, 1, False),
}
