"""A game as a Gymnasium environment. It needs the extra `gym`."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from ecs_keep.core import KeepError, as_number, as_text, as_whole
from ecs_keep.saves import lost_callbacks
from ecs_keep.scenes import scene_of
from ecs_keep.window import screenshot
from ecs_keep.world import World, state_in

__all__ = ["KeepEnv"]


class KeepEnv(gymnasium.Env[Any, Any]):
    """Each choice holds one of `actions` for `repeat` steps: a name, several at once, or None.

    `observe`, `reward` and `done` are functions of the world. An observation is an array of
    float32, unless `observation_space` says otherwise. An episode is cut after `max_steps` choices.
    """

    def __init__(
        self,
        build: Callable[[World], object],
        actions: Sequence[str | Iterable[str] | None],
        observe: Callable[[World], Any],
        reward: Callable[[World], float],
        done: Callable[[World], object],
        *,
        repeat: int = 1,
        max_steps: int | None = None,
        observation_space: spaces.Space[Any] | None = None,
        render_mode: str | None = None,
        size: Sequence[int] = (640, 360),
    ) -> None:
        for name, function in {"observe": observe, "reward": reward, "done": done}.items():
            if not callable(function):
                raise KeepError(f"KeepEnv: {name} must be a function of the world.")
        if isinstance(actions, str) or not actions:
            raise KeepError('KeepEnv: actions must be a list, such as [None, "left", "right"].')
        if as_whole(repeat, "KeepEnv: repeat") < 1:
            raise KeepError(f"KeepEnv: repeat must be 1 or more, not {repeat}.")
        if render_mode not in (None, "rgb_array"):
            raise KeepError(f'KeepEnv: render_mode is "rgb_array" or None, not {render_mode!r}.')
        self._scene, self._choices = scene_of(build), list(map(_held_by, actions))
        self._observe, self._reward, self._done = observe, reward, done
        self._repeat, self._max_steps, self._size = repeat, max_steps, size
        self._held: frozenset[str] = frozenset()
        self._steps = 0
        self._build(0)
        self._is_plain = observation_space is None
        self.observation_space = observation_space or _box_like(self._observation())
        self.action_space = spaces.Discrete(len(self._choices))
        self.render_mode = render_mode
        self.metadata = self.metadata | {"render_fps": max(round(1 / self.world.dt / repeat), 1)}

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 60}  # noqa: RUF012

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """A seed builds the scene with it. With none, the last one begins again, with new luck."""
        super().reset(seed=seed)
        if seed not in (None, self._seed) or not self._go_back():
            self._build(self._seed if seed is None else seed)
        if seed is None:
            self.world.random.seed(int(self.np_random.integers(2**63)))
        self._held, self._steps = frozenset(), 0
        return self._observation(), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """The reward is the sum over the steps that the choice is held for."""
        if not self.action_space.contains(action):
            raise KeepError(f"KeepEnv: choose from 0 to {len(self._choices) - 1}, not {action!r}.")
        world, held = self.world, self._choices[int(action)]
        for name in self._held - held:
            world.input.release(name)
        for name in held:
            world.input.press(name)
        self._held, self._steps = held, self._steps + 1
        reward, is_over = 0.0, False
        for _ in range(self._repeat):
            world.step()
            reward += as_number(self._reward(world), "KeepEnv: the reward")
            if is_over := bool(self._done(world)) or world.has_quit:
                break
        return self._observation(), reward, is_over, self._steps == self._max_steps, {}

    def render(self) -> Any:
        """With `render_mode="rgb_array"`, the picture as rows of pixels."""
        return np.array(screenshot(self.world, self._size)) if self.render_mode else None

    def _build(self, seed: int) -> None:
        self.world = self._scene.new_world(seed)
        self._seed, self._start = seed, self.world.snapshot()
        self._scenes = state_in(self.world).scene_changes

    def _go_back(self) -> bool:
        """False if the episode dropped systems or callbacks, which no snapshot can bring back."""
        state = state_in(self.world)
        if state.scene_changes != self._scenes:
            return False
        self.world.restore(self._start)
        state.quitting = False
        return not any(lost_callbacks.problems(state))

    def _observation(self) -> Any:
        seen = self._observe(self.world)
        if not self._is_plain:
            return seen
        try:
            return np.array(seen, np.float32, ndmin=1)
        except (TypeError, ValueError):
            raise KeepError(
                f"KeepEnv: observe gave {seen!r}. Give numbers, or pass an observation_space."
            ) from None


def _held_by(choice: str | Iterable[str] | None) -> frozenset[str]:
    names: Any = choice if isinstance(choice, list | tuple | set | frozenset) else [choice]
    return frozenset(as_text(name, "KeepEnv: an action") for name in names if name is not None)


def _box_like(observation: Any) -> spaces.Box:
    largest = float(np.finfo(np.float32).max)
    return spaces.Box(-largest, largest, observation.shape, np.float32)
