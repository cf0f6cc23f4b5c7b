"""Generated levels, and brute-force rays through them that share no code with the product."""

import itertools
import math

import numpy as np

from ecs_keep import World
from ecs_keep.components import Collider, SpriteShape, TileMap

SIDE, TILE = 14, 16


class Level:
    """Tiles, turned boxes, triangles, fences and barrels, which may overlap."""

    def __init__(self, luck, shapes=8):
        self.world, self.luck = World(), luck
        self.polygons, self.circles, fences = [], [], []
        rows = [[".#"[luck.random() < 0.12] for _ in range(SIDE)] for _ in range(SIDE)]
        self.floor = self.world.spawn("floor", TileMap.from_text("\n".join(map("".join, rows))))
        for row, column in itertools.product(range(SIDE), repeat=2):
            if rows[row][column] == "#":
                corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) + (column, row)
                self.polygons.append(corners * float(TILE))
        for _ in range(shapes):
            place, angle, kind = self.place(), luck.uniform(0, 7), luck.randrange(4)
            points = [(luck.uniform(-25, 25), luck.uniform(-25, 25)) for _ in range(3)]
            wall = SpriteShape(points=points) if kind == 0 else Collider(points=points)
            if kind == 2:
                x, y = luck.uniform(1, 20), luck.uniform(1, 9)
                wall, points = Collider(size=(2 * x, 2 * y)), [(-x, -y), (x, -y), (x, y), (-x, y)]
            cos, sin = math.cos(angle), math.sin(angle)
            corners = np.array(points) @ [[cos, sin], [-sin, cos]] + place
            if kind == 3:
                wall = Collider(radius=luck.uniform(1, 12))
                self.circles.append((*place, wall.radius))
            else:
                (self.polygons if kind else fences).append(corners)
            self.world.spawn("wall", wall, position=place, rotation=angle)
        lines = [*fences, *([*each, each[0]] for each in self.polygons)]
        self.edges = np.array([pair for line in lines for pair in itertools.pairwise(line)])

    def place(self):
        return self.luck.uniform(0, SIDE * TILE), self.luck.uniform(0, SIDE * TILE)

    def open_place(self):
        while True:
            place = self.place()
            in_barrel = any(math.dist(place, (x, y)) < r for x, y, r in self.circles)
            if not in_barrel and not any(inside(each, place) for each in self.polygons):
                return place

    def ray(self, start, angle):
        """How far a ray gets, and whether a barrel stops it."""
        way = np.array([math.cos(angle), math.sin(angle)])
        flat, barrel = ray_to_edges(self.edges, start, angle), math.inf
        for x, y, radius in self.circles:
            to = np.subtract((x, y), start)
            along, aside = to @ way, _cross(way, to)
            if along > 0 and abs(aside) < radius:
                barrel = min(barrel, along - math.sqrt(radius**2 - aside**2))
        return min(flat, barrel), barrel < flat

    def is_clear(self, a, b):
        return self.ray(a, math.atan2(b[1] - a[1], b[0] - a[0]))[0] > math.dist(a, b)


def ray_to_edges(edges, start, angle):
    way = np.array([math.cos(angle), math.sin(angle)])
    to, along = edges[:, 0] - start, edges[:, 1] - edges[:, 0]
    with np.errstate(all="ignore"):
        far, share = _cross(to, along) / _cross(way, along), _cross(to, way) / _cross(way, along)
    return far[(far > 1e-4) & (share >= 0) & (share <= 1)].min(initial=math.inf)


def inside(convex, point):
    sides = _cross(np.roll(convex, -1, axis=0) - convex, point - convex)
    return (sides > 0).all() or (sides < 0).all()


def _cross(a, b):
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
