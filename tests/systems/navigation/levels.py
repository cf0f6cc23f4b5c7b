"""Generated levels as plain data, and walks on them. It runs under release 1.0.0 too."""

import math
import random

from ecs_keep import World
from ecs_keep.components import CharacterBody, Collider, NavAgent, NavRegion, TileMap
from ecs_keep.verbs import is_walking, walk_to

COLUMNS, ROWS, TILE = 22, 15, 16
WIDTH, HEIGHT = COLUMNS * TILE, ROWS * TILE


def generate(seed):
    """Rooms with doors, on cells that may not line up with the tiles, and things lying about."""
    rng = random.Random(seed)
    walls = {(c, r) for c in range(COLUMNS) for r in range(ROWS) if c % 7 == 0 or r % 7 == 0}
    for column, row in ((c, r) for c in range(0, COLUMNS - 1, 7) for r in range(0, ROWS - 1, 7)):
        across, down = rng.randint(1, 5), rng.randint(1, 5)
        if column:
            walls -= {(column, row + down + i) for i in range(rng.choice([0, 1, 1, 2, 2]))}
        if row:
            walls -= {(column + across + i, row) for i in range(rng.choice([0, 1, 1, 2, 2]))}
    margin = rng.choice([0, 0, 3, 5.5])
    return {
        "walls": sorted(walls),
        "margin": margin,
        "cell": rng.choice([4, 8, 8, 10, 16, 16, 24]),
        "things": [_thing(rng) for _ in range(rng.choice([0, 4, 10, 20]))],
    }


def _thing(rng):
    """A circle, or the corners of a box, a fence or a triangle."""
    x, y, turn = rng.uniform(0, WIDTH), rng.uniform(0, HEIGHT), rng.choice([0, rng.random() * 3])
    kind = rng.choice(["circle", "box", "fence", "triangle"])
    if kind == "circle":
        return {"at": (x, y), "radius": rng.uniform(2, 14)}
    wide, tall = rng.uniform(3, 22), 0.5 if kind == "fence" else rng.uniform(3, 14)
    corners = [(-wide, -tall), (wide, -tall), (wide, tall), (-wide, tall)][kind == "triangle" :]
    cos, sin = math.cos(turn), math.sin(turn)
    return {"at": (x, y), "corners": [(a * cos - b * sin, a * sin + b * cos) for a, b in corners]}


def build(level):
    """A world, and its region's node."""
    world, walls = World(), set(map(tuple, level["walls"]))
    rows = ("".join(".#"[(c, r) in walls] for c in range(COLUMNS)) for r in range(ROWS))
    world.spawn("floor", TileMap.from_text("\n".join(rows)))
    for thing in level["things"]:
        shape = Collider(radius=thing.get("radius"), points=thing.get("corners", ()))
        world.spawn("thing", shape, position=thing["at"])
    size = WIDTH + 2 * level["margin"], HEIGHT + 2 * level["margin"]
    region = NavRegion(size=size, cell_size=level["cell"])
    return world, world.spawn("nav", region, position=(WIDTH / 2, HEIGHT / 2))


def walk(level, trips):
    """Each trip's outcome and trail. A trip is a start, a goal, a radius, and whether it has a
    body, which is then the largest square within that radius.
    """
    world, _ = build(level)
    nodes = []
    for start, goal, radius, has_body in trips:
        body = CharacterBody(size=(radius * 1.41,) * 2, driven_by="script", layer=2)
        agent = NavAgent(speed=120, radius=radius, arrive_distance=0.5)
        nodes.append(world.spawn("walker", agent, *[body] * has_body, position=start))
        walk_to(nodes[-1], goal)
    trails = {node: [tuple(node.position)] for node in nodes}
    while (walking := [*filter(is_walking, nodes)]) and world.time < 30:
        world.step()
        for node in walking:
            trails[node].append(tuple(node.position))
    return [(node[NavAgent].outcome, trails[node]) for node in nodes]


def walk_all(levels_and_trips):
    return [walk(level, trips) for level, trips in levels_and_trips]
