"""Menus and the HUD. All their places and sizes are in view units."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypeAlias

from ecs_keep.components.sprites import CENTER, AtlasRegion
from ecs_keep.core import Component, Node
from ecs_keep.core.fields import (
    Accepts,
    BuiltIn,
    Color,
    MaybeFile,
    MaybePoint,
    Point,
    Rgba,
    about,
    default,
)
from ecs_keep.core.inner import components_of, parent_of

MaybeColor: TypeAlias = Accepts[Rgba | None, Sequence[int] | None]

ACCENT = (248, 192, 96)
_FACE = (58, 49, 66)
_INK = (236, 228, 218)

Enabled: TypeAlias = Annotated[bool, about("Takes the focus and the pointer.")]
WidgetSize: TypeAlias = Annotated[
    MaybePoint, about("None fits its text, and fills the width of a column.", "u", ge=0)
]
TextSize: TypeAlias = Annotated[float, about("The height of a line of its text.", "u", gt=0)]
TextColor: TypeAlias = Annotated[Color, about("The ink of its text.")]
WidgetFont: TypeAlias = Annotated[MaybeFile, about("A TTF or OTF file; None for its panel's.")]


class Panel(Component, BuiltIn):
    """A box that lays out the nodes under it: a menu, a part of one, or a HUD."""

    layout: Annotated[
        Literal["column", "row", "free"],
        about("In a free one, each child's `position` counts from the top left."),
    ] = "column"
    size: Annotated[MaybePoint, about("None fits the children.", "u", ge=0)] = default(None)
    gap: Annotated[float, about("Between two children.", "u", ge=0)] = 4.0
    padding: Annotated[float, about("Round the children.", "u", ge=0)] = 8.0
    align: Annotated[
        Literal["start", "center", "end"], about("Where the children go in room to spare.")
    ] = "center"
    pin: Annotated[
        Point, about("The fraction of the view that the node's `position` counts from.")
    ] = default(CENTER)
    anchor: Annotated[
        MaybePoint, about("The fraction of the panel that sits there; None for the same as `pin`.")
    ] = default(None)
    color: Annotated[
        MaybeColor, about("Fills it, or tints its picture. None is dark, or clear in a panel.")
    ] = default(None)
    texture: Annotated[MaybeFile, about("A picture, stretched in nine slices.")] = default(None)
    atlas_region: AtlasRegion = ""
    border: Annotated[int, about("The picture's rim, which is not stretched.", "px", ge=0)] = 4
    backdrop: Annotated[
        MaybeColor, about("Covers the view behind it, and keeps the pointer from all there.")
    ] = default(None)
    accent: Annotated[Color, about("Marks the focus. The outermost panel's counts.")] = default(
        ACCENT
    )
    font: Annotated[MaybeFile, about("For all text under it that names none.")] = default(None)
    focus: Annotated[bool, about("Takes the keys and the gamepad. False for a HUD.")] = True
    sort_layer: Annotated[int, about("Lower layers draw first; within one, older nodes.")] = 0


class Button(Component, BuiltIn):
    """Emits `ui:pressed` to its own node, with 1 if it is then `on`."""

    text: Annotated[str, about("What it says.")] = ""
    enabled: Enabled = True
    toggle: Annotated[bool, about("A press flips `on`.")] = False
    on: Annotated[bool, about("A toggle's setting.")] = False
    rebinds: Annotated[
        str, about("An action. A press waits for a key, binds it, and emits `ui:changed`.")
    ] = ""
    shortcut: Annotated[str, about("An action that presses it, wherever the focus is.")] = ""
    size: WidgetSize = default(None)
    color: Annotated[Color, about("Fills it.")] = default(_FACE)
    text_color: TextColor = default(_INK)
    text_size: TextSize = 8.0
    font: WidgetFont = default(None)


class Slider(Component, BuiltIn):
    """Emits `ui:changed` to its own node, with the value. Disabled, it is a bar."""

    value: Annotated[float, about("From `min` to `max`.")] = 0.0
    min: Annotated[float, about("At the left end.")] = 0.0
    max: Annotated[float, about("At the right end.")] = 1.0
    step: Annotated[
        float, about("The player moves it by these. At 0, smoothly or by twentieths.", ge=0)
    ] = 0.0
    enabled: Enabled = True
    text: Annotated[str, about("A caption, to its left.")] = ""
    size: WidgetSize = default(None)
    color: Annotated[MaybeColor, about("Of the filled part; None for the accent.")] = default(None)
    text_color: TextColor = default(_INK)
    text_size: TextSize = 8.0
    font: WidgetFont = default(None)


def widget_of(node: Node) -> Button | Slider | None:
    held = components_of(node)
    widget: Button | Slider | None = held.get(Button) or held.get(Slider)
    return widget


def in_ui(node: Node | None) -> bool:
    """Whether it is a panel or a widget, or is under one. These go on while the world is paused."""
    while node is not None:
        held = components_of(node)
        if Panel in held or Button in held or Slider in held:
            return True
        node = parent_of(node)
    return False
