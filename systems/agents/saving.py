"""Walks as a world file holds them: by node, in spawn order, and with no row numbers."""

from operator import attrgetter
from typing import Annotated, Any

import msgspec
import numpy as np

from ecs_keep.components.agents import NavAgent
from ecs_keep.core import BuiltIn, KeepError, Node, Vec2
from ecs_keep.core.inner import row_of
from ecs_keep.runtime.arrays import Floats, Ints
from ecs_keep.runtime.resource import SavedResource
from ecs_keep.systems.agents.agent_state import Walks
from ecs_keep.systems.agents.query_filters import QueryFilter
from ecs_keep.systems.agents.records import (
    ARRIVED,
    NO_ERRAND,
    NONE,
    PARTIAL,
    STEPPING_OUT,
)
from ecs_keep.systems.navigation.grid import TIGHT

Count = Annotated[int, msgspec.Meta(ge=0, le=1 << 62)]
Leg = Annotated[int, msgspec.Meta(ge=TIGHT, le=1 << 62)]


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
    detours: bool = False
    displaced: bool = False
    errand: Annotated[int, msgspec.Meta(ge=NO_ERRAND, le=STEPPING_OUT)] = NO_ERRAND
    returns: Annotated[int, msgspec.Meta(ge=0, le=100)] = 0
    yields: Annotated[int, msgspec.Meta(ge=0, le=1 << 30)] = 0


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


class WalkColumns(msgspec.Struct, BuiltIn):
    """Many `SavedWalk`s, with an array for each field."""

    nodes: list[Node]
    plain: dict[str, Any]
    maps: Ints
    styles: list[SavedStyle]
    style_of: Ints
    lengths: Ints
    points: Floats
    """All the routes end to end, with a row for each waypoint."""


class CapturedWalks(msgspec.Struct, BuiltIn):
    rest: SavedWalks
    walks: WalkColumns


_PLAIN = list(SavedWalk.__struct_fields__[4:])
_WAYPOINT = ["x", "y", "leg", "instant", "to_end"]


class WalkSaver(SavedResource[SavedWalks], saved_as="walks", data=SavedWalks):
    views_others = True

    def snapshot(self) -> SavedWalks:
        walks = self.state.resources.get(Walks)
        return SavedWalks() if walks is None else _snapshot(walks)

    def restore(self, data: SavedWalks) -> None:
        _restore(self.state.resource(Walks), data, _as_columns(data.walks))

    def capture(self) -> SavedWalks | CapturedWalks:
        walks = self.state.resources.get(Walks)
        return SavedWalks() if walks is None else CapturedWalks(_rest(walks, []), _columns(walks))

    def recover(self, data: CapturedWalks) -> None:
        _restore(self.state.resource(Walks), data.rest, data.walks)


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
    return _rest(walks, saved)


def _rest(walks: Walks, saved: list[SavedWalk]) -> SavedWalks:
    floods = [
        SavedFlood(map_entity, SavedStyle(*style), Vec2(x, y), work)
        for (map_entity, style), (x, y, work) in walks.floods.items()
    ]
    maps = list(walks.maps.values())
    return SavedWalks(saved, walks.last_number, maps, floods, walks.driven.snapshot())


def _restore(walks: Walks, data: SavedWalks, columns: WalkColumns) -> None:
    walks.last_number = data.last_number
    walks.driven.restore(data.driven)
    walks.maps = {node.entity: node for node in data.maps}
    walks.floods = {
        (flood.map, _style(flood.style)): (*flood.goal, flood.work) for flood in data.floods
    }
    if columns.nodes:
        _restore_walks(walks, columns)
    walks.awake = True


def _style(saved: SavedStyle) -> QueryFilter:
    return QueryFilter(*msgspec.structs.astuple(saved))


def _columns(walks: Walks) -> WalkColumns:
    rows, records = walks.table.rows(), walks.records
    ends = records["end"][rows].astype(np.int64)
    lengths = np.where(ends > 0, ends - records["next"][rows] + 1, 0)
    kept = np.arange(lengths.sum()) + np.repeat(ends - np.cumsum(lengths), lengths)
    used, style_of = np.unique(records["style"][rows], return_inverse=True)
    return WalkColumns(
        list(map(walks.node, rows.tolist())),
        {name: records[name][rows] for name in _PLAIN},
        records["map"][rows],
        [SavedStyle(*walks.styles.all[number]) for number in used.tolist()],
        style_of,
        lengths,
        np.array([walks.routes.points[name][kept] for name in _WAYPOINT], np.float64).T,
    )


def _as_columns(saved: list[SavedWalk]) -> WalkColumns:
    styles = {style: n for n, style in enumerate(dict.fromkeys(each.style for each in saved))}
    points = [point for each in saved for point in each.route]
    columns = WalkColumns(
        [each.node for each in saved],
        {name: np.array(list(map(attrgetter(name), saved))) for name in _PLAIN},
        np.array([each.map for each in saved], np.int64),
        list(styles),
        np.array([styles[each.style] for each in saved], np.int64),
        np.array([len(each.route) for each in saved], np.int64),
        np.array(points, np.float64).reshape(-1, len(_WAYPOINT)),
    )
    _check(columns)
    return columns


def _restore_walks(walks: Walks, saved: WalkColumns) -> None:
    lengths, count = saved.lengths, len(saved.points)
    start = walks.routes.reserve(count, walks.records)
    records, rows = walks.records, np.array([row_of(node[NavAgent]) for node in saved.nodes])
    for name, column in saved.plain.items():
        records[name][rows] = column
    records["map"][rows] = np.where(np.isin(saved.maps, list(walks.maps)), saved.maps, 0)
    numbers = np.array([walks.styles.number(_style(style)) for style in saved.styles])
    records["style"][rows] = numbers[saved.style_of]
    ends, routed = np.cumsum(lengths), lengths > 0
    records["next"][rows[routed]] = (start + ends - lengths + 1)[routed]
    records["end"][rows[routed]] = (start + ends)[routed]
    pool = walks.routes.points[start : start + count]
    for name, values in zip(_WAYPOINT, saved.points.T, strict=True):
        pool[name] = values
    links_to_last = np.append(np.cumsum(pool["leg"][::-1] > 0)[::-1], 0)
    pool["links_left"] = links_to_last[:-1] - np.repeat(links_to_last[ends], lengths)


def _check(saved: WalkColumns) -> None:
    """Refuse what would send a kernel past the end of an array."""
    plain, radii = saved.plain, np.array([style.radius for style in saved.styles])[saved.style_of]
    places = [plain[name] for name in ("x", "y", "goal_x", "goal_y")]
    is_sound = np.isfinite([*places, radii]).all(axis=0) & (radii >= 0)
    is_sound &= np.isin(plain["ending"], (NONE, ARRIVED, PARTIAL))
    is_sound &= saved.lengths >= np.where(plain["crossing"], 2, plain["ending"] != NONE)
    walk_of = np.repeat(np.arange(len(saved.nodes)), saved.lengths)
    is_sound[walk_of[~np.isfinite(saved.points).all(axis=1)]] = False
    if not is_sound.all():
        raise KeepError(f"{saved.nodes[int(is_sound.argmin())]}: its saved walk makes no sense.")
