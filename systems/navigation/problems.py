"""What will go wrong with a scene's maps and links."""

from collections.abc import Iterator

from ecs_keep.components.agents import NavAgent
from ecs_keep.components.navigation import NavLink, NavRegion
from ecs_keep.core import KeepError, Node, Vec2
from ecs_keep.core.inner import placement_of
from ecs_keep.runtime.problem import Problem, problem
from ecs_keep.runtime.state import State
from ecs_keep.systems.navigation.grid import WALL
from ecs_keep.systems.navigation.maps import SceneMap, maps_of


def problems(state: State) -> Iterator[Problem]:
    if not (
        state.store.count(NavRegion) or state.store.count(NavLink) or state.store.count(NavAgent)
    ):
        return
    maps = []
    for found in maps_of(state).all():
        try:
            found.baked.check_size()
        except KeepError as error:
            yield Problem(found.node, str(error))
        else:
            maps.append(found)
    for node, link in state.store.all(NavLink):
        if fault := _fault(node, link, maps):
            yield problem(node, fault)


def _fault(node: Node, link: NavLink, maps: list[SceneMap]) -> str | None:
    ends = {
        "start": placement_of(node).to_world(link.start),
        "end": placement_of(node).to_world(link.end),
    }
    for name, point in ends.items():
        if not any(found.frame.cell(*point) for found in maps):
            return (
                f"its NavLink's {name}, at {_place(point)}, is off the map, so no route will take "
                "it. Move it onto a map; both ends are relative to the node."
            )
    holding = [found for found in maps if all(found.frame.cell(*end) for end in ends.values())]
    if not holding:
        return (
            "its NavLink's ends are on different maps, and a route stays on one, so none will "
            "take it. Cover both ends with one NavRegion."
        )
    for name, point in ends.items():
        if link.enabled and all(_is_wall(found, point) for found in holding):
            return (
                f"its NavLink's {name}, at {_place(point)}, is in a wall, so no route will take "
                "it. Move it onto open floor."
            )
    return None


def _is_wall(nav_map: SceneMap, point: Vec2) -> bool:
    baked = nav_map.refresh()
    return baked.cells.item(baked.frame.cell(*point)) == WALL


def _place(point: Vec2) -> str:
    return f"({point.x:g}, {point.y:g})"
