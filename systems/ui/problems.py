"""Finds text that cannot be drawn, and widgets that a player cannot work."""

import itertools
import unicodedata
from collections.abc import Iterator
from typing import Any

from ecs_keep.assets.sprite_sheets import region_of
from ecs_keep.components.labels import Label
from ecs_keep.components.ui import Button, Panel, Slider, widget_of
from ecs_keep.core import KeepError, Node, Vec2
from ecs_keep.core.errors import did_you_mean
from ecs_keep.core.hierarchy import ancestors
from ecs_keep.runtime.input import DIRECTIONS
from ecs_keep.runtime.problem import Problem, problem
from ecs_keep.runtime.state import State
from ecs_keep.systems.ui import layout
from ecs_keep.systems.ui.focus import neighbour
from ecs_keep.systems.ui.layout import Item, Tree
from ecs_keep.systems.ui.text import face_of
from ecs_keep.text.faces import read_face

_GLYPHS_NAMED = 5


def problems(state: State) -> Iterator[Problem]:
    yield from _art_problems(state)
    for node, holder in _carriers(state, Label, Button, Slider):
        yield from _glyph_problems(state, node, holder)
    if layout.has_ui(state):
        yield from _setting_problems(state)
        view = layout.view_size(state)
        for tree in layout.lay_out(state, view):
            yield from _reach_problems(state, tree, view)


def _carriers(state: State, *kinds: type) -> list[tuple[Node, Any]]:
    return [*itertools.chain.from_iterable(map(state.store.all, kinds))]


def _art_problems(state: State) -> Iterator[Problem]:
    for node, holder in _carriers(state, Label, *layout.KINDS):
        try:
            if holder.font is not None:
                state.assets.load(holder.font, read_face)
        except KeepError as error:
            yield problem(node, f"its {type(holder).__name__} will use the pixel font: {error}")
    for node, panel in state.store.all(Panel):
        try:
            if panel.texture is not None:
                region_of(state.assets, panel.texture, panel.atlas_region, None)
        except KeepError as error:
            yield problem(node, f"its Panel will be drawn as flat colour: {error}")


def _glyph_problems(state: State, node: Node, holder: Label | Button | Slider) -> Iterator[Problem]:
    panels = (each.get(Panel) for each in (node, *ancestors(node)))
    font = holder.font or next((panel.font for panel in panels if panel and panel.font), None)
    characters = dict.fromkeys(unicodedata.normalize("NFC", holder.text))
    if lacking := list(filter(face_of(state, font).lacks, characters)):
        named = ", ".join(f"{each!r} (U+{ord(each):04X})" for each in lacking[:_GLYPHS_NAMED])
        more = f" and {len(lacking) - _GLYPHS_NAMED} more" if len(lacking) > _GLYPHS_NAMED else ""
        yield problem(
            node,
            f"{font or 'the pixel font'} has no glyph for {named}{more}. "
            f"Set its {type(holder).__name__}'s font to a TTF or OTF file that has.",
        )


def _setting_problems(state: State) -> Iterator[Problem]:
    bindings = state.input.bindings
    for node, slider in state.store.all(Slider):
        if slider.min >= slider.max and slider.enabled:
            yield problem(node, "its Slider cannot move. Set its max above its min.")
        if widget_of(node) is not slider:
            yield problem(node, "its Button hides its Slider. Give each a node of its own.")
    for node, button in state.store.all(Button):
        for field, action in (("rebinds", button.rebinds), ("shortcut", button.shortcut)):
            if action and action not in bindings:
                hint = did_you_mean(action, bindings) or " Give it keys with world.input.bind."
                yield problem(node, f'its Button\'s {field}, "{action}", is no action.{hint}')


def _reach_problems(state: State, tree: Tree, view: Vec2) -> Iterator[Problem]:
    focusable = tree.focusable()
    by_keys = _reached_by_keys(focusable)
    for item in filter(layout.is_enabled, tree.items):
        start, rect = f"its {type(item.widget).__name__} cannot be reached", item.rect
        if rect.left >= rect.right or rect.top >= rect.bottom:
            yield problem(item.node, f"{start}, as it has no area. Give it a size above 0.")
        elif not all(
            0 <= rect.center[axis] < view[axis] or (item.takes_keys and tree.overflows(view, axis))
            for axis in (0, 1)
        ):
            yield problem(
                item.node,
                f"{start} by the pointer: it is at ({rect.center.x:g}, {rect.center.y:g}), outside "
                f"the view of {view.x:g} by {view.y:g}. Change its position or its panel's pin, "
                "or make the panel smaller.",
            )
        elif (top := layout.item_at([tree], rect.center)) is not None and top is not item:
            yield problem(item.node, f"{start}: {top.node} covers it. Move one of them.")
        elif item.takes_keys and item.node not in by_keys:
            yield problem(
                item.node,
                f"{start} by the keys or a gamepad. Left and right only move a slider, so put it "
                'above or below another widget, as Panel(layout="column") does.',
            )
    if focusable and not state.input.bindings["accept"]:
        yield problem(tree.root, 'no key presses its widgets. Bind "accept" to one.')


def _reached_by_keys(items: list[Item]) -> set[Node]:
    reached, nodes = items[:1], {item.node for item in items[:1]}
    for item in reached:
        for direction in DIRECTIONS.values():
            if not (direction.x and isinstance(item.widget, Slider)):
                found = neighbour(items, item, direction)
                if found.node not in nodes:
                    nodes.add(found.node)
                    reached.append(found)
    return nodes
