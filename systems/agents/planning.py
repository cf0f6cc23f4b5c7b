"""Keeps routes true to the maps, and serves the queue for new ones within a budget."""

import numpy as np

from ecs_keep.components.bodies import CharacterBody
from ecs_keep.components.navigation import NavLink
from ecs_keep.core.inner import entity_of
from ecs_keep.runtime.arrays import Floats, Ints
from ecs_keep.systems.agents.agent_state import Walks, groups
from ecs_keep.systems.agents.kernels import invalidation, lookahead, path_queue
from ecs_keep.systems.agents.query_filters import named_map
from ecs_keep.systems.agents.records import BY_KEYS, UNREACHABLE
from ecs_keep.systems.navigation import Changes, Options, Plans, Routes, SceneMap, maps_of
from ecs_keep.systems.navigation.scene_grid import is_map

MOST_BUDGET, LEAST_BUDGET = 360_000, 80_000
"""The work that planning may do in one step. A unit is about that of looking at one cell."""
WORK_PER_AGENT = 40
"""Taken off the budget for each active agent, since a crowd leaves less of the step free."""
BATCH_WORK = 2_000
"""Charged for each batch, so that agents that all differ are spread over steps too."""
DETOURS_SHARE = 16
"""Detours may spend one part in so many of the budget, since their work takes longer."""
WINDOW = 2048
"""The most agents that are looked at in one step."""


def follow_maps(walks: Walks) -> None:
    """Cut the routes that the maps' changes have cut."""
    for entity in walks.maps:
        nav_map = walks.nav_map(entity)
        if (changes := nav_map.take_changes()) is not None:
            _cut_routes(walks, nav_map, changes)
            for key, (x, y, _) in walks.floods.items():
                if key[0] == entity:
                    walks.floods[key] = x, y, 0
    maps_of(walks.state).news_for_walkers = False


def forget_lost_maps(walks: Walks) -> None:
    """Whoever was on a map that has gone looks for another."""
    for entity, node in list(walks.maps.items()):
        if not is_map(node):
            del walks.maps[entity]
            walks.records["map"][walks.records["map"] == entity] = 0


def plan(walks: Walks) -> None:
    """Serve the oldest requests."""
    state, records = walks.state, walks.records
    intervals, points = walks.table["repath_interval"], walks.routes.points
    queue, tickets = path_queue.waiting(
        walks.active, records, points, intervals, walks.now, state.dt
    )
    if not len(queue):
        walks.floods.clear()
        return
    queue = queue[tickets.argsort(kind="stable")[:WINDOW]]
    pick_maps(walks, queue[records["pick_map"][queue]])
    budget = max(MOST_BUDGET - WORK_PER_AGENT * len(walks.active), LEAST_BUDGET)
    floods, walks.floods = walks.floods, {}
    for batch in batches(walks, queue):
        walk = records[batch[0]]
        key = entity, style = int(walk["map"]), walks.styles[walk["style"]]
        flood = floods.get(key)
        if entity not in walks.maps:
            _end_unreachable(walks, batch)
        elif budget > 0:
            nav_map, options = walks.nav_map(entity), style.options()
            starts, goals = path_queue.starts_and_goals(batch, records)
            leads = lead_on(walks, batch, nav_map, options, starts)
            plans = nav_map.plan(starts, goals, options, budget, flood)
            plans = _with_detours(walks, batch, nav_map, options, plans, budget)
            _hand_out(walks, batch, plans.routes, spare=int(leads))
            budget, flood = budget - plans.work - BATCH_WORK, plans.resume
        if flood is not None:
            walks.floods[key] = flood


def _with_detours(
    walks: Walks, rows: Ints, nav_map: SceneMap, options: Options, plans: Plans, budget: int
) -> Plans:
    """Lead those who have been held up round everybody who will not give way to them."""
    records, active, served = walks.records, walks.active, rows[plans.routes.served]
    detours, priorities = records["detours"], records["priority"]
    for priority in sorted(set(priorities[served[detours[served]]].tolist())):
        is_firm = (priorities[active] > priority) & ~records["walking"][active]
        is_firm |= (records["speed"][active] == 0) | (records["driver"][active] == BY_KEYS)
        firm, served = active[is_firm & records["avoids"][active]], rows[plans.routes.served]
        which = detours[served] & (priorities[served] == priority)
        discs = np.column_stack([records[name][firm] for name in ("x", "y", "radius")])
        plans = nav_map.detour(plans, which, discs, options, budget // DETOURS_SHARE)
    return plans


def lead_on(walks: Walks, rows: Ints, nav_map: SceneMap, options: Options, starts: Floats) -> bool:
    """False if no start can need moving."""
    grid = nav_map.grid(options)
    by_centres = not (options.smooth and grid.diagonal)
    if not (by_centres or walks.state.store.count(CharacterBody)):
        return False
    lookahead.lead_on(rows, walks.records, walks.routes.points, grid, by_centres, starts)
    return True


def batches(walks: Walks, rows: Ints) -> list[Ints]:
    """Split agents into those with the same map and style, keeping their order."""
    if len(rows) and path_queue.are_alike(rows, walks.records):
        return [rows]
    keys = walks.records["map"][rows] * len(walks.styles.all) + walks.records["style"][rows]
    return [rows[group] for group in groups(keys)]


def pick_maps(walks: Walks, rows: Ints) -> None:
    """Put agents on the map that they name, or else on the one that they stand in."""
    if not len(rows):
        return
    state, records = walks.state, walks.records
    maps = maps_of(state)
    choices: list[SceneMap | None] = [*maps.all()]
    picks = maps.locate(path_queue.starts_and_goals(rows, records)[0])
    numbers = records["style"][rows]
    for number in set(numbers.tolist()):
        if (style := walks.styles.all[number]).nav_map is not None:
            picks[numbers == number] = len(choices)
            choices.append(named_map(state, style.nav_map))
    choices.append(None)  # For the pick -1.
    entities = np.zeros(len(choices), np.int64)
    for pick in dict.fromkeys(picks.tolist()):
        entities[pick] = _adopt(walks, choices[pick])
    records["map"][rows] = entities[picks]


def _adopt(walks: Walks, nav_map: SceneMap | None) -> int:
    """Start to follow a map's changes, and give its entity."""
    if nav_map is None:
        return 0
    node = nav_map.node
    assert node is not None
    if entity_of(node) not in walks.maps:
        walks.maps[entity_of(node)] = node
        nav_map.take_changes()
        maps_of(walks.state).note_news()
    return entity_of(node)


def _hand_out(walks: Walks, rows: Ints, routes: Routes, spare: int) -> None:
    records = walks.records
    base = walks.routes.reserve(len(routes.points) + spare * len(routes.served), records)
    points, now = walks.routes.points, walks.now
    unreachable, links = path_queue.hand_out(rows, records, points, base, routes, spare, now)
    if unreachable:
        _end_unreachable(walks, rows[routes.served[np.diff(routes.first) == 0]])
    if links:
        nodes, crossed = walks.state.store.nodes, np.flatnonzero(routes.legs > 0)
        instant = [nodes[link][NavLink].instant for link in routes.legs[crossed].tolist()]
        spares = spare * np.searchsorted(routes.first, crossed, side="right")
        points["instant"][base + spares + crossed] = instant


def _end_unreachable(walks: Walks, rows: Ints) -> None:
    for row in rows.tolist():
        walks.end(row, UNREACHABLE)


def _cut_routes(walks: Walks, nav_map: SceneMap, changes: Changes) -> None:
    assert nav_map.node is not None
    records, points, now = walks.records, walks.routes.points, walks.now
    entity, closed = entity_of(nav_map.node), changes.closed
    cell = max(nav_map.frame.cell_width, nav_map.frame.cell_height)
    rows = invalidation.suspects(
        walks.active, records, points, entity, closed, cell, changes.eased, now
    )
    if changes.edges:
        rows = walks.active[
            (records["map"] == entity)[walks.active] & records["walking"][walks.active]
        ]
    for batch in batches(walks, rows):
        options = walks.styles[records["style"][batch[0]]].options()
        grid = nav_map.grid(options)
        invalidation.cut_blocked(batch, records, points, grid, closed, cell, now)
        if grid.diagonal:
            invalidation.cut_at_walls(batch, records, points, nav_map.walls(options), now)
    if changes.links:
        rows = np.flatnonzero((records["map"] == entity) & (records["next"] < records["end"]))
        for row in rows[points["links_left"][records["next"][rows]] > 0].tolist():
            if (at := _first_lost_link(walks, nav_map, row)) is not None:
                invalidation.cut_at(np.array([row]), records, np.array([at]), now)


def _first_lost_link(walks: Walks, nav_map: SceneMap, row: int) -> int | None:
    """A link that it has begun to cross is not lost."""
    walk, points = walks.records[row], walks.routes.points
    for at in range(walk["next"] + walk["crossing"], walk["end"]):
        start, end = points[at - 1], points[at]
        if end["leg"] > 0 and not nav_map.has_link(
            int(end["leg"]), start["x"], start["y"], end["x"], end["y"]
        ):
            return at
    return None
