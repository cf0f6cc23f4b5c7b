"""What will go wrong with a scene's agents."""

import contextlib
import math
from collections.abc import Iterator

from ecs_keep.components.agents import NavAgent
from ecs_keep.components.bodies import CharacterBody
from ecs_keep.components.navigation import NavObstacle, NavRegion
from ecs_keep.components.paths import PathFollow
from ecs_keep.core import KeepError, Node
from ecs_keep.core.inner import components_of
from ecs_keep.runtime.problem import Problem, problem
from ecs_keep.runtime.state import State
from ecs_keep.systems.agents.agent_state import mover_of
from ecs_keep.systems.agents.verbs import whereabouts
from ecs_keep.systems.navigation import SceneMap


def problems(state: State) -> Iterator[Problem]:
    moved_by: dict[Node, Node] = {}
    for node, agent in state.store.all(NavAgent):
        mover = mover_of(node)
        messages = [*_of_map(node, mover, agent), *_of_settings(node, mover, agent)]
        if agent.moves != "none":
            messages += _of_rivals(node, mover, moved_by.setdefault(mover, node))
        for message in messages:
            yield problem(node, message)


def _of_rivals(node: Node, mover: Node, first_agent: Node) -> Iterator[str]:
    whose = "its" if mover is node else "its parent's"
    if PathFollow in components_of(mover):
        yield (
            f"its NavAgent and {whose} PathFollow both move one node. The follower runs later and "
            "undoes the walk. Drop one, or put them on different nodes."
        )
    if (body := components_of(mover).get(CharacterBody)) is not None and body.driven_by == "keys":
        yield (
            f"its NavAgent and {whose} CharacterBody, which is driven by keys, both move one node. "
            'The keys win, and a walk gets stuck. Set driven_by="script", or drop one.'
        )
    if first_agent is not node:
        yield (
            f"its NavAgent and the NavAgent of {first_agent} both move {mover}, and each will "
            'upset the other\'s walk. Drop one, or give it moves="none".'
        )


def _of_map(node: Node, mover: Node, agent: NavAgent) -> Iterator[str]:
    nav_map, (x, y) = whereabouts(node)
    if nav_map is not None and CharacterBody in components_of(mover) and agent.moves != "none":
        with contextlib.suppress(KeepError):  # A map that is too large is a problem of its own.
            yield from _of_body(mover, agent, nav_map)
    if nav_map is None and agent.nav_map is not None:
        yield (
            f"its NavAgent.nav_map is {agent.nav_map}, which is not a map, so every walk will end "
            "as unreachable. Name a living node that has a NavRegion or a TileMap."
        )
    elif nav_map is None:
        yield (
            f"its NavAgent stands at ({x:g}, {y:g}), in no map, so every walk will end as "
            "unreachable. Move it into a NavRegion or a TileMap, or add one that covers it."
        )


def _of_body(mover: Node, agent: NavAgent, nav_map: SceneMap) -> Iterator[str]:
    body = mover[CharacterBody]
    if body.driven_by == "keys" or nav_map.node is None:
        return
    region, frame = nav_map.node.get(NavRegion), nav_map.frame
    room = max(agent.radius, frame.cell_width / 2, frame.cell_height / 2)
    room += region.clearance if region else 0
    if max(body.size) / 2 > room and nav_map.blocked_count:
        yield (
            f"its CharacterBody is {max(body.size):g} across, but its routes keep only {room:g} "
            "from walls, so it will get stuck on corners. "
            f"Set NavAgent.radius to {math.ceil(body.size.length() / 2)}."
        )


def _of_settings(node: Node, mover: Node, agent: NavAgent) -> Iterator[str]:
    obstacles = components_of(node).get(NavObstacle), components_of(mover).get(NavObstacle)
    if any(obstacles) and agent.moving and any(each and each.enabled for each in obstacles):
        yield (
            "its own NavObstacle is enabled while its NavAgent walks, so it keeps blocking its own "
            "route. Enable the obstacle only while it stands, or use avoidance instead."
        )
    if agent.avoidance and agent.radius == 0:
        yield (
            "its NavAgent has avoidance with radius 0, so it takes up no room. "
            "Set radius to about half its width."
        )
    if agent.moves == "parent" and node.parent is None:
        yield (
            'its NavAgent has moves="parent" and there is no parent, so it moves its own node. '
            'Put it under the node to move, or set moves="self".'
        )
