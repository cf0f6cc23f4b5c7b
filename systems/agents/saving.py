"""Walks as a world file holds them: by node, in spawn order, and with no row numbers."""

import math
from typing import Annotated

import msgspec
import numpy as np

from ecs_keep.components.agents import NavAgent
from ecs_keep.core import BuiltIn, KeepError, Node, Vec2
from ecs_keep.core.inner import row_of
from ecs_keep.runtime.resource import SavedResource
from ecs_keep.systems.agents.agent_state import Walks
from ecs_keep.systems.agents.query_filters import QueryFilter
from ecs_keep.systems.agents.records import ARRIVED, NONE, PARTIAL, Waypoints

Count = Annotated[int, msgspec.Meta(ge=0, le=1 << 62)]
Leg = Annotated[int, msgspec.Meta(ge=-1, le=1 << 62)]


class SavedStyle(msgspec.Struct, BuiltIn, frozen=True):
    radius: float = 0.0
    smooth: bool = True
    use_links: bool = True
    allow_partial: bool = False
    nav_map: Node | None = None
    costs: tuple[tuple[str, float], ...] = ()


class SavedWalk(msgspec.Struct, BuiltIn):
    """See `records.Walk`."""

    node: Node
    map: Count = 0
    style: SavedStyle = SavedStyle()
    route: list[tuple[float, float, Leg, bool, float]] = []
    """From the start of the present leg: x, y, leg, instant and to_end."""
    walking: bool = False
    number: Count = 0
    arrived_number: Count = 0
    goal_x: float = 0.0
    goal_y: float = 0.0
    new_goal: bool = False
    x: float = 0.0
    y: float = 0.0
    pick_map: bool = False
    ending: Count = NONE
    crossing: bool = False
    astray: bool = False
    settled: bool = False
    ticket: Count = 0
    planned: Count = 0
    anchor_x: float = 0.0
    anchor_y: float = 0.0
    idle: Annotated[int, msgspec.Meta(ge=0, le=1 << 30)] = 0
    lent_rank: float = 0.0
    shove_x: float = 0.0
    shove_y: float = 0.0


class SavedFlood(msgspec.Struct, BuiltIn):
    map: Count
    style: SavedStyle
    goal: Vec2
    work: Count


class SavedWalks(msgspec.Struct, BuiltIn):
    walks: list[SavedWalk] = []
    last_number: Count = 0
    maps: list[Node] = []
    floods: list[SavedFlood] = []
    driven: list[tuple[Node, Vec2]] = []


_PLAIN = list(SavedWalk.__struct_fields__[4:])
_WAYPOINT = ["x", "y", "leg", "instant", "to_end"]


class WalkSaver(SavedResource[SavedWalks], saved_as="walks", data=SavedWalks):
    views_others = True

    def snapshot(self) -> SavedWalks:
        walks = self.state.resources.get(Walks)
        return SavedWalks() if walks is None else _snapshot(walks)

    def restore(self, data: SavedWalks) -> None:
        _restore(self.state.resource(Walks), data)


def _snapshot(walks: Walks) -> SavedWalks:
    rows = walks.table.rows()
    records, points = walks.records[rows], walks.routes.points[_WAYPOINT]
    styles = [SavedStyle(*style) for style in walks.styles.all]
    saved = [
        SavedWalk(
            walks.node(row),
            map_entity,
            styles[style],
            points[first - 1 : end].tolist() if end else [],
            *plain,
        )
        for row, (map_entity, style, first, end), plain in zip(
            rows.tolist(),
            records[["map", "style", "next", "end"]].tolist(),
            records[_PLAIN].tolist(),
            strict=True,
        )
        if map_entity or style or any(plain)
    ]
    floods = [
        SavedFlood(map_entity, SavedStyle(*style), Vec2(x, y), work)
        for (map_entity, style), (x, y, work) in walks.floods.items()
    ]
    maps = list(walks.maps.values())
    driven = [(node, velocity) for node, velocity in walks.driven.items() if node.alive]
    return SavedWalks(saved, walks.last_number, maps, floods, driven)


def _restore(walks: Walks, data: SavedWalks) -> None:
    walks.last_number, walks.driven = data.last_number, dict(data.driven)
    walks.maps = {node.entity: node for node in data.maps}
    walks.floods = {
        (flood.map, _style(flood.style)): (*flood.goal, flood.work) for flood in data.floods
    }
    first = walks.routes.reserve(sum(len(saved.route) for saved in data.walks), walks.records)
    for saved in data.walks:
        _check(saved)
        walk = walks.records[row_of(saved.node[NavAgent])]
        for name in _PLAIN:
            walk[name] = getattr(saved, name)
        walk["map"] = saved.map if saved.map in walks.maps else 0
        walk["style"] = walks.styles.number(_style(saved.style))
        if saved.route:
            walk["next"], walk["end"] = first + 1, first + len(saved.route)
            _restore_route(walks.routes.points[first : walk["end"]], saved)
            first += len(saved.route)
    walks.awake = True


def _style(saved: SavedStyle) -> QueryFilter:
    return QueryFilter(*msgspec.structs.astuple(saved))


def _restore_route(points: Waypoints, saved: SavedWalk) -> None:
    points[_WAYPOINT] = [tuple(point) for point in saved.route]
    points["links_left"] = np.cumsum(points["leg"][::-1] > 0)[::-1]


def _check(saved: SavedWalk) -> None:
    """Refuse what would send a kernel past the end of an array."""
    numbers = [saved.x, saved.y, saved.goal_x, saved.goal_y, saved.style.radius]
    numbers += [number for point in saved.route for number in point]
    if not (
        all(map(math.isfinite, numbers))
        and saved.style.radius >= 0
        and saved.ending in (NONE, ARRIVED, PARTIAL)
        and len(saved.route) >= (2 if saved.crossing else saved.ending != NONE)
    ):
        raise KeepError(f"{saved.node}: its saved walk makes no sense.")
