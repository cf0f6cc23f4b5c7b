"""Draws panels, widgets, and the labels and sprites under them."""

import itertools

from ecs_keep.components.labels import Label
from ecs_keep.components.sprites import WHITE
from ecs_keep.components.ui import ACCENT, Button, Panel, Slider
from ecs_keep.core import Node, Vec2
from ecs_keep.core.index import Changes
from ecs_keep.core.inner import components_of
from ecs_keep.render import quads
from ecs_keep.render.atlas import FLAT, Patch
from ecs_keep.render.draw_list import DrawList
from ecs_keep.render.labels import Labels
from ecs_keep.render.node_quads import figures
from ecs_keep.render.quads import Four
from ecs_keep.render.textures import Textures
from ecs_keep.render.view import View
from ecs_keep.runtime.keys import on_gamepad
from ecs_keep.runtime.state import State
from ecs_keep.systems.ui import layout
from ecs_keep.systems.ui.layout import MARGIN, Item, Rect, Tree
from ecs_keep.systems.ui.menus import awaiting_key, trees_and_focus
from ecs_keep.systems.ui.text import block_of, face_of
from ecs_keep.text.blocks import Block

Color = tuple[int, ...]

_PANEL, _RIM = (24, 20, 28, 235), (74, 63, 84)
_WELL = (12, 10, 15)
_FACE = Button().color
_DISABLED = 0.4  # Of the opacity.


class Panels:
    def __init__(self, state: State, textures: Textures, sprite_changes: Changes) -> None:
        self._state, self._textures, self._sprite_changes = state, textures, sprite_changes
        self._nodes: set[Node] = set()

    def prepare(self, view: View) -> bool:
        """Note what has joined or left a panel, or is out of scale. Gives whether anything has."""
        nodes = layout.members(self._state)
        self._sprite_changes.update(nodes ^ self._nodes)
        self._nodes = nodes
        self._state.resource(Labels).follow(view)
        return bool(self._sprite_changes)

    def draw(self, draws: DrawList, view: View) -> None:
        if self._nodes:
            trees, focus = trees_and_focus(self._state, view.size)
            under = layout.item_at(trees, self._state.input.screen_pointer)
            lit = {focus, under.node if under and not under.takes_keys else None}
            for tree in trees:
                _Painter(self._state, self._textures, draws, view, tree).paint(lit)


class _Painter:
    """Draws one tree. It takes view units."""

    def __init__(
        self, state: State, textures: Textures, draws: DrawList, view: View, tree: Tree
    ) -> None:
        self._state, self._textures, self._draws = state, textures, draws
        self._view, self._lens, self._tree = view, view.hud, tree
        self._accent = tree.panel.accent if tree.panel else ACCENT

    def paint(self, lit: set[Node | None]) -> None:
        if self._tree.panel and self._tree.panel.backdrop:
            self._fill(Rect(0, 0, *self._view.size), self._tree.panel.backdrop)
        for item in self._tree.items:
            held, is_lit = components_of(item.node), item.node in lit and layout.is_enabled(item)
            if (panel := held.get(Panel)) is not None:
                self._panel(item.rect, panel)
            if isinstance(item.widget, Button):
                self._button(item, item.widget, is_lit)
            elif item.widget is not None:
                self._slider(item, item.widget, is_lit)
            self._sprite(item)
            if (label := held.get(Label)) is not None:
                self._write(block_of(self._state, label, item.font), item.origin, label.color)
            if is_lit:
                self._outline(item.rect, self._accent)

    def _panel(self, rect: Rect, panel: Panel) -> None:
        patch = self._textures.patch(panel.texture, panel.atlas_region)
        if patch is not FLAT:
            self._nine_slices(rect, patch, panel.border, panel.color or WHITE)
        elif panel.color is not None:
            self._fill(rect, panel.color)
        elif panel is self._tree.panel or panel.texture is not None:
            self._fill(rect, _PANEL)
            self._outline(rect, _RIM)

    def _nine_slices(self, rect: Rect, patch: Patch, border: int, color: Color) -> None:
        def slices(start: float, end: float, pixels: int) -> list[tuple[tuple[float, ...], ...]]:
            rim = min(border, (pixels - 1) // 2)
            drawn = min(rim, (end - start) / 2)
            places = itertools.pairwise((start, start + drawn, end - drawn, end))
            cuts = itertools.pairwise((0, rim, pixels - rim, pixels))
            return [
                (place, cut) for place, cut in zip(places, cuts, strict=True) if cut[0] < cut[1]
            ]

        for (left, right), (x, x_end) in slices(rect.left, rect.right, patch.width):
            for (top, bottom), (y, y_end) in slices(rect.top, rect.bottom, patch.height):
                part = patch.part(int(x), int(y), int(x_end - x), int(y_end - y))
                self._draws.box(self._pixels(Rect(left, top, right, bottom)), color, part)

    def _button(self, item: Item, button: Button, is_lit: bool) -> None:
        line, middle = button.text_size, item.rect.center.y
        self._fill(item.rect, _faded(button.color, button.enabled))
        ink = self._accent if is_lit else _faded(button.text_color, button.enabled)
        self._caption(item, button, button.text, ink, 0 if button.toggle or button.rebinds else 0.5)
        if button.rebinds:
            self._caption(item, button, self._key_of(item.node, button.rebinds), ink, 1)
        elif button.toggle:
            right = item.rect.right - MARGIN * line
            box = Rect(right - line, middle - line / 2, right, middle + line / 2)
            self._fill(box, _WELL)
            if button.on:
                self._fill(box.inset(line / 4, line / 4), _faded(self._accent, button.enabled))

    def _key_of(self, node: Node, action: str) -> str:
        if awaiting_key(self._state) is node:
            return "Press a key"
        keys = sorted(self._state.input.bindings.get(action, ()), key=on_gamepad)
        return keys[0].replace("_", " ").title() if keys else "-"

    def _slider(self, item: Item, slider: Slider, is_lit: bool) -> None:
        if slider.text:
            if slider.enabled:
                self._fill(item.rect, _FACE)
            self._caption(item, slider, slider.text, self._accent if is_lit else slider.text_color)
        track, span = layout.track_of(item.rect, slider), slider.max - slider.min
        share = min(max((slider.value - slider.min) / span, 0), 1) if span > 0 else 0
        end = track.left + (track.right - track.left) * share
        self._fill(track, _WELL)
        self._fill(track._replace(right=end), slider.color or self._accent)
        if slider.enabled:
            reach, middle = slider.text_size / 8, track.center.y
            knob = Rect(end - reach, middle - 4 * reach, end + reach, middle + 4 * reach)
            self._fill(knob, slider.text_color)

    def _caption(
        self, item: Item, widget: Button | Slider, text: str, color: Color, share: float = 0
    ) -> None:
        inner = item.rect.inset(MARGIN * widget.text_size, 0)
        at = Vec2(inner.left + (inner.right - inner.left) * share, inner.center.y)
        face = face_of(self._state, widget.font or item.font)
        self._write(Block(face, text, widget.text_size, Vec2(share, 0.5)), at, color)

    def _sprite(self, item: Item) -> None:
        node, scale = item.node, self._lens.scale
        for figure in figures(self._state, node, self._textures):
            pose = *self._lens.to_pixels(item.origin), node.rotation, *(node.scale * scale)
            self._draws.add(quads.placed(quads.batch(figure.rows), *pose))

    def _write(self, block: Block, at: Vec2, color: Color) -> None:
        self._draws.write(block, self._lens.to_pixels(at), color, self._lens.scale)

    def _fill(self, rect: Rect, color: Color) -> None:
        self._draws.box(self._pixels(rect), color)

    def _outline(self, rect: Rect, color: Color) -> None:
        self._draws.frame(self._pixels(rect), color, max(round(self._lens.scale), 1))

    def _pixels(self, rect: Rect) -> Four:
        return (*self._lens.to_pixels(rect[:2]), *self._lens.to_pixels(rect[2:]))


def _faded(color: Color, enabled: bool) -> Color:
    return color if enabled else (*color[:3], round((*color, 255)[3] * _DISABLED))
