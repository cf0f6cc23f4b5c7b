"""The strip that shows where in its last minute a game is, and moves it."""

import functools
from collections.abc import Callable

from ecs_keep.devtools import theme
from ecs_keep.devtools.history import History
from ecs_keep.devtools.widgets import BOLD, PADDING, ROW, SMALL, Ui
from ecs_keep.render.view import Area
from ecs_keep.world import World

_WIDTH = 620
_HEIGHT = 3 * ROW + 2 * PADDING + 6
_BUTTON_WIDTH = 50


class Timeline:
    def __init__(self, go_to: Callable[[int], object]) -> None:
        self.is_dragged = False
        self._go_to = go_to
        self._bar = Area(0, 0, 1, 0)

    def follow(self, ui: Ui, history: History) -> None:
        """Call each frame, with the tools as they were last drawn."""
        if self.is_dragged and ui.pointer is not None:
            share = min(max((ui.pointer.x - self._bar.left) / max(self._bar.width, 1), 0), 1)
            turn = history.first + round(share * (history.end - history.first))
            if turn != history.now:
                self._go_to(turn)

    def draw(self, ui: Ui, free: Area, world: World, history: History, status: str) -> Area:
        """At the foot of an area. Gives the rest."""
        strip, free = free.cut_bottom(_HEIGHT)
        heading, rest = ui.panel(strip.centered(min(_WIDTH, strip.width), _HEIGHT)).cut_top(ROW)
        foot, bar = rest.cut_bottom(ROW)
        heading = ui.text(status, heading, theme.ACCENT, BOLD)
        if history.is_in_past:
            ago = f"{(history.end - history.now) * world.dt:.2f} s ago"
            ui.text(ago, heading, theme.TEXT, align=1)
        self._draw_bar(ui, bar, history)
        second = round(1 / world.dt)
        for label, turns in (("-5 s", -5 * second), ("-1 s", -second), ("-1", -1), ("+1", 1)):
            box, foot = foot.cut_left(_BUTTON_WIDTH)
            ui.chip(label, box.cut_right(4)[1], functools.partial(self._go_to, history.now + turns))
        differs = history.differs_from
        if differs is not None and differs <= world.steps:
            ui.text(f"Unlike the first time since step {differs:,}", foot, theme.VALUE, SMALL, 1)
        elif history.trouble:
            ui.text(history.trouble, foot, theme.WARNING, SMALL, 1)
        else:
            ui.text("F6: go on    F7: one step    F8: back a second", foot, theme.DIM, SMALL, 1)
        return free

    def _draw_bar(self, ui: Ui, area: Area, history: History) -> None:
        self._bar, span = area, history.end - history.first
        track = area.centered(area.width, 6)
        done = round(track.width * (history.now - history.first) / span) if span else track.width
        ui.fill(track, theme.RAISED)
        ui.fill(track.cut_left(done)[0], theme.ACCENT)
        ui.fill(Area(track.left + done - 2, track.top - 4, 4, 14), theme.TEXT)
        ui.button(area, functools.partial(setattr, self, "is_dragged", True))
