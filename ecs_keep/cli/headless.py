"""Steps a world with no window, and tells what moved."""

import math
import sys
from collections.abc import Callable

from ecs_keep.cli.reporting import with_progress
from ecs_keep.components import CharacterBody, NavAgent, PathFollow
from ecs_keep.core import Node
from ecs_keep.core.terminal import as_line, say
from ecs_keep.world import World

DEFAULT_STEPS = 600
_MOST_LISTED = 20


def step_flat_out(
    world: World, steps: int, name: str, after_step: Callable[[], object] = lambda: None
) -> None:
    """Stops early if the game quits."""
    for _ in with_progress(steps, name):
        if world.has_quit:
            return
        world.step()
        after_step()


def warn_of_problems(world: World) -> None:
    for problem in world.problems():
        say(f"warning: {problem}", sys.stderr)


class Journey:
    """Where a world's nodes started, to compare with where they end."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._starts = {node: (node.position, node.rotation) for node in world.nodes}

    def summary(self) -> str:
        world = self._world
        movers = [node for node in world.nodes if self._is_mover(node)]
        lines = [self._describe(node) for node in movers[:_MOST_LISTED]] or ["nothing moved"]
        if len(movers) > _MOST_LISTED:
            lines.append(f"and {len(movers) - _MOST_LISTED:,} more")
        return "\n".join([f"after {world.steps} steps ({world.time:.1f} s):", *lines])

    def _is_mover(self, node: Node) -> bool:
        can_move = any(cls in node for cls in (NavAgent, PathFollow, CharacterBody))
        now = node.position, node.rotation
        return can_move or self._starts.get(node, now) != now

    def _describe(self, node: Node) -> str:
        x, y = node.global_position
        degrees = math.degrees(math.remainder(node.global_rotation, math.tau))
        facing = f", facing {degrees:.0f} degrees" if degrees else ""
        return f"{as_line(node.name)} is at ({x:.2f}, {y:.2f}){facing}"
