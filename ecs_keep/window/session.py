"""A world in play: stepping it in real time, pausing, restarting, and what went wrong."""

import dataclasses
import sys
import traceback
from collections.abc import Callable
from time import perf_counter
from typing import TYPE_CHECKING, Literal

from ecs_keep.core import KeepError, LoadError, ScriptError
from ecs_keep.core.terminal import say
from ecs_keep.render.interpolation import Columns, Poses, remember
from ecs_keep.render.renderer import Renderer
from ecs_keep.runtime.state import EPSILON
from ecs_keep.scenes import Scene
from ecs_keep.user_code import explain
from ecs_keep.window.input import Controls
from ecs_keep.world import World, state_in, stepper_in

if TYPE_CHECKING:
    from ecs_keep.devtools.history import History
    from ecs_keep.window.audio import Sounds

_LONGEST_FRAME = 0.25
"""Seconds. The game does not make up for a longer stall, such as a window being dragged."""
_STEPPING_TIME = 0.05
"""The seconds of a frame after which no further step begins. The game then runs slow."""
_PROBLEMS_PRINTED = 20


class Session:
    def __init__(
        self,
        scene: Scene | World,
        sounds: "Sounds | None" = None,
        seed: int = 0,
        steps: int | None = None,
        on_world: Callable[[World], object] | None = None,
        fullscreen: bool = False,
    ) -> None:
        self.scene = None if isinstance(scene, World) else scene
        self.world: World
        self.controls = Controls()
        self.halt: Literal["player", "error"] | None = None
        """Why no step is taken. Unlike `world.paused`, the game knows nothing of it."""
        self.error = ""
        self.is_fault = False
        """The error came from a step, and not from a file that could not be taken up."""
        self.survives: tuple[type[Exception], ...] = (ScriptError, LoadError)
        """The errors that pause the game and are shown. Any other ends it."""
        if steps is not None:  # Nobody may be there to go on.
            self.survives = ()
        self.history: History | None = None
        self.after_step: Callable[[], object] | None = None
        """Called after each that moves the clock on."""
        self._sounds, self._on_world = sounds, on_world
        self._seed, self._steps = seed, steps
        self._problems_printed: set[str] = set()
        self._steps_left: int | None
        self._owed = 0.0
        self._before: Columns | None = None
        if isinstance(scene, World):
            scene.fullscreen |= fullscreen
        self._begin(scene if isinstance(scene, World) else self._built(scene, fullscreen))

    @property
    def over(self) -> bool:
        return self.world.has_quit or self._steps_left == 0

    def advance(self, elapsed: float) -> None:
        """Take the steps that have fallen due in so many seconds, and make them heard."""
        if not self.halt:
            self._take_steps(elapsed)
        if self._sounds is not None:
            self._sounds.follow(state_in(self.world), elapsed, bool(self.halt))

    def _take_steps(self, elapsed: float) -> None:
        dt, deadline = self.world.dt, perf_counter() + _STEPPING_TIME
        pace = 1 if self.world.paused else self.world.time_scale  # Menus keep their own speed.
        self._owed += min(elapsed, _LONGEST_FRAME) * pace
        while self._owed >= dt - EPSILON and not (self.over or self.halt):
            self._owed -= dt
            self.step()
            if perf_counter() > deadline:
                self._owed = min(self._owed, dt)
                return

    def step(self) -> None:
        state, steps = state_in(self.world), self.world.steps
        is_repeat = self.history is not None and self.history.is_in_past
        (self.controls.skip if is_repeat else self.controls.feed)(state)
        self._before = remember(state.store.transforms)
        if self._steps_left:
            self._steps_left -= 1
        try:
            (self.history or self.world).step()
        except self.survives as error:
            self.report(error)
            self.halt, self.is_fault = self.halt or "error", True
        if is_repeat and self.history is not None and not self.history.is_in_past:
            self.halt = self.halt or "player"  # Who may not have a hand on the keys.
        if self.after_step is not None and state.steps == steps + 1:
            self.after_step()

    def keep_history(self) -> None:
        """From now on, and of each new world. Not of a run that is recorded, replayed or timed."""
        from ecs_keep.devtools.history import History

        if self._steps is None and stepper_in(self.world).before_step is None:
            self.history = History(self.world)

    def go_to(self, turn: int) -> None:
        """Halt at a turn of the history."""
        if self.is_fault:
            self.forget_error()
        self.halt, self._before = "player", None
        if self.history is not None:
            self.controls.skip(state_in(self.world))
            try:
                self.history.go_to(turn, self.survives)
            except KeepError as error:
                self.report(error)

    def note_edit(self) -> None:
        if self.history is not None:
            self.history.note_edit()

    def poses(self) -> Poses:
        progress = 1.0 if self.halt else self._owed / self.world.dt
        return Poses(state_in(self.world).store.transforms, self._before, progress)

    def restart(self, scene: Scene) -> None:
        """If the scene fails to build, the old world plays on."""
        world = self._built(scene, self.world.fullscreen)
        self.close()
        self.scene = scene
        self.forget_error()
        self._begin(world)

    def report(self, error: Exception) -> None:
        """Show an error in the window, and on standard error."""
        if isinstance(error, KeepError):
            message = in_full = explain(error)
        else:
            message, in_full = _brief_traceback(error), "".join(traceback.format_exception(error))
        if message != self.error:
            say(in_full, sys.stderr)
        self.error, self.is_fault = message, False

    def forget_error(self) -> None:
        self.error, self.is_fault = "", False
        if self.halt == "error":
            self.halt = None

    def close(self) -> None:
        """Leave the world as it would be had no window shown it."""
        state = state_in(self.world)
        state.on_sound = None
        if self._sounds is not None:
            self._sounds.close()
        if (renderer := state.resources.pop(Renderer, None)) is not None:
            renderer.close()

    def _built(self, scene: Scene, fullscreen: bool) -> World:
        def build(world: World) -> None:
            world.fullscreen = fullscreen  # First, for an options menu to read or overrule.
            scene.build(world)

        return dataclasses.replace(scene, build=build).new_world(self._seed)

    def _begin(self, world: World) -> None:
        # A step is owed at once, or the first frame would show what systems have yet to place.
        self.world, self._owed, self._before = world, world.dt, None
        self._steps_left = self._steps
        state_in(world).on_sound = None if self._sounds is None else self._sounds.play
        self._print_problems()
        if self._on_world is not None:
            self._on_world(world)
        if self.history is not None:
            self.keep_history()

    def _print_problems(self) -> None:
        messages = dict.fromkeys(problem.message for problem in self.world.problems())
        fresh = [message for message in messages if message not in self._problems_printed]
        self._problems_printed.update(fresh)
        for message in fresh[:_PROBLEMS_PRINTED]:
            say(f"Problem: {message}", sys.stderr)
        if len(fresh) > _PROBLEMS_PRINTED:
            say(f"And {len(fresh) - _PROBLEMS_PRINTED} more problems.", sys.stderr)


def _brief_traceback(error: Exception) -> str:
    """The innermost call, and the error. A syntax error tells its own place."""
    calls = [] if isinstance(error, SyntaxError) else traceback.format_tb(error.__traceback__, -1)
    return "".join(calls + traceback.format_exception_only(error)).rstrip()
