"""Turns the real keys, buttons and pointer into a world's input."""

from ecs_keep.core import Vec2
from ecs_keep.render.view import View
from ecs_keep.runtime.input import InputState
from ecs_keep.runtime.state import Resource, State


class _Fed(Resource):
    """The actions that keys hold down. As a resource, it is forgotten when a game is restored."""

    actions: frozenset[str] | None = None


class Controls:
    """Gathers what the player does between steps. Keys go by the names that `bind` takes."""

    def __init__(self) -> None:
        self.pointer: Vec2 | None = None
        """In screen pixels. None until it has been in the window."""
        self.view: View | None = None
        """The one that the player is looking at."""
        self.wheel = 0.0
        self._down: set[str] = set()
        self._events: list[tuple[str, bool]] = []

    def key(self, name: str, down: bool) -> None:
        self._events.append((name, down))

    def feed(self, state: State) -> None:
        """Call before each step."""
        player, fed = state.input, state.resource(_Fed)
        if fed.actions is None:
            fed.actions = player.actions_on(self._down) if state.steps else frozenset()
            if state.steps:
                player.overrule(fed.actions)
        self._follow_keys(player, fed)  # The bindings may have changed.
        for name, down in self._events:
            (self._down.add if down else self._down.discard)(name)
            self._follow_keys(player, fed)
        self._events.clear()
        player.wheel, self.wheel = player.wheel + self.wheel, 0.0
        if self.pointer is not None and self.view is not None:
            player.pointer = self.view.world.from_pixels(self.pointer)
            player.screen_pointer = self.view.hud.from_pixels(self.pointer)

    def _follow_keys(self, player: InputState, fed: _Fed) -> None:
        """Only changes are passed on, so a game may press and release actions itself too."""
        before, fed.actions = fed.actions or frozenset(), player.actions_on(self._down)
        for action in fed.actions - before:
            player.press(action)
        for action in before - fed.actions:
            player.release(action)
