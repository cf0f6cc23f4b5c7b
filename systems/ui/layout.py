"""Where panels and all under them fall in a view. Steps and frames share it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import astuple

from ecs_keep.components.animation import AnimatedSprite
from ecs_keep.components.cameras import Camera
from ecs_keep.components.labels import Label
from ecs_keep.components.sprites import CENTER, Sprite
from ecs_keep.components.ui import Button, Panel, Slider, in_ui, widget_of
from ecs_keep.core import Node, Vec2
from ecs_keep.core.hierarchy import descendants
from ecs_keep.core.inner import children_of, components_of, entity_of, is_shown, parent_of
from ecs_keep.runtime.state import Resource, State
from ecs_keep.systems.animation import looks_of
from ecs_keep.systems.cameras import active_camera
from ecs_keep.systems.ui.text import block_of, face_of
from ecs_keep.text.blocks import Block

KINDS = (Panel, Button, Slider)
_READ = (*KINDS, Label)

# A widget's measures, in lines of its text.
MARGIN = 0.5
_HEADROOM = 0.5
_TRACK = 7
_KEY_NAME = 7  # Fixed, as the bindings are no part of a save or a recording.

_SHARES = {"start": 0.0, "center": 0.5, "end": 1.0}
_PLAIN_CAMERA = Camera()
_UNMOVED = Vec2()


class Rect(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def center(self) -> Vec2:
        return Vec2((self.left + self.right) / 2, (self.top + self.bottom) / 2)

    def holds(self, point: Vec2) -> bool:
        return self.left <= point.x < self.right and self.top <= point.y < self.bottom

    def inset(self, across: float, down: float) -> "Rect":
        return Rect(self.left + across, self.top + down, self.right - across, self.bottom - down)


class Item(NamedTuple):
    """One node, in its place."""

    node: Node
    rect: Rect
    origin: Vec2
    font: str | None
    """That of the nearest panel which names one."""
    widget: Button | Slider | None
    takes_keys: bool
    in_line: bool
    """A column or a row chose its place."""


class Tree(NamedTuple):
    """An outermost panel or a widget by itself, and all that is shown under it."""

    root: Node
    panel: Panel | None
    items: list[Item]
    """In the order of drawing."""
    scroll: Vec2

    def overflows(self, view: Vec2, axis: int) -> bool:
        return _overflows(self.items[0].rect, view, axis)

    def focusable(self) -> list[Item]:
        return [item for item in self.items if item.takes_keys and is_enabled(item)]


class LayoutCache(Resource):
    """The last layout, which stands for as long as what it was made from."""

    facts: object = None
    trees: list[Tree]
    written: list[Tree] | None = None
    """The last whose places were given to the nodes."""


class _Measured(NamedTuple):
    node: Node
    size: Vec2 | None
    """None for a node with nothing to show, which takes no room."""
    anchor: Vec2
    stretches: bool
    font: str | None
    children: "list[_Measured]"


def is_enabled(item: Item) -> bool:
    return item.widget is not None and item.widget.enabled


def has_ui(state: State) -> bool:
    indexes = state.store.indexes
    return not indexes.keys().isdisjoint(KINDS) and any(map(indexes.get, KINDS))


def view_size(state: State) -> Vec2:
    """What a step lays out for: the window's view, as the input tells it, or else the camera's."""
    found = active_camera(state)
    camera = found[1] if found else _PLAIN_CAMERA
    return state.input.view_size or Vec2(camera.width, camera.extent)


def roots(state: State) -> list[Node]:
    """Hidden ones too, in the order of drawing."""
    found = {node for kind in KINDS for node, _ in state.store.all(kind)}
    return sorted((node for node in found if not in_ui(parent_of(node))), key=_drawing_order)


def members(state: State) -> set[Node]:
    """Every panel and widget, and all that is under them."""
    return {node for top in roots(state) for node in (top, *descendants(top))}


def lay_out(
    state: State, view: Vec2, focus: Node | None = None, scroll: Vec2 = _UNMOVED
) -> list[Tree]:
    """Every tree that is shown. One larger than the view moves on from `scroll` to show `focus`."""
    cache, tops = state.resource(LayoutCache), list(filter(is_shown, roots(state)))
    facts = view, focus, scroll, [(top.global_position, _facts(state, top)) for top in tops]
    if facts != cache.facts:
        cache.facts, cache.trees = facts, _lay_out(state, tops, view, focus, scroll)
    return cache.trees


def _facts(state: State, node: Node) -> list[object]:
    """All that the layout of a node depends on."""
    held = components_of(node)
    facts: list[object] = [node, node.position]
    facts += [(id(each), astuple(each)) for kind in _READ if (each := held.get(kind))]
    if Sprite in held or AnimatedSprite in held:
        facts += [node.scale, looks_of(state, node)]
    return facts + [_facts(state, each) for each in children_of(node) or () if is_shown(each)]


def _lay_out(
    state: State, tops: list[Node], view: Vec2, focus: Node | None, scroll: Vec2
) -> list[Tree]:
    trees = []
    for root in tops:
        measured, panel = _measure(state, root, None), components_of(root).get(Panel)
        at = root.global_position
        if panel is not None:
            at += Vec2(view.x * panel.pin.x, view.y * panel.pin.y)
        items = list(_place_at(measured, at, panel is not None))
        if any(shift := _scroll(items, view, focus, scroll)):
            items = list(_place_at(measured, at + shift, panel is not None))
        trees.append(Tree(root, panel, items, shift))
    return trees


def in_reach(trees: list[Tree]) -> list[Tree]:
    """Those that no backdrop covers."""
    covers = (index for index, tree in enumerate(trees) if tree.panel and tree.panel.backdrop)
    return trees[max(covers, default=0) :]


def item_at(trees: list[Tree], point: Vec2) -> Item | None:
    """The widget or the filled panel that the pointer would meet there."""
    for tree in reversed(trees):
        for item in reversed(tree.items):
            if item.rect.holds(point) and _stops_pointer(item, tree):
                return item
        if tree.panel and tree.panel.backdrop:
            return tree.items[0]
    return None


def grip_of(item: Item) -> Rect:
    return track_of(item.rect, item.widget) if isinstance(item.widget, Slider) else item.rect


def track_of(rect: Rect, slider: Slider) -> Rect:
    """The part of a slider that stands for its range."""
    if not slider.text:
        return rect
    line, middle = slider.text_size, rect.center.y
    right = rect.right - MARGIN * line
    length = min(_TRACK * line, (rect.right - rect.left) * 0.8)
    return Rect(right - length, middle - line / 4, right, middle + line / 4)


def _stops_pointer(item: Item, tree: Tree) -> bool:
    if item.widget is not None:
        return item.widget.enabled or isinstance(item.widget, Button)
    if (panel := components_of(item.node).get(Panel)) is None:
        return False
    if panel.color is None:
        return panel is tree.panel or panel.texture is not None
    return bool(panel.color[3:] != (0,))


def _drawing_order(node: Node) -> tuple[int, int]:
    panel = components_of(node).get(Panel)
    return panel.sort_layer if panel else 0, entity_of(node)


def _measure(state: State, node: Node, font: str | None) -> _Measured:
    held = components_of(node)
    panel, widget = held.get(Panel), widget_of(node)
    font = (panel and panel.font) or font
    children = [_measure(state, each, font) for each in children_of(node) or () if is_shown(each)]
    size, anchor, stretches = None, CENTER, False
    if panel is not None:
        size = panel.size or _fitted(panel, children)
        anchor, stretches = panel.anchor or panel.pin, panel.size is None
    elif widget is not None:
        size, stretches = widget.size or _widget_size(state, widget, font), widget.size is None
    elif looks := looks_of(state, node):
        (width, height), anchor, scale = looks[-1].size, looks[-1].anchor, node.scale
        size = Vec2(width * abs(scale.x), height * abs(scale.y))
    elif (label := held.get(Label)) is not None:
        (width, height), anchor = block_of(state, label, font).extent(), label.anchor
        size = Vec2(_whole(width), _whole(max(height, label.size)))
    return _Measured(node, size, anchor, stretches, font, children)


def _widget_size(state: State, widget: Button | Slider, font: str | None) -> Vec2:
    line = widget.text_size
    width, height = Block(face_of(state, widget.font or font), widget.text, line).extent()
    if isinstance(widget, Slider):
        if not widget.text:
            return Vec2(_TRACK * line, line)
        beside = _TRACK + 2 * MARGIN
    else:
        beside = _KEY_NAME if widget.rebinds else 2 if widget.toggle else 2 * MARGIN
    return Vec2(
        _whole(width + (2 * MARGIN + beside) * line), _whole(max(height, line) + _HEADROOM * line)
    )


def _whole(length: float) -> float:
    return -(-(length - 1e-6) // 1)


def _fitted(panel: Panel, children: list[_Measured]) -> Vec2:
    sizes = [child.size for child in children if child.size is not None]
    gaps, rim = panel.gap * max(len(sizes) - 1, 0), 2 * panel.padding
    if panel.layout == "free":
        sizes = [
            child.node.position + child.size - _part(child.size, child.anchor)
            for child in children
            if child.size is not None
        ]
        rim = panel.padding
    widths, heights = [size.x for size in sizes], [size.y for size in sizes]
    width = sum(widths) + gaps if panel.layout == "row" else max([0, *widths])
    height = sum(heights) + gaps if panel.layout == "column" else max([0, *heights])
    return Vec2(width + rim, height + rim)


def _part(size: Vec2, fraction: Vec2) -> Vec2:
    return Vec2(size.x * fraction.x, size.y * fraction.y)


def _place_at(measured: _Measured, origin: Vec2, takes_keys: bool) -> Iterator[Item]:
    size = measured.size or Vec2()
    return _place(measured, origin - _part(size, measured.anchor), size, takes_keys, False)


def _place(
    measured: _Measured, corner: Vec2, size: Vec2, takes_keys: bool, in_line: bool
) -> Iterator[Item]:
    node, panel = measured.node, components_of(measured.node).get(Panel)
    corner = Vec2(corner.x // 1, corner.y // 1)  # Pixel art is sharp at whole units.
    origin, takes_keys = corner + _part(size, measured.anchor), takes_keys and _allows_keys(panel)
    rect = Rect(*corner, *(corner + size))
    yield Item(node, rect, origin, measured.font, widget_of(node), takes_keys, in_line)
    is_line = panel is not None and panel.layout != "free"
    if panel is not None and is_line:
        yield from _place_line(measured, panel, rect, takes_keys)
    for child in measured.children:
        if not is_line or child.size is None:
            start = origin if panel is None else corner
            yield from _place_at(child, start + child.node.position, takes_keys)


def _allows_keys(panel: Panel | None) -> bool:
    return panel is None or panel.focus


def _place_line(measured: _Measured, panel: Panel, rect: Rect, takes_keys: bool) -> Iterator[Item]:
    inner, share = rect.inset(panel.padding, panel.padding), _SHARES[panel.align]
    width, height = inner.right - inner.left, inner.bottom - inner.top
    spare = Vec2(rect.right - rect.left, rect.bottom - rect.top) - _fitted(panel, measured.children)
    is_row = panel.layout == "row"
    along = inner.left + spare.x * share if is_row else inner.top + spare.y * share
    for child in measured.children:
        if (size := child.size) is None:
            continue
        if is_row:
            corner = Vec2(along, inner.top + (height - size.y) * share)
        else:
            size = Vec2(max(width, 0), size.y) if child.stretches else size
            corner = Vec2(inner.left + (width - size.x) * share, along)
        yield from _place(child, corner, size, takes_keys, True)
        along += (size.x if is_row else size.y) + panel.gap


def _overflows(whole: Rect, view: Vec2, axis: int) -> bool:
    return view[axis] < whole[axis + 2] - whole[axis] < math.inf


def _scroll(items: list[Item], view: Vec2, focus: Node | None, before: Vec2) -> Vec2:
    """The least change that shows the focus with a little room round it, and no gap at an end."""
    whole, shift = items[0].rect, [0.0, 0.0]
    for rect in (item.rect for item in items if item.node is focus):
        for axis in (axis for axis in (0, 1) if _overflows(whole, view, axis)):
            wanted = before[axis]
            for part in (rect.inset(*(view / -4)), rect):
                wanted = min(max(wanted, -part[axis]), view[axis] - part[axis + 2])
            shift[axis] = min(max(wanted, view[axis] - whole[axis + 2]), -whole[axis]) // 1
    return Vec2(*shift)
