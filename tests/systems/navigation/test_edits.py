"""A map that was updated locally, against one built afresh from the same scene."""

import math

import numpy as np
import pytest
from hypothesis import given, settings

from ecs_keep import NavMap, World
from ecs_keep.components import (
    Collider,
    NavCost,
    NavLink,
    NavObstacle,
    NavRegion,
    SpriteShape,
    TileLayer,
    TileMap,
)
from ecs_keep.systems.navigation import maps_of
from ecs_keep.systems.navigation.baked_grid import BakedGrid
from ecs_keep.verbs import set_tile
from tests.effort import ROUNDS
from tests.systems.navigation.oracles import (
    CELL,
    along,
    at,
    block,
    blocked_cells,
    dijkstra,
    open_cells,
    region,
    rngs,
    room_at,
    too_tight,
)

COLUMNS, ROWS = 72, 10  # Wider than the chunks in which areas are labelled.
WALKERS = [
    {},
    {"radius": 14},
    {"radius": 30, "smooth": False},
    {"diagonal": False},
    {"costs": {"water": math.inf, "mud": 0.5}},
    {"radius": 9, "costs": {"water": 1}, "use_links": False},
]


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def anywhere(rng):
    """Most often near the border between two chunks."""
    x = pick(rng, [rng.uniform(0, COLUMNS), rng.uniform(60, 68), int(rng.integers(60, 68))])
    return x * CELL, rng.uniform(0, ROWS) * CELL


def any_component(rng):
    size, points = rng.uniform(4, 120, 2).tolist(), rng.uniform(-90, 90, (3, 2)).tolist()
    makers = [
        lambda: Collider(size=size),
        lambda: Collider(radius=size[0] / 2),
        lambda: Collider(points=points),
        lambda: SpriteShape(points=points),
        lambda: SpriteShape(points=[(0, -200), (0, 200)]),
        lambda: NavObstacle(radius=size[0] / 2),
        lambda: NavCost(size=size, cost=pick(rng, [0.5, 3]), kind=pick(rng, ["water", "mud"])),
        lambda: NavLink(start=points[0], end=points[1], cost=pick(rng, [None, 0])),
        lambda: TileMap.from_text("#.\n.#", size[0] / 2),
    ]
    return pick(rng, makers)()


def edit(world, nav_map, rng):
    things, choice = world.group("things"), rng.integers(11)
    thing = pick(rng, things) if things else None
    if choice < 3 or thing is None:
        world.spawn("thing", any_component(rng), position=anywhere(rng)).add_to_group("things")
    elif choice == 3:
        thing.global_position = anywhere(rng)
    elif choice == 4:
        thing.rotation, thing.scale = rng.uniform(0, 7), tuple(rng.uniform(0.5, 2, 2))
    elif choice == 5:
        thing.despawn()
    elif choice == 6:
        thing.parent = pick(rng, [None, world.find("floor")])
        thing.visible = not thing.visible
    elif choice == 7:
        nav_map.set_blocked(*anywhere(rng), *rng.uniform(0, 150, 2), bool(rng.integers(2)))
    elif choice == 8:
        column, row = (int(side / CELL) for side in anywhere(rng))
        layer = pick(rng, ["floor", "walls", "mud"])
        set_tile(world.find("floor"), layer, column, row, pick(rng, [None, 1]))
    elif choice == 9:
        for _, ground in world.query(NavCost):
            ground.kind = pick(rng, ["water", "mud"])
    else:
        world.step()


def answers(nav_map, questions):
    routes = [nav_map.find_path(*ends, partial=True, **walker) for ends, walker in questions]
    return nav_map.blocked_count, nav_map.priced_count, routes


@settings(max_examples=12 * ROUNDS)
@given(rngs)
def test_after_any_edits_a_map_is_as_if_new(tmp_path_factory, rng):
    world, fresh, file = World(), World(), tmp_path_factory.getbasetemp() / "edited.json"
    noise = rng.random((ROWS, COLUMNS))
    layers = [
        TileLayer(name="floor", tiles=(noise < 0.99) - 1),
        TileLayer(name="walls", tiles=(noise < pick(rng, [0, 0.02])) - 1, blocks_nav=True),
        TileLayer(name="mud", tiles=(noise > pick(rng, [0.9, 1])) - 1, cost=2),
    ]
    world.spawn("floor", TileMap(layers=layers))
    region(world, COLUMNS, ROWS, clearance=pick(rng, [0, 0, 13]))
    name = pick(rng, ["nav", "nav", "floor"])
    nav_map = world.nav_map(world.find(name))
    for _ in range(4):
        for _ in range(6):
            edit(world, nav_map, rng)
            nav_map.find_path(anywhere(rng), anywhere(rng), **pick(rng, WALKERS))
        world.save(file)
        fresh.restore(file)
        fresh_map = fresh.nav_map(fresh.find(name))
        questions = [((anywhere(rng), anywhere(rng)), walker) for walker in WALKERS * 2]
        expected = answers(fresh_map, questions)
        assert answers(nav_map, questions) == expected
    maps_of(world._state).drop_caches()
    assert answers(nav_map, questions) == expected
    for radius in (0, 14):
        cells = (blocked_cells(each, COLUMNS, ROWS, radius) for each in (nav_map, fresh_map))
        assert np.array_equal(*cells)


@settings(max_examples=12 * ROUNDS)
@given(rngs)
def test_under_edits_routes_stay_optimal_and_keep_their_room(rng):
    blocked = np.zeros((ROWS, COLUMNS), bool)
    nav_map = NavMap.from_array(blocked, CELL)
    for _ in range(6):
        left, top = int(rng.integers(58, 70)), int(rng.integers(-3, ROWS))
        (width, height), shut = rng.integers(1, (4, 12)).tolist(), bool(rng.random() < 0.7)
        blocked[max(top, 0) : max(top + height, 0), left : left + width] = shut
        block(nav_map, left, top, width, height, shut)
        radius = pick(rng, [0, 0, 10, 26])
        tight = too_tight(blocked, radius)
        for start in open_cells(rng, tight, 1):
            best = dijkstra(tight, np.ones(blocked.shape), start)
            for goal in open_cells(rng, tight, 8):
                route = nav_map.find_path(at(*start), at(*goal), radius, smooth=False)
                if goal in best or not radius:
                    assert (route and route.cost) == pytest.approx(best.get(goal))
                if route := nav_map.find_path(at(*start), at(*goal), radius):
                    room = room_at(blocked, along(route.points, 4)).min()
                    assert room >= max(radius, CELL / 2) - 1e-4


@pytest.mark.parametrize("x", np.arange(62.25, 66, 0.5).tolist())
def test_a_fence_parts_a_map_wherever_it_stands(world, x):
    nav_map = world.nav_map(region(world, COLUMNS, 2))
    ends = at(0, 0), at(COLUMNS - 1, 1)
    assert nav_map.find_path(*ends)
    world.spawn("fence", SpriteShape(points=[(x * CELL, -9), (x * CELL, 99)]))
    assert nav_map.find_path(*ends) is None


@given(rngs)
def test_an_obstacle_that_creeps_blocks_just_the_cells_under_it(rng):
    world, clearance, radius = World(), pick(rng, [0, 5]), pick(rng, [3, 8, 16, 21.5, 100])
    nav_map = world.nav_map(region(world, 6, 6, clearance=clearance))
    rock = world.spawn("rock", NavObstacle(radius=radius), position=(48, 40))
    centres = (np.indices((6, 6)).T + 0.5) * CELL
    for move in rng.integers(-3, 4, (25, 2)) * pick(rng, [1, 0.375]):
        rock.position += move.tolist()
        under = np.linalg.norm(centres - rock.position, axis=2) < radius + clearance
        assert (blocked_cells(nav_map, 6, 6) == under).all()


def test_kinds_whose_names_have_a_like_checksum_are_told_apart(world):
    nav_map = world.nav_map(region(world, 3, 1))
    ground = world.spawn("ground", NavCost(size=(8, 8), kind="swamp_10"), position=at(1, 0))
    ends, costs = (at(0, 0), at(2, 0)), {"ice_20": math.inf}
    assert nav_map.find_path(*ends, costs=costs)
    ground[NavCost].kind = "ice_20"
    assert nav_map.find_path(*ends, costs=costs) is None


def test_a_change_repaints_only_the_cells_near_it(world, monkeypatch):
    floor = world.spawn("floor", TileMap.from_text("\n".join(["#" + "." * 511] * 512)))
    nav_maps = [world.nav_map(floor), world.nav_map(region(world, 512, 512, clearance=10))]
    rock = world.spawn("rock", NavObstacle(), position=at(9, 9))
    painted, paint = [], BakedGrid.paint

    def spy(chart, box, *rest):
        painted.append(box.area)
        return paint(chart, box, *rest)

    def cells_painted():
        painted.clear()
        for nav_map in nav_maps:
            assert nav_map.find_path(at(5, 5), at(500, 500), radius=20, costs={"mud": 1})
        return sum(painted)

    monkeypatch.setattr(BakedGrid, "paint", spy)
    assert cells_painted() >= 2 * 512**2
    assert cells_painted() == 0
    for change in [
        lambda: setattr(rock, "position", at(400, 300)),
        lambda: set_tile(floor, "walls", 200, 100, 1),
        lambda: block(nav_maps[0], 300, 300),
        lambda: world.spawn("crate", Collider(), position=at(50, 450)),
        lambda: world.spawn("mud", NavCost(kind="mud"), position=at(450, 50)),
    ]:
        change()
        assert 0 < cells_painted() < 1000
    rock.position += (3, 3)
    cells_painted()
    rock.position += (0.1, 0)
    world.find("nav")[NavRegion].mask = -1
    assert cells_painted() == 0
