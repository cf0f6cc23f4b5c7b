"""A whole menu from one call."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from ecs_keep.components.labels import Label
from ecs_keep.components.ui import Button, Panel, Slider
from ecs_keep.core import Component, KeepError, Node
from ecs_keep.core.node import Signal
from ecs_keep.runtime.spawn import spawn
from ecs_keep.runtime.state import State

MenuItem: TypeAlias = (
    str | Component | tuple[str | Button | Slider, Callable[[Signal], object]] | list[Any] | None
)

_LONGEST_NAME = 60
_UNPLACED = (0, 0), 0, (1, 1)


def spawn_menu(state: State, name: str, items: Sequence[MenuItem], parent: Node | None) -> Node:
    return _spawn_panel(state, name, items, Panel(), parent)


def _spawn_panel(
    state: State, name: str, items: Sequence[MenuItem], plain: Panel, parent: Node | None
) -> Node:
    panels = [item for item in items if isinstance(item, Panel)]
    if len(panels) > 1:
        raise KeepError(f'Menu "{name}" is given two Panels. Put an inner one in a list.')
    panel = spawn(state, name, panels or [plain], _UNPLACED, parent, (), True)
    try:
        for item in items:
            if isinstance(item, list):
                _spawn_panel(state, "row", item, Panel(layout="row", padding=0), panel)
            elif item is not None and not isinstance(item, Panel):
                _spawn_item(state, item, panel)
    except BaseException:
        panel.despawn()
        raise
    return panel


def _spawn_item(state: State, item: object, panel: Node) -> None:
    callback = None
    if isinstance(item, tuple) and len(item) == 2 and callable(item[1]):
        item, callback = item
    match item:
        case str():
            component: Component = Button(text=item) if callback else Label(text=item)
        case Component() if callback is None or isinstance(item, Button | Slider):
            component = item
        case _:
            raise KeepError(
                f"A menu cannot hold {item!r}. Give a text, a component, a list for a row, or a "
                "pair of a text, a Button or a Slider and the function that it calls."
            )
    text = str(getattr(component, "text", ""))  # `spawn` refuses one that is no text.
    name = text.partition("\n")[0][:_LONGEST_NAME] or type(component).__name__.lower()
    node = spawn(state, name, [component], _UNPLACED, panel, (), True)
    if callback is not None:
        is_plain = isinstance(component, Button) and not component.rebinds
        node.connect("ui:pressed" if is_plain else "ui:changed", callback)
