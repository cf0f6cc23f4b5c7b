"""Slow, plain answers to compare with. Cells are (column, row), and arrays [row, column]."""

import heapq
import itertools
import math

import numpy as np
from hypothesis import strategies as st

from ecs_keep import NavMap
from ecs_keep.components import NavCost, NavRegion

CELL = 16

rngs = st.integers(0, 2**32).map(np.random.default_rng)


def at(column, row):
    return (column + 0.5) * CELL, (row + 0.5) * CELL


def drawn(text, **options):
    """A map from a picture: `#` is blocked, and a digit is a cost."""
    rows = text.split()
    blocked = [[sign == "#" for sign in row] for row in rows]
    cost = [[int(sign) if sign.isdigit() else 1 for sign in row] for row in rows]
    return NavMap.from_array(blocked, CELL, cost=cost, **options)


def region(world, columns, rows, **fields):
    """A region's node, with the map's top left corner at the origin."""
    size = columns * CELL, rows * CELL
    return world.spawn("nav", NavRegion(size=size, **fields), position=(size[0] / 2, size[1] / 2))


def patch(world, column, row, columns, rows, **fields):
    centre = (column + columns / 2) * CELL, (row + rows / 2) * CELL
    ground = NavCost(size=(columns * CELL, rows * CELL), **fields)
    return world.spawn("patch", ground, position=centre)


def block(nav_map, column, row, columns=1, rows=1, blocked=True):
    nav_map.set_blocked(column * CELL, row * CELL, columns * CELL, rows * CELL, blocked)


def picture(nav_map, columns, rows, radius=0):
    """The rows of a map, with a space between them."""
    cells = blocked_cells(nav_map, columns, rows, radius)
    return " ".join("".join("#" if cell else "." for cell in row) for row in cells)


def blocked_cells(nav_map, columns, rows, radius=0):
    return np.array(
        [
            [not nav_map.is_walkable(nav_map.cell_center(c, r), radius) for c in range(columns)]
            for r in range(rows)
        ]
    )


def dijkstra(blocked, cost, start, diagonal=True, links=(), size=(CELL, CELL)):
    """The least cost from a cell to each that it can reach. A link is (from, to, cost)."""

    def is_open(column, row):
        return (
            0 <= row < len(blocked) and 0 <= column < len(blocked[0]) and not blocked[row][column]
        )

    blocked, cost = blocked.tolist(), cost.tolist()
    best, queue = {}, [(0.0, start)]
    while queue:
        so_far, cell = heapq.heappop(queue)
        if cell in best:
            continue
        best[cell], (x, y) = so_far, cell
        for dx, dy in itertools.product((-1, 0, 1), repeat=2):
            allowed = diagonal or not (dx and dy)
            if allowed and is_open(x + dx, y + dy) and is_open(x + dx, y) and is_open(x, y + dy):
                mean = (cost[y][x] + cost[y + dy][x + dx]) / 2
                move = math.hypot(dx * size[0], dy * size[1]) * mean
                heapq.heappush(queue, (so_far + move, (x + dx, y + dy)))
        for source, target, price in links:
            if source == cell and is_open(*target):
                heapq.heappush(queue, (so_far + price, target))
    return best


def gaps_to_walls(blocked, points, size=(CELL, CELL)):
    """For each point and each blocked cell, those round the map too: the gap along each axis."""
    rows, columns = np.nonzero(np.pad(blocked, 1, constant_values=True))
    centres = np.column_stack((columns - 0.5, rows - 0.5)) * size
    return abs(np.asarray(points)[:, None] - centres) - np.divide(size, 2)


def room_at(blocked, points, size=(CELL, CELL)):
    gaps = np.maximum(gaps_to_walls(blocked, points, size), 0)
    return np.hypot(gaps[..., 0], gaps[..., 1]).min(axis=1)


def too_tight(blocked, radius, size=(CELL, CELL)):
    rows, columns = np.indices(blocked.shape).reshape(2, -1)
    room = room_at(blocked, np.column_stack((columns + 0.5, rows + 0.5)) * size, size)
    return blocked | (room.reshape(blocked.shape) < radius)


def along(points, spacing=1.0):
    """Points all along a route."""
    legs = [
        np.linspace(start, end, int(math.dist(start, end) / spacing) + 2)
        for start, end in itertools.pairwise(points)
    ]
    return np.concatenate(legs)


def cost_of(points, cost):
    """Clip each leg to each cell, and add up the pieces at their prices."""
    total = 0.0
    for start, end in itertools.pairwise(np.array(points) / CELL):
        cuts = {0.0, 1.0}
        for a, b in zip(start, end, strict=True):
            borders = range(math.ceil(min(a, b)), math.floor(max(a, b)) + 1)
            cuts |= {(border - a) / (b - a) for border in borders if a != b}
        for early, late in itertools.pairwise(sorted(cuts)):
            column, row = (start + (end - start) * (early + late) / 2).astype(int)
            total += (late - early) * math.dist(start, end) * CELL * cost[row, column]
    return total


def random_ground(rng, largest=20):
    """Scattered cells or slabs, at one price, a few or many."""
    shape = rng.integers(1, largest, 2, endpoint=True)
    blocked = rng.random(shape) < rng.choice([0, 0.03, 0.1, 0.25, 0.35])
    for _ in range(rng.integers(4)):
        (top, left), (height, width) = rng.integers(shape), rng.integers(1, largest // 2, 2)
        blocked[top : top + height, left : left + width] = rng.random() < 0.6
    cost = [
        np.ones(shape),
        np.full(shape, 0.3),
        rng.choice([1, 1, 1, 1, 1, 2, 5], shape),
        rng.choice([0.25, 1, 8, 300], shape),
        rng.uniform(0.1, 3, shape),
    ][rng.choice([0, 0, 0, 1, 2, 3, 4])]
    return blocked, cost


def open_cells(rng, blocked, count):
    cells = np.argwhere(~blocked)[:, ::-1]
    return [tuple(cell) for cell in rng.choice(cells, count).tolist()] if len(cells) else []
