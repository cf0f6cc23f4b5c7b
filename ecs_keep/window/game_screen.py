"""A game on the screen, with the tools that the function keys call up."""

import functools
import itertools
import os
import time
from pathlib import Path
from typing import TYPE_CHECKING

from ecs_keep.core import KeepError, Vec2
from ecs_keep.devtools import theme
from ecs_keep.devtools.debug_draw import draw_overlay
from ecs_keep.devtools.inspector import Inspector
from ecs_keep.devtools.inspector.minds import MindRows
from ecs_keep.devtools.profiler_panel import ProfilerPanel
from ecs_keep.devtools.state_stops import Stop, reached
from ecs_keep.devtools.timeline import Timeline
from ecs_keep.devtools.widgets import BODY, BOLD, MONO, PADDING, ROW, Ui, wrapped
from ecs_keep.profiler.recorder import listeners_of
from ecs_keep.render.capture import save_png
from ecs_keep.render.interpolation import Poses
from ecs_keep.render.renderer import Renderer
from ecs_keep.render.view import Area, View
from ecs_keep.systems.ui.menus import awaiting_key
from ecs_keep.window.plain_screen import PlainScreen
from ecs_keep.window.session import Session
from ecs_keep.world import schedule_in, state_in

if TYPE_CHECKING:
    from ecs_keep.render.gpu import Gpu
    from ecs_keep.window.hot_reload import Reloader

_NOTICE_SECONDS = 2.5


class GameScreen(PlainScreen):
    def __init__(self, session: Session, overlay: bool = False, watch: bool = False) -> None:
        super().__init__(session)
        self._overlay = overlay
        self._inspector: Inspector | None = None
        self._profile: ProfilerPanel | None = None
        self._reloader: Reloader | None = None
        self._ui = Ui()
        self._pointer: Vec2 | None = None
        self._view = View(Area(0, 0, 0, 0))
        self._notice, self._notice_left = "", 0.0
        self._picture_wanted = False
        self._timeline = Timeline(session.go_to)
        self._stops: set[Stop] = set()
        self._stopped_at: dict[int, str] = {}
        """The step that reached one of them, and words for it."""
        self._tools = {
            "f1": self._toggle_inspector,
            "f2": self._toggle_overlay,
            "f3": self._toggle_profile,
            "f5": self._restart,
            "f6": self._toggle_pause,
            "f7": self._single_step,
            "f8": self._rewind,
            "f12": self._want_picture,
        }
        session.keep_history()
        session.after_step = self._look_for_stops
        if watch:
            from ecs_keep.window import hot_reload

            self._reloader = hot_reload.Reloader(session)

    @property
    def title(self) -> str:
        return "ecs-keep" if self.session.scene is None else f"{self.session.scene.name} - ecs-keep"

    @property
    def is_typing(self) -> bool:
        return self._inspector is not None and self._inspector.is_typing

    def wants(self, key: str) -> bool:
        """Whether the game has bound a key, or a button of its menu waits for one."""
        state = state_in(self.session.world)
        return bool(state.input.actions_on({key}) or awaiting_key(state))

    def key(self, name: str, down: bool) -> None:
        if name in self._tools and not self.wants(name):
            if down:
                self._tools[name]()
        elif not (down and self._tools_take(name)):
            self._timeline.is_dragged &= name != "mouse_left"
            if down and self.wants(name):
                self._take_over()
            self.session.controls.key(name, down)

    def text(self, typed: str) -> None:
        if self._inspector is not None:
            self._inspector.text(typed)

    def point(self, pointer: Vec2) -> None:
        self._pointer, self._ui.pointer = pointer, pointer / self._ui.scale
        if self._inspector is None:
            self.session.controls.pointer = pointer

    def wheel(self, notches: float) -> None:
        if self._inspector is None:
            self.session.controls.wheel += notches
        else:
            self._inspector.wheel(self._ui.pointer, notches)

    def update(self, elapsed: float) -> None:
        self._notice_left -= elapsed
        if self._reloader is not None and (done := self._reloader.look()):
            self._notify(done)
        if self._profile is not None:
            self._profile.follow(self.session.world)
        if self.session.history is not None:
            self._timeline.follow(self._ui, self.session.history)
        self.session.advance(elapsed)

    def draw(self, gpu: "Gpu", screen: Area, scale: float = 1) -> None:
        world, poses, inspector = self.session.world, self.session.poses(), self._inspector
        ui = self._ui = Ui(self._pointer, scale=scale)
        free = page = ui.in_points(screen)
        if inspector is not None:
            inspector.keep_up(world)
            free = inspector.split(page)[1]
        self._paint(gpu, screen if inspector is None else ui.in_pixels(free), poses, scale)
        # The game hears of the pointer as if no inspector had pushed its view aside.
        self.session.controls.view = self._renderer(scale).view(screen, poses)
        if inspector is not None:
            inspector.draw(ui, page, world, self._view, poses)
        if self._profile is not None:
            self._profile.draw(ui, free)
        self._draw_messages(free.inset(PADDING, PADDING))
        gpu.draw(ui.marks.finish(), screen)
        if self._picture_wanted:
            self._save_picture(gpu, screen)

    def close(self) -> None:
        for each in (self._profile, self._reloader, self.session):
            if each is not None:
                each.close()

    def _paint(self, gpu: "Gpu", area: Area, poses: Poses, scale: float) -> None:
        world, started = self.session.world, time.perf_counter()
        is_first = Renderer not in state_in(world).resources
        renderer = self._renderer(scale)
        followed = self._inspector.followed if self._inspector else None
        overlay = functools.partial(draw_overlay, scale=scale) if self._overlay else None
        try:
            self._view = renderer.paint(gpu, area, poses, overlay, followed=followed)
        except self.session.survives as error:  # From a drawer.
            self.session.report(error)
        if listeners := listeners_of(schedule_in(world)):
            gpu.wait()
            seconds = time.perf_counter() - started
            for samples in listeners:
                samples.add_other(("drawing", started, seconds, renderer.nodes_drawn, is_first))

    def _tools_take(self, name: str) -> bool:
        """A press that the tools use never reaches the game. The inspector uses the whole mouse."""
        inspector, pointer = self._inspector, self._pointer
        if name != "mouse_left" or pointer is None:
            return inspector is not None and (name.startswith("mouse_") or inspector.key(name))
        if inspector is None:
            return self._ui.click(pointer)
        inspector.stop_typing()
        if not self._ui.click(pointer):
            inspector.pick(self.session.world, self._view, pointer)
        return True

    def _toggle_inspector(self) -> None:
        minds = MindRows(self._stops, self._go_to_step)
        self._inspector = None if self._inspector else Inspector(minds, self.session.note_edit)
        if self._inspector is None:
            self.session.controls.pointer = self._pointer

    def _toggle_overlay(self) -> None:
        self._overlay = not self._overlay

    def _toggle_profile(self) -> None:
        if self._profile is not None:
            self._profile.close()
        self._profile = None if self._profile else ProfilerPanel(self.session.world)

    def _restart(self) -> None:
        if self.session.scene is None:
            self._notify("To restart, give play() the build function in place of the World")
            return
        shown: tuple[type[Exception], ...] = (KeepError, *self.session.survives)
        try:
            self.session.restart(self.session.scene)
        except shown as error:
            self.session.report(error)

    def _toggle_pause(self) -> None:
        self._set_halt(not self.session.halt)

    def _single_step(self) -> None:
        self._set_halt(True)
        self.session.step()

    def _rewind(self) -> None:
        history = self.session.history
        if history is None:
            self._notify("There is no rewind in a run that is recorded, replayed or has --steps")
        else:
            self.session.go_to(history.now - round(1 / self.session.world.dt))

    def _go_to_step(self, step: int) -> None:
        history = self.session.history
        if history is None or (turn := history.turn_of(step)) is None:
            self._notify(f"Step {step:,} is not within reach of a rewind")
        else:
            self.session.go_to(turn)

    def _take_over(self) -> None:
        """A key of the game's, while the past is playing, makes that the present."""
        history = self.session.history
        if history is not None and history.is_in_past and not self.session.halt:
            history.take_over()

    def _look_for_stops(self) -> None:
        self._stopped_at, world = {}, self.session.world
        if self._stops and (stop := reached(self._stops, world)):
            self.session.halt = self.session.halt or "player"
            self._stopped_at[world.steps] = f": {stop.name} entered {stop.state}"

    def _set_halt(self, halted: bool) -> None:
        if self.session.is_fault:
            self.session.forget_error()
        self.session.halt = "player" if halted else None
        if halted and self.session.history is not None and self.session.history.trouble:
            self.session.history.checkpoint(at_any_cost=True)

    def _want_picture(self) -> None:
        self._picture_wanted, self._notice_left = True, 0.0

    def _save_picture(self, gpu: "Gpu", screen: Area) -> None:
        self._picture_wanted = False
        names = (Path(f"screenshot-{number}.png") for number in itertools.count(1))
        path = next(name for name in names if not name.exists())
        try:
            save_png(gpu.read((screen.width, screen.height)), path)
        except KeepError as error:
            self._notify(str(error))
        else:
            self._notify(f"Saved {path.absolute()}")

    def _notify(self, notice: str) -> None:
        self._notice, self._notice_left = notice, _NOTICE_SECONDS

    def _draw_messages(self, free: Area) -> None:
        session, ui = self.session, self._ui
        status = self._notice if self._notice_left > 0 else ""
        history, steps = session.history, session.world.steps
        paused = f"Paused after step {steps:,}{self._stopped_at.get(steps, '')}"
        if history is not None and (session.halt or history.is_in_past):
            again = f"Step {steps:,} again. Press a key of the game to take over."
            heading = paused if session.halt else again
            free = self._timeline.draw(ui, free, session.world, history, heading).inset(0, 4)
        elif session.halt and not status:
            status = f"{paused}     F6: go on     F7: one step"
        if status:
            strip, free = free.cut_bottom(ROW + 2 * PADDING)
            width = min(round(BODY.width(status)) + 2 * PADDING, strip.width)
            ui.text(status, ui.panel(strip.centered(width, strip.height)), theme.ACCENT)
        if session.error:
            most = max(free.height // 2 // ROW, 1)
            error = session.error.replace(f"{session.world.assets}{os.sep}", "")
            lines = wrapped(error, free.width - 2 * PADDING, most, MONO)
            box = free.inset(0, 4).cut_bottom((len(lines) + 1) * ROW + 2 * PADDING + 4)[0]
            top, body = ui.panel(box).cut_top(ROW + 4)
            ui.outline(box, theme.WARNING, 2)
            title = "The game has stopped" if session.is_fault else "The game plays on as it was"
            ui.text(title, top, theme.WARNING, BOLD)
            ui.paragraph(lines, body, theme.TEXT, MONO)
