"""Small scenes, given in cells of 16 units."""

import itertools
import math

import numpy as np

from ecs_keep import Vec2
from ecs_keep.components import NavAgent, NavCost, NavLink, TileMap
from ecs_keep.verbs import is_walking, walk_to

OUTCOMES = ("arrived", "unreachable", "partial", "stopped", "stuck")
SIGNALS = (*OUTCOMES, "ended", "link_entered", "link_left")


def at(column, row):
    return Vec2(column * 16 + 8.0, row * 16 + 8.0)


def room(world, columns, rows, walls=()):
    """A tile map, and the map that it makes."""
    walls = set(walls)
    lines = ("".join(".#"[(c, r) in walls] for c in range(columns)) for r in range(rows))
    return world.nav_map(world.spawn("floor", TileMap.from_text("\n".join(lines))))


def column_wall(column, rows, gaps=()):
    return [(column, row) for row in range(rows) if row not in gaps]


def zigzag(world, size=96, mud=True):
    """Walls that leave no straight way, and mud that leaves no quick search."""
    walls = [(c, r) for c in range(8, size, 8) for r in range(size) if (r + c) % 24 > 2]
    nav_map = room(world, size, size, walls)
    if mud:
        world.spawn("mud", NavCost(size=(640, 640)), position=at(40, 40))
    return nav_map


def block(nav_map, column, row, blocked=True):
    nav_map.set_blocked(column * 16, row * 16, 16, 16, blocked)


def link(world, start, end, **fields):
    return world.spawn("link", NavLink(start=at(*start), end=at(*end), **fields))


def walker(world, start, goal=None, *others, **fields):
    node = world.spawn("walker", NavAgent(**fields), *others, position=start)
    if goal is not None:
        walk_to(node, goal)
    return node


def listen(node):
    """A list that grows by each signal of a walk that the node hears, without its "nav:"."""
    heard = []
    for name in SIGNALS:
        node.connect(f"nav:{name}", lambda signal, name=name: heard.append(name))
    return heard


def finish(world, node, limit=3000):
    """Step until the walk ends. Gives every place that the node was in, from the first."""
    trail = [node.global_position]
    while is_walking(node):
        assert len(trail) <= limit, "the walk never ended"
        world.step()
        trail.append(node.global_position)
    return trail


def cells_of(trail):
    return {(int(x // 16), int(y // 16)) for x, y in trail}


def length_of(points):
    return sum(itertools.starmap(math.dist, itertools.pairwise(points)))


def least_gap(nodes):
    """The least room between two agents' rims."""
    places = np.array([complex(*node.global_position) for node in nodes])
    radii = np.array([node[NavAgent].radius for node in nodes])
    gaps = abs(places - places[:, None]) - radii - radii[:, None]
    np.fill_diagonal(gaps, math.inf)
    return gaps.min()


def tap(world, action, pointer=(0, 0)):
    """Hold an action for one step."""
    world.input.pointer = pointer
    world.input.press(action)
    world.step()
    world.input.release(action)
