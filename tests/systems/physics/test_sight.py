import itertools
import math
import random
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecs_keep import KeepError, Vec2, World
from ecs_keep.components import CharacterBody, Collider, NavAgent, Sprite, SpriteShape, TileMap
from ecs_keep.verbs import can_see, nearest_seen, set_tile
from tests.effort import ROUNDS

SIDE = 4
cells = st.sets(st.tuples(st.integers(0, SIDE - 1), st.integers(0, SIDE - 1)), max_size=8)
half_cells = st.tuples(*[st.integers(-2, 2 * SIDE + 2).map(lambda n: Fraction(n, 2))] * 2)


def tile_map(walls, **options):
    rows = ["".join(".#"[(x, y) in walls] for x in range(SIDE)) for y in range(SIDE)]
    return TileMap.from_text("\n".join(rows), **options)


def sees(world, a, b, mask=1):
    return can_see(world.spawn("looker", position=a), b, mask)


def is_blocked(walls, a, b):
    """In exact fractions: can the line not be nudged clear, to one side or the other, anywhere?"""
    dx, dy = b[0] - a[0], b[1] - a[1]
    crossings = {
        (line - start) / change
        for start, change in ((a[0], dx), (a[1], dy))
        for line in range(SIDE + 1)
        if change
    }
    stops = sorted({t for t in crossings if 0 < t < 1} | {Fraction(0), Fraction(1)})
    tiny = Fraction(1, 10**6)

    def walled(t, side):
        x, y = a[0] + dx * t - dy * side * tiny, a[1] + dy * t + dx * side * tiny
        return (math.floor(x), math.floor(y)) in walls

    def walled_near(t, side):
        return any(
            walled(t + shift * tiny, side)
            for shift in (-100, Fraction(-1, 100), Fraction(1, 100), 100)
        )

    middles = [(t0 + t1) / 2 for t0, t1 in itertools.pairwise(stops)]
    return any(walled_near(t, 1) and walled_near(t, -1) for t in middles + stops[1:-1])


@settings(max_examples=75 * ROUNDS)
@given(
    cells,
    st.lists(st.tuples(half_cells, half_cells), min_size=10, max_size=10),
    st.sampled_from([16, 0.3]),
)
def test_tiles_match_exact_geometry(walls, lines, size):
    world = World()
    world.spawn("floor", tile_map(walls, tile_size=size), position=(size, -size))
    for a, b in lines:
        start, end = (((float(x) + 1) * size, (float(y) - 1) * size) for x, y in (a, b))
        clear = a == b or not is_blocked(walls, a, b)
        assert sees(world, start, end) == sees(world, end, start) == clear
        assert (world.raycast(start, end) is None) == clear


def test_no_line_slips_between_two_maps_that_meet(world):
    world.spawn("one", TileMap.from_text("#"))
    assert sees(world, (0, 32), (32, 0))
    world.spawn("two", TileMap.from_text("#"), position=(16, 16))
    assert not sees(world, (0, 32), (32, 0))


def test_masks_and_collision_pick_the_tile_maps(world):
    tiles = world.spawn("floor", TileMap.from_text(".#."))[TileMap]
    tiles.layer = 4
    assert (sees(world, (8, 8), (40, 8), 3), sees(world, (8, 8), (40, 8), 4)) == (True, False)
    tiles.collision = False
    assert sees(world, (8, 8), (40, 8), 4)


NOTCHED = [(-10, -10), (10, -10), (10, 10), (0, 0), (-10, 10)]


@pytest.mark.parametrize(
    ("wall", "rotation", "a", "b", "clear"),
    [
        (Collider(size=(20, 20)), 0, (-30, 0), (30, 0), False),
        (Collider(size=(20, 20)), 0, (-30, 10), (30, 10), True),
        (Collider(size=(20, 20)), 0, (0, 20), (20, 0), True),
        (Collider(size=(20, 20)), 0, (-20, -20), (20, 20), False),
        (Collider(size=(20, 20)), 0, (-10, 0), (10, 0), False),
        (Collider(size=(20, 20)), 0, (-30, 0), (-10, 0), True),
        (Collider(size=(20, 20)), 0, (-30, 0), (5, 0), True),
        (Collider(size=(20, 20)), math.pi / 4, (-30, 12), (30, 12), False),
        (Collider(size=(20, 20), solid=False), 0, (-30, 0), (30, 0), True),
        (Collider(radius=10), 0, (-30, 10), (30, 10), True),
        (Collider(radius=10), 0, (-30, 9.9), (30, 9.9), False),
        (Collider(points=NOTCHED), 0, (0, 1), (0, 30), True),
        (Collider(points=NOTCHED), 0, (-30, 5), (0, 5), False),
        (SpriteShape(points=[(0, -9), (5, 0), (0, 9)]), 0, (-30, 0), (30, 0), False),
        (SpriteShape(points=[(0, -9), (5, 0), (0, 9)]), 0, (5, -30), (5, 30), True),
        (SpriteShape(points=[(0, -9), (5, 0), (0, 9)]), 0, (-30, 9), (30, 9), True),
        (SpriteShape(points=NOTCHED, closed=True), 0, (-20, -20), (-5, -5), False),
        (SpriteShape(points=NOTCHED, closed=True), 0, (-5, -5), (5, -5), True),
        (SpriteShape(points=NOTCHED, collide=False), 0, (-30, -5), (30, -5), True),
    ],
)
def test_shapes(world, wall, rotation, a, b, clear):
    node = world.spawn("wall", wall, rotation=rotation)
    assert sees(world, a, b) == sees(world, b, a) == clear
    node.visible = False
    assert sees(world, a, b)


def test_walkers_hide_nothing(world):
    world.spawn("body", Collider(), CharacterBody())
    world.spawn("agent", Collider(), NavAgent())
    world.spawn("legs", NavAgent(moves="parent"), parent=world.spawn("carried", Collider()))
    assert sees(world, (-99, 0), (99, 0))


def test_a_wall_follows_its_parent_among_many(world):
    for index in range(50):
        world.spawn("post", Collider(size=(4, 4)), position=(index * 50, 500))
    cart = world.spawn("cart", position=(0, 200))
    world.spawn("load", Collider(), parent=world.spawn("bed", parent=cart))
    assert sees(world, (-99, 0), (99, 0))
    cart.position = (0, 0)
    assert not sees(world, (-99, 0), (99, 0))


def test_raycast_gives_the_first_wall(world):
    floor = world.spawn("floor", TileMap.from_text("....#"))
    assert world.raycast((8, 8), (1e9, 8)) == (floor, pytest.approx((64, 8)), (-1, 0))
    barrel = world.spawn("barrel", Collider(radius=5), position=(40, 12))
    hit = world.raycast((8, 8), (200, 8))
    assert (hit.node, *hit.point, *hit.normal) == (barrel, *map(pytest.approx, (37, 8, -0.6, -0.8)))
    crate = world.spawn("crate", Collider(size=(4, 40)), position=(20, 8))
    assert world.raycast((8, 8), (200, 8)) == (crate, pytest.approx((18, 8)), (-1, 0))
    assert world.raycast((20, 8), (200, 8)).node is barrel


def test_nearest_seen_passes_over_the_hidden(world):
    world.spawn("wall", Collider(size=(2, 20)), position=(5, 0))
    world.spawn("near", position=(10, 0), groups=["prey"])
    far = world.spawn("far", position=(-50, 0), groups=["prey"])
    assert nearest_seen(world.spawn("hunter"), "prey", 1) is far


def test_picking(world):
    sign = world.spawn("sign", Sprite(size=(10, 20), anchor=(0.5, 1)), groups=["signs"])
    pool = world.spawn("pool", Collider(radius=6, solid=False), position=(0, -20))
    world.spawn("ghost", Sprite(size=(99, 99)), visible=False)
    assert world.nodes_at((0, -16)) == [sign, pool]
    assert world.nodes_at((0, -16), group="signs") == [sign]
    assert world.nodes_at((0, 1)) == []
    assert world.nodes_in_rect((5, 5), (-5, -20)) == [sign, pool]
    assert world.nodes_in_circle((0, -30), 10) == [pool]
    assert world.nodes_in_circle((0, -30), 99, group="nobody") == []


@pytest.mark.parametrize("far", [1e5, 1e9, 1e17, 1.7e308])
@pytest.mark.parametrize("wall", ["tiles", "collider"])
def test_a_ray_from_afar_meets_the_first_wall(world, far, wall):
    if wall == "tiles":
        node = world.spawn(wall, TileMap.from_text("....\n.#.#\n...."))
    else:
        node = world.spawn(wall, Collider(size=(16, 16)), position=(24, 24))
    assert world.raycast((-far, 24), (far, 30)) == (node, pytest.approx((16, 27), 1e-3), (-1, 0))
    assert world.raycast((24, far), (24, -far)) == (node, pytest.approx((24, 32)), (0, 1))
    assert world.raycast((-far, 40), (far, 42)) is None
    assert not sees(world, (-far, 24), (far, 30)) and sees(world, (0, 0), (far, -far))


def test_maps_far_apart_cost_no_more_than_their_tiles(world):
    world.spawn("here", TileMap.from_text("#."))
    there = world.spawn("there", TileMap.from_text("#"), position=(2**40, 0))
    assert world.raycast((24, 8), (2**41, 8)).node is there


def test_a_shot_hits_bodies_and_agents_but_not_the_ignored(world):
    archer = world.spawn("archer", CharacterBody())
    world.spawn("bow", Collider(size=(2, 2)), parent=archer, position=(12, 0))
    knight = world.spawn("knight", CharacterBody(size=(10, 10)), position=(50, 0))
    world.spawn("ghost", CharacterBody(layer=2), position=(30, 0))
    squire = world.spawn("squire", NavAgent(radius=5), position=(70, 0))
    wall = world.spawn("wall", TileMap.from_text("#"), position=(90, -8))

    def shot(*ignore, **options):
        return world.raycast((0, 0), (1e9, 0), ignore=[archer, *ignore], **options)

    assert shot() == (wall, pytest.approx((90, 0)), (-1, 0))
    assert shot(bodies=True) == (knight, pytest.approx((45, 0)), (-1, 0))
    assert shot(knight, bodies=True) == (squire, pytest.approx((65, 0)), (-1, 0))
    assert shot(knight, squire, wall, bodies=True) is None
    assert world.raycast((0, 0), (99, 0), bodies=True).node.name == "bow"
    with pytest.raises(KeepError, match="raycast: ignore must be a list of nodes"):
        world.raycast((0, 0), (9, 0), ignore=archer)


def test_walls_follow_every_kind_of_change(world):
    """Against a world that is built afresh."""
    luck = random.Random(0)

    def place():
        return luck.uniform(0, 99), luck.uniform(0, 99)

    def wall():
        points = [place() for _ in range(luck.choice([0, 0, 3, 7]))]
        radius = luck.choice([None, 6])
        shape = Collider(size=(9, 4), radius=radius, points=[(x / 5, y / 5) for x, y in points])
        return world.spawn("wall", shape, position=place())

    floor = world.spawn("floor", TileMap.from_text("......\n" * 6))
    changes = [
        lambda node: setattr(node, "position", place()),
        lambda node: setattr(node, "scale", (1, luck.choice([1, 2]))),
        lambda node: setattr(node, "visible", not node.visible),
        lambda node: setattr(node[Collider], "solid", not node[Collider].solid),
        lambda node: (
            node.remove(CharacterBody) if CharacterBody in node else node.add(CharacterBody())
        ),
        lambda node: (node.despawn(), wall()),
        lambda node: wall(),
        lambda node: set_tile(floor, "walls", luck.randrange(6), 2, luck.choice([None, 1])),
        lambda node: setattr(floor, "position", (luck.uniform(0, 9), 0)),
    ]
    wall()
    for _ in range(60):
        for _ in range(3):
            luck.choice(changes)(luck.choice(list(world.query(Collider)))[0])
        fresh = world.clone()
        for a, b in [(place(), place()) for _ in range(8)]:
            assert repr(world.raycast(a, b)) == repr(fresh.raycast(a, b))


def test_picking_follows_sprites_as_they_change(world):
    luck = random.Random(0)
    nodes = [world.spawn("n", Sprite(size=(4, 4)), position=(9 * n, 0)) for n in range(40)]
    for node in luck.choices(nodes, k=40):
        size = node[Sprite].size = luck.uniform(1, 30), luck.uniform(1, 30)
        node[Sprite].anchor, node.rotation = (-1, 2), luck.uniform(0, 7)
        node.position, node.scale = (luck.uniform(0, 300), 0), (3, 3)
        for share, covers in [(0.99, True), (1.01, False)]:
            corner = Vec2(6 * size[0], -6 * size[1]).rotated(node.rotation) * share
            assert (node in world.nodes_at(node.position + corner)) == covers
