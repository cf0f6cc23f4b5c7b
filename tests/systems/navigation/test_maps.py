"""What blocks and prices the maps of a world."""

import math

import numpy as np
import pytest
from hypothesis import given

from ecs_keep import KeepError, Vec2, World
from ecs_keep.components import (
    CharacterBody,
    Collider,
    NavAgent,
    NavCost,
    NavObstacle,
    NavRegion,
    SpriteShape,
    TileLayer,
    TileMap,
)
from ecs_keep.verbs import set_blocked, set_tile
from tests.systems.navigation.oracles import (
    CELL,
    at,
    block,
    blocked_cells,
    patch,
    picture,
    region,
    rngs,
)


def test_a_region_is_centred_on_its_node_and_follows_it(world):
    node = world.spawn("nav", NavRegion(size=(100, 40), cell_size=10), position=(0, 100))
    nav_map = world.nav_map(node)
    world.spawn("rock", NavObstacle(radius=4), position=(-45, 85))
    assert (nav_map.cell_count, nav_map.blocked_count) == (40, 1)
    assert nav_map.cell_center(0, 0) == (-45, 85)
    node.position = 10, 100
    assert (nav_map.cell_center(0, 0), nav_map.blocked_count) == ((-35, 85), 0)
    node[NavRegion].cell_size = 30
    assert nav_map.cell_count == 4 * 2


def gap_to_outline(point, corners):
    gaps = []
    for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
        share = np.clip(np.dot(point - start, end - start) / math.dist(start, end) ** 2, 0, 1)
        gaps.append(math.dist(point, start + (end - start) * float(share)))
    return min(gaps)


def gap_to_polygon(point, corners):
    """Negative inside, which is where the corners wind round the point."""
    angles = [math.atan2(corner.y - point.y, corner.x - point.x) for corner in corners]
    turns = (np.diff(angles, append=angles[0]) + math.pi) % math.tau - math.pi
    return -1 if abs(turns.sum()) > 1 else gap_to_outline(point, corners)


def box_corners(width, height):
    return [Vec2(x * width / 2, y * height / 2) for x, y in [(-1, -1), (1, -1), (1, 1), (-1, 1)]]


def spawn_any_blocker(world, rng):
    """Gives the function from a point to its distance from the blocker."""
    place, kind = Vec2(*rng.uniform(-10, 170, 2).tolist()), rng.integers(6)
    size, scale = rng.uniform(5, 70, 2).tolist(), rng.uniform(0.5, 2)
    turn = float(rng.choice([0, rng.uniform(0, 7)]))
    placed = {"position": place, "rotation": turn, "scale": (scale, scale)}
    if kind == 0:
        world.spawn("obstacle", NavObstacle(radius=size[0]), position=place)
        return lambda point: math.dist(point, place) - size[0]
    if kind == 1:
        world.spawn("circle", Collider(radius=size[0] / 2), **placed)
        return lambda point: math.dist(point, place) - size[0] / 2 * scale
    if kind == 2:
        walls, side = rng.random((3, 3)) < 0.4, size[0] / 2
        layer = TileLayer(tiles=walls - 1, blocks_nav=True)
        world.spawn("tiles", TileMap(tile_size=side, layers=[layer]), position=place)
        centres = [place + Vec2(c + 0.5, r + 0.5) * side for r, c in np.argwhere(walls).tolist()]
        tiles = [[centre + corner for corner in box_corners(side, side)] for centre in centres]
        return lambda point: min((gap_to_polygon(point, tile) for tile in tiles), default=math.inf)
    star = [Vec2(rng.uniform(5, 50), 0).rotated(step * math.tau / 7) for step in range(7)]
    corners = star if kind == 3 else box_corners(*size)
    world.spawn("wall", Collider(points=star) if kind == 3 else Collider(size=size), **placed)
    corners = [place + (corner * scale).rotated(turn) for corner in corners]
    return lambda point: gap_to_polygon(point, corners)


@given(rngs)
def test_a_cell_is_blocked_when_its_centre_is_inside_a_shape_or_within_the_clearance(rng):
    world, clearance = World(), float(rng.choice([0, rng.uniform(0, 30)]))
    nav_map = world.nav_map(region(world, 10, 9, clearance=clearance))
    expected = np.zeros((9, 10), bool)
    for _ in range(2):
        gap = spawn_any_blocker(world, rng)
        expected |= [[gap(Vec2(*at(c, r))) < clearance for c in range(10)] for r in range(9)]
        assert (blocked_cells(nav_map, 10, 9) == expected).all()
        assert nav_map.blocked_count == expected.sum()


def test_a_stretched_circle_is_an_ellipse(world):
    nav_map = world.nav_map(region(world, 7, 3))
    world.spawn("pond", Collider(radius=20), position=at(3, 1), scale=(2, 1))
    assert picture(nav_map, 7, 3) == "..###.. .#####. ..###.."


@given(rngs)
def test_no_route_crosses_an_outline(rng):
    world = World()
    nav_map = world.nav_map(region(world, 8, 8))
    ys = rng.choice([rng.uniform(20, 108, 4), rng.integers(3, 13, 4) * 8.0]).tolist()
    world.spawn("fence", SpriteShape(points=list(zip((-8, 40, 64, 136), ys, strict=True))))
    assert nav_map.find_path(at(3, 0), at(4, 7)) is None
    assert nav_map.find_path(at(0, 0), at(7, 0))


def test_a_closed_outline_leaves_its_inside_open(world):
    nav_map = world.nav_map(region(world, 5, 3))
    corners = [at(1, 0), at(3, 0), at(3, 2), at(1, 2)]
    pen = world.spawn("pen", SpriteShape(points=corners, closed=True))
    assert picture(nav_map, 5, 3) == ".###. .#.#. .###."
    pen[SpriteShape].collide = False
    assert nav_map.blocked_count == 0


def test_rectangles_own_their_left_and_top_borders(world):
    nav_map, square = world.nav_map(region(world, 4, 3)), {"position": (32, 16)}
    wall = world.spawn("wall", Collider(size=(CELL, CELL)), **square)
    assert picture(nav_map, 4, 3) == ".#.. .... ...."
    wall.despawn()
    world.spawn("mud", NavCost(size=(CELL, CELL)), **square)
    assert nav_map.priced_count == 1
    nav_map.set_blocked(24, 8, CELL, CELL)
    assert (picture(nav_map, 4, 3), nav_map.priced_count) == (".#.. .... ....", 0)


def test_only_solid_shown_colliders_on_the_mask_block(world):
    node, room = region(world, 3, 1), world.spawn("room")
    wall = world.spawn("wall", Collider(size=(8, 8), layer=2), position=at(1, 0), parent=room)
    nav_map = world.nav_map(node)
    for owner, field, value in [
        (wall[Collider], "solid", False),
        (wall, "visible", False),
        (room, "visible", False),
        (room, "position", (0, 99)),
        (node[NavRegion], "mask", 1),
        (node[NavRegion], "use_colliders", False),
    ]:
        assert nav_map.blocked_count == 1
        before = getattr(owner, field)
        setattr(owner, field, value)
        assert nav_map.blocked_count == 0, field
        setattr(owner, field, before)


def test_a_walkers_collider_is_no_wall(world):
    nav_map = world.nav_map(region(world, 3, 1))
    crate = world.spawn("crate", Collider(size=(8, 8)), position=at(1, 0))
    for mover in (CharacterBody, NavAgent):
        assert nav_map.blocked_count == 1
        crate.add(mover())
        assert nav_map.blocked_count == 0
        crate.remove(mover)
    legs = world.spawn("legs", NavAgent(moves="parent"), parent=crate)
    assert nav_map.blocked_count == 0
    legs[NavAgent].moves = "none"
    assert nav_map.blocked_count == 1
    legs[NavAgent].moves = "parent"
    assert nav_map.blocked_count == 0
    legs.parent = None
    assert nav_map.blocked_count == 1
    legs.parent = crate
    assert nav_map.blocked_count == 0
    legs.despawn()
    assert nav_map.blocked_count == 1


def test_a_region_takes_the_tile_maps_on_its_mask(world):
    node = region(world, 3, 1)
    nav_map, floor = world.nav_map(node), world.spawn("floor", TileMap.from_text(".# "))
    assert picture(nav_map, 3, 1) == ".#."
    floor[TileMap].layer, node[NavRegion].mask = 2, 1
    assert nav_map.blocked_count == 0
    node[NavRegion].mask = 2
    assert nav_map.blocked_count == 1
    node[NavRegion].use_tile_maps = False
    assert nav_map.blocked_count == 0


def test_an_obstacle_takes_its_cells_with_it(world):
    nav_map, cart = world.nav_map(region(world, 4, 1)), world.spawn("cart")
    rock = world.spawn("rock", NavObstacle(radius=8), position=at(0, 0), parent=cart)
    assert picture(nav_map, 4, 1) == "#..."
    cart.position = CELL, 0
    assert picture(nav_map, 4, 1) == ".#.."
    rock[NavObstacle].radius = 17
    assert picture(nav_map, 4, 1) == "###."
    rock[NavObstacle].enabled = False
    assert picture(nav_map, 4, 1) == "...."


def test_an_obstacle_that_an_agent_carries_is_followed_step_by_step(world):
    nav_map = world.nav_map(region(world, 9, 3))
    agent = NavAgent(target=at(8, 0), moving=True, speed=200, arrive_distance=0)
    walker = world.spawn("walker", agent, position=at(0, 0))
    world.spawn("trailer", NavObstacle(radius=8.1), position=(0, 2 * CELL), parent=walker)
    for _ in range(45):
        world.step()
        assert not nav_map.is_walkable(walker.position + Vec2(0, 2 * CELL))
    assert picture(nav_map, 9, 3) == "......... ......... ........#"


def test_the_highest_of_overlapping_costs_wins(world):
    nav_map = world.nav_map(region(world, 5, 1))
    patch(world, 1, 0, 3, 1, cost=0.5)
    mud = patch(world, 2, 0, 1, 1, cost=1e6)
    assert nav_map.priced_count == 3
    assert nav_map.find_path(at(0, 0), at(4, 0)).cost == pytest.approx((1e6 + 2) * CELL)
    mud[NavCost].cost = 1
    assert nav_map.priced_count == 2
    mud[NavCost].enabled = False
    assert nav_map.find_path(at(0, 0), at(4, 0)).cost == pytest.approx(2.5 * CELL)


def test_a_tile_map_is_a_map_that_obstacles_block_and_colliders_do_not(world):
    floor = world.spawn("floor", TileMap.from_text("#... \n.....", 10), position=(100, 50))
    nav_map = world.nav_map(floor)
    assert (nav_map.cell_count, nav_map.cell_center(1, 1)) == (10, (115, 65))
    world.spawn("wall", Collider(), position=(125, 55))
    world.spawn("rock", NavObstacle(radius=5), position=(125, 65))
    assert picture(nav_map, 5, 2) == "#.... ..#.."
    set_tile(floor, "walls", 3, 0, 1)
    set_tile(floor, "walls", 0, 0, None)
    assert picture(nav_map, 5, 2) == "...#. ..#.."
    assert picture(world.nav_map(floor, walkable_painted=True), 5, 2) == "...## ..#.."


def test_with_no_walls_only_painted_tiles_are_walked_on(world):
    floor = world.spawn("floor", TileMap.from_text(". .."))
    default, everywhere = world.nav_map(floor), world.nav_map(floor, walkable_painted=False)
    assert (picture(default, 4, 1), picture(everywhere, 4, 1)) == (".#..", "....")
    set_tile(floor, "floor", 1, 0, 0)
    set_tile(floor, "floor", 2, 0, None)
    block(everywhere, 0, 0)
    assert (picture(default, 4, 1), picture(everywhere, 4, 1)) == ("#.#.", "#...")


def test_tile_maps_under_a_tile_map_are_part_of_it(world):
    level = world.spawn("level", TileMap.from_text("#..."))
    nav_map = world.nav_map(level)
    walls = world.spawn("walls", TileMap.from_text("#"), position=(2 * CELL, 0))
    assert picture(nav_map, 4, 1) == "#..."
    walls.parent = level
    assert picture(nav_map, 4, 1) == "#.#."
    walls.despawn()
    assert picture(nav_map, 4, 1) == "#..."


def test_an_empty_tile_map_is_a_map_with_no_cells(world):
    nav_map = world.nav_map(world.spawn("floor", TileMap()))
    block(nav_map, 0, 0)
    assert (nav_map.cell_count, nav_map.blocked_count) == (0, 0)
    assert not nav_map.is_walkable((0, 0), 20)
    assert nav_map.find_path((0, 0), (0, 0), 20, partial=True) is None


def test_cells_blocked_by_hand_outlast_everything_and_freeing_opens_no_wall(world, tmp_path):
    node = region(world, 5, 1)
    nav_map = world.nav_map(node)
    wall = world.spawn("wall", Collider(size=(8, 8)), position=at(0, 0))
    set_blocked(wall, node, (0, 0), (4 * CELL, CELL), True)
    block(nav_map, 0, 0, 2, 1, blocked=False)
    assert picture(nav_map, 5, 1) == "#.##."
    nav_map.rebake()
    node[NavRegion].cell_size = 8
    assert picture(nav_map, 10, 1) == "#...####.."
    node[NavRegion].cell_size = CELL
    world.save(tmp_path / "world.json")
    block(nav_map, 0, 0, 5, 1)
    world.restore(tmp_path / "world.json")
    assert picture(world.nav_map(world.find("nav")), 5, 1) == "#.##."
    world.find("nav").position += Vec2(0, 100)
    assert picture(world.nav_map(world.find("nav")), 5, 1) == "..##."


def test_a_map_that_has_gone_says_so(world):
    node = region(world, 3, 1)
    nav_map = world.nav_map(node)
    fields = node.remove(NavRegion)
    with pytest.raises(KeepError, match=r"nav.* is no map"):
        nav_map.find_path(at(0, 0), at(1, 0))
    node.add(fields)
    assert nav_map.find_path(at(0, 0), at(1, 0))
    node.despawn()
    with pytest.raises(KeepError, match="nav"):
        nav_map.is_walkable(at(0, 0))
