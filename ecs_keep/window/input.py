"""Turns the real keys, buttons and pointer into a world's input."""

from ecs_keep.core import Vec2
from ecs_keep.render.view import View
from ecs_keep.runtime.state import Resource, State
from ecs_keep.systems.ui.layout import has_ui


class _Fed(Resource):
    """Marks a world that knows the real keys. It is forgotten when a game is restored."""


class Controls:
    """Gathers what the player does between steps. Keys go by the names that `bind` takes."""

    def __init__(self) -> None:
        self.pointer: Vec2 | None = None
        """In screen pixels. None until it has been in the window."""
        self.view: View | None = None
        """The one that the player is looking at."""
        self.wheel = 0.0
        self.tilt = Vec2()
        self._down: set[str] = set()
        self._events: list[tuple[str, bool]] = []

    def key(self, name: str, down: bool) -> None:
        self._events.append((name, down))

    def skip(self, state: State) -> None:
        """In place of `feed`, for a step whose input comes from elsewhere."""
        for name, down in self._events:
            (self._down.add if down else self._down.discard)(name)
        self._events, self.wheel = [], 0.0
        state.resources.pop(_Fed, None)

    def feed(self, state: State) -> None:
        """Call before each step."""
        player = state.input
        if has_ui(state):
            player.use_for_widgets()
        self._feed_keys(state)
        player.wheel, self.wheel = player.wheel + self.wheel, 0.0
        if player.uses("tilt"):
            player.tilt = self.tilt
        if (view := self.view) is None:
            return
        if player.uses("view_size"):
            player.view_size = view.size
        if self.pointer is not None:
            player.pointer = view.world.from_pixels(self.pointer)
            player.screen_pointer = view.hud.from_pixels(self.pointer)

    def _feed_keys(self, state: State) -> None:
        player = state.input
        if _Fed not in state.resources:
            state.resource(_Fed)
            if state.steps or state.paused:
                player.overrule(self._down)
            else:
                self._events[:0] = [(name, True) for name in sorted(self._down)]
        player.follow_keys()  # The bindings may have changed.
        for name, down in self._events:
            (self._down.add if down else self._down.discard)(name)
            (player.press_key if down else player.release_key)(name)
        self._events.clear()
        if not player.uses("last_key"):
            player.last_key = None
