"""Navigation maps: baking them from a scene, and finding routes on them.

The scene's nodes leave footprints, which are rasterized into a baked grid. A query cache keeps a
filtered grid for each size of walker, and a planner runs the kernels on it. `NavMap` is the handle.
Where cells cannot tell whether a disc fits, a second planner asks the walls themselves.
"""

from ecs_keep.components.navigation import NavRegion
from ecs_keep.core import KeepError, Node, Pair, as_point, checked, checker
from ecs_keep.runtime.state import State, state_of
from ecs_keep.runtime.verb import verb
from ecs_keep.systems.navigation.changes import Changes
from ecs_keep.systems.navigation.flow_field import FlowField
from ecs_keep.systems.navigation.maps import Maps, SceneMap, maps_of
from ecs_keep.systems.navigation.nav_map import NavMap
from ecs_keep.systems.navigation.problems import problems
from ecs_keep.systems.navigation.route import Options, Plans, Route, Routes

__all__ = [
    "Changes",
    "FlowField",
    "Maps",
    "NavMap",
    "Options",
    "Plans",
    "Route",
    "Routes",
    "SceneMap",
    "map_of",
    "maps_of",
    "nav_maps",
    "problems",
    "set_blocked",
]

_MAYBE_FLAG = checker(bool | None)


def nav_maps(state: State) -> None:
    """Bring the maps that are in use up to date."""
    if maps := state.resources.get(Maps):
        maps.bake()


def map_of(node: Node, walkable_painted: bool | None = None) -> SceneMap:
    walkable_painted = checked(_MAYBE_FLAG, walkable_painted, "walkable_painted", node)
    if NavRegion in node:
        if walkable_painted:
            raise KeepError(f"{node} is a NavRegion, and walkable_painted is for tile maps.")
        walkable_painted = None
    found = maps_of(state_of(node)).of(node, walkable_painted)
    found.baked.check_size()
    return found


@verb
def set_blocked(node: Node, region: Node | None, corner: Pair, size: Pair, blocked: bool) -> None:
    """Block by hand, or free again, a rectangle of `region`'s map. `corner` is its top left."""
    if not isinstance(region, Node):
        raise KeepError(f"{node}: set_blocked needs the node of a map, not {region or 'nobody'}.")
    x, y = as_point(corner, "set_blocked: the corner", node)
    width, height = as_point(size, "set_blocked: the size", node)
    map_of(region).set_blocked(x, y, width, height, blocked)
