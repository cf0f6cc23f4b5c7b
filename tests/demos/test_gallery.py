"""The six small demos, figure by figure."""

import itertools
import math

import pytest

from ecs_keep import Vec2
from ecs_keep.components import Camera, NavAgent, NavObstacle, NavRegion, PathFollow, Sprite
from ecs_keep.verbs import can_see, is_walking, route_left
from tests.demos.playing import hold, place_of, start, until, walk


def apart(world, one, other):
    return place_of(world, one).distance_to(place_of(world, other))


def nav_of(world):
    return world.nav_map(world.find("nav"))


def slants(points):
    """For each leg but the two end hops, whether it is off the rows and columns."""
    return [a.x != b.x and a.y != b.y for a, b in itertools.pairwise(points[1:-1])]


class TestRat:
    def scared(self, seed, allow_diagonals=False):
        """The world, and the rat's first route."""
        world = start("rat", seed)
        world.find("nav")[NavRegion].allow_diagonals = allow_diagonals
        world.find("thief").position = (192, 64)
        until(world, lambda: route_left(world.find("rat")), limit=10)
        return world, [place_of(world, "rat"), *route_left(world.find("rat"))]

    def test_the_map(self):
        nav = nav_of(start("rat"))
        assert (nav.cell_count, nav.blocked_count) == (680, 24)

    def test_it_sits_still_while_she_is_over_64_away(self):
        world = start("rat")
        world.find("thief").position = (232 - 64.1, 64)
        world.step(60)
        assert place_of(world, "rat") == (232, 64)
        world.find("thief").position = (232 - 64, 64)
        world.step(10)
        assert place_of(world, "rat") != (232, 64)

    @pytest.mark.parametrize("seed", range(3))
    def test_it_flees_on_its_own_side_along_rows_and_columns(self, seed):
        world, route = self.scared(seed)
        assert set(slants(route)) == {False}
        assert route[-1].x > 192
        world.step(120 - world.steps)
        assert apart(world, "rat", "thief") > 40

    def test_with_diagonals_its_route_slants(self):
        _, route = self.scared(0, allow_diagonals=True)
        longest = max(itertools.pairwise(route), key=lambda leg: math.dist(*leg))
        assert min(map(abs, longest[1] - longest[0])) > 8

    def test_it_faces_its_walk(self):
        world = start("rat")
        world.find("thief").position = (272, 64)
        until(world, lambda: world.find("rat")[NavAgent].velocity.x < 0, limit=240)
        assert world.find("rat")[Sprite].flip_x


class TestCompanion:
    def test_he_follows_her_and_stops_when_she_does(self):
        world = start("companion")
        world.step(10)
        assert place_of(world, "companion") == (584, 312)
        hold(world, "left")
        world.step(100)
        hold(world)
        world.step(10)
        her, him = place_of(world, "thief"), place_of(world, "companion")
        assert her == pytest.approx((483.33, 312), abs=0.005)
        assert 23 <= him.x - her.x <= 30
        assert world.find("companion")[Sprite].flip_x and world.find("thief")[Sprite].flip_x
        world.step(60)
        assert place_of(world, "companion") == him

    def test_he_follows_her_out_of_the_courtyard(self):
        world = start("companion")
        walk(world, (496, 312), (496, 232), (300, 232))
        assert apart(world, "companion", "thief") < 32

    @pytest.mark.parametrize(
        ("her", "middle"),
        [
            ((600, 312), (480, 262)),
            ((24, 40), (160, 90)),
            ((616, 40), (480, 90)),
            ((40, 328), (160, 262)),
            ((320, 232), (320, 232)),
        ],
    )
    def test_nothing_outside_the_map_comes_into_view(self, her, middle):
        world = start("companion")
        world.find("thief").position = her
        world.step()
        assert world.single(Camera).center == middle


class TestTurret:
    def faces(self, world, name):
        x, y = place_of(world, name) - place_of(world, "turret")
        return world.find("turret").rotation == pytest.approx(math.atan2(y, x), abs=0.03)

    def test_it_faces_the_pacer_until_the_barrel_hides_him(self):
        world = start("turret")
        for steps, target in [(120, "pacer"), (300, "pacer"), (340, "thief")]:
            world.step(steps - world.steps)
            assert self.faces(world, target), steps
        assert apart(world, "turret", "thief") > apart(world, "turret", "pacer")
        assert not can_see(world.find("turret"), place_of(world, "pacer"))
        world.find("barrel_west").despawn()
        world.step(30)
        assert self.faces(world, "pacer")

    def test_the_pacer_flips_at_each_turn(self):
        world, flips = start("turret"), []
        for _ in range(4):
            world.step(100)
            flips.append(world.find("pacer")[Sprite].flip_x)
            world.step(100)
        assert flips == [False, True, False, True]


class TestGhost:
    def test_it_is_drawn_over_the_wall_that_it_is_in(self):
        world = start("ghost")
        world.step(290)
        ghost = world.find("ghost")
        assert ghost.position == pytest.approx((295.33, 152), abs=0.005)
        floor = world.find("floor")
        assert not world.nav_map(floor).is_walkable(ghost.position)
        assert ghost[Sprite].sort_layer > floor["TileMap"].sort_layer
        assert ghost[Sprite].flip_x

    def test_it_stops_within_1_of_her(self):
        world = start("ghost")
        world.step(600)
        assert 0.5 < apart(world, "ghost", "thief") <= 1


class TestPen:
    def test_the_map(self):
        nav = nav_of(start("pen"))
        assert (nav.cell_count, nav.priced_count, nav.blocked_count) == (400, 40, 0)

    def test_a_sheep_blocks_a_handful_of_cells_for_the_180_steps_that_it_grazes(self):
        world = start("pen")
        sheep, nav = world.find("sheep_1"), nav_of(world)
        for other in ("sheep_2", "sheep_3"):
            world.find(other).despawn()
        for _ in range(3):
            began = sheep.position
            until(world, lambda: sheep[NavObstacle].enabled)
            assert max(map(abs, sheep.position - began)) <= 48 + 12  # A goal may be moved.
            assert 3 <= nav.blocked_count <= 9
            assert until(world, lambda: not nav.blocked_count) in (180, 181)

    def test_a_sheep_is_an_obstacle_only_while_it_stands(self):
        world = start("pen")
        seen = set()
        for _ in range(900):
            world.step()
            seen |= {(is_walking(n), obstacle.enabled) for n, obstacle in world.query(NavObstacle)}
        assert {(True, False), (False, True)} <= seen and (True, True) not in seen

    @pytest.mark.parametrize("seed", range(3))
    def test_a_route_keeps_more_than_10_from_a_grazing_sheep(self, seed):
        world = start("pen", seed)
        sheep = world.find("sheep_3")
        until(world, lambda: sheep[NavObstacle].enabled)
        x, y = sheep.position
        points = nav_of(world).find_path((max(x - 28, 308), y), (min(x + 28, 460), y)).points
        legs = list(itertools.pairwise(points[1:-1]))
        along = [a.lerp(b, t / 50) for a, b in legs for t in range(51)]
        assert 10 < min(point.distance_to(Vec2(x, y)) for point in along) < 20


class TestYard:
    def sighting(self, world):
        """Whether the cart rolls, and how far open the gate is."""
        opened = world.find("gate")[PathFollow].progress
        gate = "shut" if opened == 0 else "open" if opened == pytest.approx(32) else "ajar"
        return world.find("cart")[PathFollow].playing, gate

    def test_the_cart_after_two_seconds(self):
        world = start("yard")
        world.step(120)
        assert world.find("cart")[PathFollow].progress == pytest.approx(64, abs=0.005)
        assert math.degrees(world.find("cart").rotation) == pytest.approx(-5.85, abs=0.005)

    def test_the_gate_opens_for_the_cart_on_every_lap(self):
        world, laps = start("yard"), []
        world.find("cart").connect("path:looped", laps.append)
        began = 0
        for lap in range(1, 4):
            for steps, expected in [
                (340, (True, "shut")),
                (400, (False, "ajar")),
                (480, (False, "open")),
                (580, (True, "open")),
                (720, (True, "shut")),
            ]:
                world.step(began + steps - world.steps)
                assert self.sighting(world) == expected, (lap, steps)
                if steps == 580:
                    assert place_of(world, "cart").distance_to((256, 112)) < 12
            until(world, lambda lap=lap: len(laps) == lap)
            assert until(world, lambda: self.sighting(world)[0]) == 120
            began = world.steps
