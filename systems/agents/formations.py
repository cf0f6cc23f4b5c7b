"""Sending many agents to one point, each to a place of its own."""

import math
from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ecs_keep.components.agents import NavAgent
from ecs_keep.core import KeepError, Node, Pair, Vec2, as_point, checked, checker
from ecs_keep.core.inner import row_of
from ecs_keep.runtime.arrays import Floats, Ints
from ecs_keep.runtime.state import state_of
from ecs_keep.systems.agents.agent_state import Walks
from ecs_keep.systems.agents.places import Ground, Taken
from ecs_keep.systems.agents.verbs import question_of
from ecs_keep.systems.navigation import Options, SceneMap

Formation: TypeAlias = Literal["keep", "box", "line", "circle"]

SPACING = 2.5
"""Between neighbours, in the largest radius."""

_FORMATION = checker(Formation)


class Member(NamedTuple):
    nav_map: SceneMap | None
    position: Vec2
    options: Options


def walk_group(nodes: Iterable[Node], point: Pair, formation: Formation = "keep") -> list[Vec2]:
    """Send each agent to a place of its own round a point, and give those places.

    They stand as they do now with "keep", or form a "box", a "line" abreast or a "circle". A place
    that has no room, or lies behind a wall, is moved. If they cannot reach the point, they form up
    as near it as they can.
    """
    nodes = _checked(nodes)
    goal = as_point(point, "the point", "walk_group")
    formation = checked(_FORMATION, formation, "formation", "walk_group")
    members = {node: Member(*question_of(node)) for node in nodes}
    if not members:
        return []
    places = dict(zip(members, _places([*members.values()], goal, formation), strict=True))
    walks = state_of(nodes[0]).resource(Walks)
    for node, place in places.items():
        walks.begin(row_of(node[NavAgent]), place)
    return [places[node] for node in nodes]


def _checked(nodes: Iterable[Node]) -> list[Node]:
    if isinstance(nodes, Node | str) or not isinstance(nodes, Iterable):
        raise KeepError(f"walk_group takes a list of nodes first, not {nodes!r}.")
    nodes = list(nodes)
    for node in nodes:
        if not isinstance(node, Node):
            raise KeepError(f"walk_group: {node!r} is not a Node.")
        if state_of(node) is not state_of(nodes[0]):
            raise KeepError(f"walk_group: {node} and {nodes[0]} are in different worlds.")
    return nodes


def _places(members: list[Member], goal: Vec2, formation: Formation) -> list[Vec2]:
    """Those whose places in the formation will do have them, and the others take what is left."""
    spacing = SPACING * max(member.options.radius for member in members) or max(
        member.nav_map.frame.cell_width if member.nav_map else 1.0 for member in members
    )
    offsets = _offsets(np.array([member.position for member in members]), goal, formation, spacing)
    parties: dict[tuple[SceneMap, Options, int], list[int]] = {}
    for index, (nav_map, position, options) in enumerate(members):
        if nav_map is not None:
            key = nav_map, options, nav_map.area_at(*position, options)
            parties.setdefault(key, []).append(index)
    places, taken, homeless = [goal] * len(members), Taken(spacing), []
    for (nav_map, options, _), party in parties.items():
        if way := nav_map.find(*members[party[0]].position, *goal, options._replace(partial=True)):
            ground = Ground(nav_map, options, Vec2(*way.points[-1].tolist()), spacing, len(members))
            for index, place in zip(party, ground.check(offsets[party]), strict=True):
                if place is not None and taken.claim(place, options.radius):
                    places[index] = place
                else:
                    homeless.append((index, ground))
    for index, ground in homeless:
        places[index] = ground.spare_place(taken)
    return places


def _offsets(positions: Floats, goal: Vec2, formation: Formation, spacing: float) -> Floats:
    """Each one's place, from the formation's middle. They keep their order, so few ways cross."""
    count = len(positions)
    middle = Vec2(*(math.fsum(axis) / count for axis in positions.T.tolist()))
    offsets: Floats = positions - middle
    if formation == "keep" or count == 1:
        return offsets
    x, y = (goal - middle).normalized() if goal != middle else (1.0, 0.0)
    ahead, aside = offsets[:, 0] * x + offsets[:, 1] * y, offsets[:, 1] * x - offsets[:, 0] * y
    if formation == "circle":
        ahead, aside = _ring(ahead, aside)
    else:
        ahead, aside = _ranks(ahead, aside, count if formation == "line" else _side(count))
    return np.column_stack((ahead * x - aside * y, ahead * y + aside * x)) * spacing


def _side(count: int) -> int:
    return math.isqrt(count - 1) + 1


def _ranks(ahead: Floats, aside: Floats, width: int) -> tuple[Floats, Floats]:
    order: Ints = np.argsort(-ahead, kind="stable")
    ranks = [order[first : first + width] for first in range(0, len(order), width)]
    forward, across = np.empty(len(order)), np.empty(len(order))
    for number, rank in enumerate(ranks):
        forward[rank] = (len(ranks) - 1) / 2 - number
        across[rank[aside[rank].argsort(kind="stable")]] = (
            np.arange(len(rank)) - (len(rank) - 1) / 2
        )
    return forward, across


def _ring(ahead: Floats, aside: Floats) -> tuple[Floats, Floats]:
    count = len(ahead)
    order = np.argsort([*map(math.atan2, aside.tolist(), ahead.tolist())], kind="stable")
    spoke = Vec2(-0.5 / math.sin(math.pi / count), 0.0)
    ring = np.empty((count, 2))
    ring[order] = [spoke.rotated((turn + 0.5) * math.tau / count) for turn in range(count)]
    return ring[:, 0], ring[:, 1]
