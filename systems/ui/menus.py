"""What the pointer, the keys and a gamepad do to widgets."""

import math
from typing import Any

import msgspec

from ecs_keep.components.ui import Button, Slider
from ecs_keep.core import BuiltIn, KeepError, Node, Vec2
from ecs_keep.runtime.input import DIRECTIONS
from ecs_keep.runtime.resource import SavedResource
from ecs_keep.runtime.state import Resource, State
from ecs_keep.systems.ui import layout
from ecs_keep.systems.ui.focus import Focuses, focused, neighbour, settled
from ecs_keep.systems.ui.layout import Item, Tree
from ecs_keep.systems.ui.rebinding import rebind

_REPEAT_DELAY, _REPEAT_PERIOD = 0.4, 0.1  # Seconds, for a direction that is held.
_SMOOTH_STEPS = 20


class MenuState(msgspec.Struct, BuiltIn):
    focuses: Focuses = []
    dragged: Node | None = None
    awaiting_key: Node | None = None
    pointer: Vec2 | None = None
    """Where it was on the last step. Only a pointer that moves takes the focus."""
    repeating: tuple[str, int] | None = None
    """The direction that is held, and the steps until it counts again."""
    scroll: Vec2 = Vec2()
    """How far the focused menu has moved, if it is larger than the view."""
    signals: list[tuple[Node, str, float]] = []
    """`ui` runs before `signals`, so these wait here, to be heard on the next step as all are."""


class Menus(SavedResource[MenuState], saved_as="ui", data=MenuState):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.now = MenuState()

    def snapshot(self) -> MenuState:
        return self.now

    def restore(self, data: MenuState) -> None:
        self.now = data


def ui(state: State) -> None:
    if layout.has_ui(state):
        _Turn(state).play()
    elif Menus in state.resources:
        del state.resources[Menus]
        state.unpaused = ()


def trees_and_focus(state: State, view: Vec2) -> tuple[list[Tree], Node | None]:
    """How things stand, with no change to the state."""
    menus = state.resources.get(Menus)
    now = menus.now if menus else MenuState()
    trees = _lay_out(state, view, now)
    return trees, focused(settled(now.focuses, trees), trees)


def _lay_out(state: State, view: Vec2, now: MenuState) -> list[Tree]:
    return layout.lay_out(state, view, now.focuses[-1][1] if now.focuses else None, now.scroll)


def pressable(state: State) -> dict[Node, Vec2]:
    """Each widget that a click would work now, with a place for `screen_pointer`."""
    view = layout.view_size(state)
    trees, _ = trees_and_focus(state, view)
    places = {
        item.node: layout.grip_of(item).center
        for tree in trees
        for item in filter(layout.is_enabled, tree.items)
    }
    return {
        node: place
        for node, place in places.items()
        if layout.Rect(0, 0, *view).holds(place)
        and (met := layout.item_at(trees, place))
        and met.node is node
    }


def awaiting_key(state: State) -> Node | None:
    return state.resource(Menus).now.awaiting_key if Menus in state.resources else None


class _OwnFocus(Resource):
    """A game with no widgets may be older than `world.focus`, and keep what it likes there."""

    lasting = True
    value: Any = None


def focus_of(state: State) -> Node | None:
    if layout.has_ui(state):
        return trees_and_focus(state, layout.view_size(state))[1]
    own: Node | None = state.resource(_OwnFocus).value
    return own


def set_focus(state: State, node: Node | None) -> None:
    if not layout.has_ui(state):
        state.resource(_OwnFocus).value = node
        return
    now, trees = state.resource(Menus).now, layout.lay_out(state, layout.view_size(state))
    now.focuses = settled(now.focuses, trees)
    if node is None:
        now.focuses = [(menu, None) for menu, _ in now.focuses]
    elif not _move_focus(now, trees, node):
        raise KeepError(
            f"world.focus cannot be {node}. It must be an enabled Button or Slider that is shown, "
            "under a Panel whose focus is true, and behind no backdrop."
        )


def _move_focus(now: MenuState, trees: list[Tree], node: Node) -> bool:
    for tree in layout.in_reach(trees):
        if any(item.node is node for item in tree.focusable()):
            others = [pair for pair in now.focuses if pair[0] is not tree.root]
            now.focuses = [*others, (tree.root, node)]
            return True
    return False


class _Turn:
    """One step of the system."""

    def __init__(self, state: State) -> None:
        self._state, self._input, self._now = state, state.input, state.resource(Menus).now
        self._view = layout.view_size(state)
        self._trees = _lay_out(state, self._view, self._now)
        self._enabled = {
            item.node: item
            for tree in layout.in_reach(self._trees)
            for item in tree.items
            if layout.is_enabled(item)
        }

    def play(self) -> None:
        state, now = self._state, self._now
        self._input.use_for_widgets()
        if state.paused:
            state.unpaused = layout.members(state)
        for node, name, value in now.signals:
            state.signals.send(node, name, value)
        now.signals, now.focuses = [], settled(now.focuses, self._trees)
        now.scroll = next((tree.scroll for tree in self._trees if any(tree.scroll)), Vec2())
        self._write_positions()
        if now.awaiting_key in self._enabled:
            self._take_key(self._enabled[now.awaiting_key])
        else:
            now.awaiting_key = None
            self._follow_pointer()
            self._follow_shortcuts()
            self._follow_keys()
        now.pointer = self._input.screen_pointer

    def _write_positions(self) -> None:
        cache = self._state.resource(layout.LayoutCache)
        if cache.written is self._trees:
            return
        cache.written = self._trees
        for tree in self._trees:
            for item in tree.items:
                if item.in_line and item.node.global_position != item.origin:
                    item.node.global_position = item.origin

    def _take_key(self, item: Item) -> None:
        key = self._input.last_key
        self._input.take_all()
        if key is not None:
            self._now.awaiting_key = None
            if key != "escape" and isinstance(item.widget, Button) and item.widget.rebinds:
                rebind(self._state, item.widget.rebinds, key)
                self._emit(item, "ui:changed", 0)

    def _follow_pointer(self) -> None:
        now, pointer = self._now, self._input.screen_pointer
        if now.dragged not in self._enabled or not self._input.is_taken("click"):
            now.dragged = None
        if now.dragged is not None:
            self._drag(self._enabled[now.dragged])
        elif (item := layout.item_at(self._trees, pointer)) is not None:
            clicked = self._input.take("click")
            self._input.take("right_click")
            if item.node not in self._enabled:
                return
            # In a menu that scrolls, that would move the widget from under the pointer.
            if clicked or (now.pointer not in (None, pointer) and not self._scrolls(item)):
                _move_focus(now, self._trees, item.node)
            if clicked and isinstance(item.widget, Slider):
                now.dragged = item.node
                self._drag(item, starting=True)
            elif clicked:
                self._press(item)

    def _drag(self, item: Item, starting: bool = False) -> None:
        if not isinstance(slider := item.widget, Slider):
            return
        track, x = layout.track_of(item.rect, slider), self._input.screen_pointer.x
        if starting and x < track.left - slider.text_size:  # On its caption.
            self._now.dragged = None
            return
        share = min(max((x - track.left) / max(track.right - track.left, 1), 0), 1)
        amount = share * (slider.max - slider.min)
        if slider.step and share < 1:
            amount = (amount / slider.step + 0.5) // 1 * slider.step
        self._slide(item, slider, slider.min + amount)

    def _follow_shortcuts(self) -> None:
        for item in reversed(self._enabled.values()):
            if isinstance(item.widget, Button) and self._input.take(item.widget.shortcut):
                self._press(item)

    def _follow_keys(self) -> None:
        node = focused(self._now.focuses, self._trees)
        if node is None:
            self._now.repeating = None
            return
        item = self._enabled[node]
        if self._input.take("accept"):
            self._press(item)
        if self._input.wheel and self._scrolls(item):
            item = self._turn_wheel(item)
        for name in self._directions():
            direction, widget = DIRECTIONS[name], item.widget
            if direction.x and isinstance(widget, Slider):
                step = widget.step or (widget.max - widget.min) / _SMOOTH_STEPS
                self._slide(item, widget, widget.value + direction.x * step)
            else:
                item = neighbour(self._menu_of(item).focusable(), item, direction)
                _move_focus(self._now, self._trees, item.node)

    def _menu_of(self, item: Item) -> Tree:
        return next(tree for tree in self._trees if item in tree.items)

    def _scrolls(self, item: Item) -> bool:
        return any(self._menu_of(item).overflows(self._view, axis) for axis in (0, 1))

    def _turn_wheel(self, item: Item) -> Item:
        items, notches = self._menu_of(item).focusable(), self._input.wheel
        index = items.index(item) - int(math.copysign(math.ceil(abs(notches)), notches))
        item, self._input.wheel = items[min(max(index, 0), len(items) - 1)], 0
        _move_focus(self._now, self._trees, item.node)
        return item

    def _directions(self) -> list[str]:
        """Those just pressed, or one that has been held for long enough to count again."""
        now, steps_in = self._now, self._state.steps_in
        if pressed := [name for name in DIRECTIONS if self._input.take(name)]:
            now.repeating = pressed[-1], steps_in(_REPEAT_DELAY)
            return pressed
        if now.repeating is None or not self._input.is_taken(now.repeating[0]):
            now.repeating = None
            return []
        name, left = now.repeating
        now.repeating = name, left - 1 if left > 1 else steps_in(_REPEAT_PERIOD)
        return [] if left > 1 else [name]

    def _press(self, item: Item) -> None:
        if isinstance(button := item.widget, Button):
            if button.rebinds:
                self._now.awaiting_key = item.node
            elif button.toggle:
                button.on = not button.on
            self._emit(item, "ui:pressed", button.on)

    def _slide(self, item: Item, slider: Slider, value: float) -> None:
        # Rounded, so that three steps of 0.1 make 0.3.
        value = min(max(round(value, 12), slider.min), slider.max)
        if value != slider.value:
            slider.value = value
            self._emit(item, "ui:changed", value)

    def _emit(self, item: Item, name: str, value: float) -> None:
        self._now.signals.append((item.node, name, float(value)))
