"""The guards' mind, a mode at a time."""

import itertools
import math

import pytest

from ecs_keep import Vec2
from ecs_keep.components import AnimatedSprite, NavAgent, Sprite, StateMachine, Timer
from ecs_keep.verbs import can_reach, can_see, keep_point, kept_point, road_distance, route_left
from tests.demos.guarding import (
    ALERT,
    HOME,
    await_mode,
    goal_of,
    hide_her,
    make_noise,
    put_in,
    show_her,
)
from tests.demos.playing import hold, mode_of, until
from tests.listening import listen

pytestmark = pytest.mark.usefixtures("keep")

EAST_END = Vec2(600, 232)


@pytest.mark.parametrize(
    ("mode", "speed"),
    [("Patrol", 40), ("Suspicious", 24), ("Chase", 72), ("Search", 72), ("Return", 40)],
)
def test_each_mode_has_its_speed_and_its_clip(world, guard, mode, speed):
    put_in(guard, mode)
    world.step(3)
    before = guard.position
    world.step(15)
    assert mode_of(guard) == mode
    assert guard.position.distance_to(before) == pytest.approx(speed / 4, rel=0.02)
    assert guard[AnimatedSprite].clip == ("alert" if mode in ALERT else "walk")


class TestPatrol:
    def test_left_alone_for_600_steps(self, world):
        world.step(600)
        guard = world.find("guard_corridor")
        assert mode_of(guard) == "Patrol"
        assert guard.position == pytest.approx((440, 232), abs=5)
        assert guard[NavAgent].velocity.x == pytest.approx(40, abs=0.5)

    def test_they_go_corner_to_corner_and_round_the_mud(self, world):
        hall, corridor = world.find("guard_hall"), world.find("guard_corridor")
        assert (hall.position, corridor.position) == ((56, 72), (40, 232))
        stops = {hall: [], corridor: []}
        world.connect("nav:ended", lambda s: stops[s.node].append(s.node.position), group="guards")
        while len(stops[corridor]) < 2:
            world.step()
            x, y = hall.position - world.find("mud").position
            assert abs(x) >= 24 or abs(y) >= 16
            assert {mode_of(hall), mode_of(corridor)} == {"Patrol"}
        corners = [(264, 72), (264, 168), (56, 168), (56, 72), (264, 72), EAST_END, (40, 232)]
        for place, corner in zip(stops[hall][:5] + stops[corridor], corners, strict=True):
            assert place.distance_to(corner) < 4.01

    def test_with_her_70_ahead_he_is_chasing_by_step_45(self, world, thief):
        guard = world.find("guard_corridor")
        thief.position = (110, 232)
        world.step(45)
        assert (mode_of(guard), guard[StateMachine].state) == ("Chase", "alert")


class TestSight:
    @pytest.mark.parametrize(
        ("distance", "angle", "seen"),
        [
            (111.9, 0, True),
            (112.1, 0, False),
            *((30, side * 0.59, True) for side in (1, -1)),
            *((30, side * 0.61, False) for side in (1, -1)),
            (15, math.pi, False),
        ],
    )
    def test_he_sees_within_112_and_to_either_side(self, world, guard, distance, angle, seen):
        world.step(30)  # Past any first hop, so that he faces the same way on the next step.
        show_her(guard, distance, angle)
        world.step()
        assert mode_of(guard) == ("Suspicious" if seen else "Patrol")

    @pytest.mark.parametrize(("offset", "mode"), [((0, 20), "Suspicious"), ((20, 0), "Patrol")])
    def test_he_faces_down_at_first(self, world, thief, offset, mode):
        guard = world.find("guard_hall")
        thief.position = guard.position + offset
        world.step()
        assert mode_of(guard) == mode

    def test_the_halls_south_wall_hides_her_inside_his_wedge(self, world, guard, thief):
        guard.position = (100, 232)
        world.step(2)
        thief.position = (195, 188)
        for _ in range(30):
            toward = thief.position - guard.position
            assert toward.length() < 112 and abs(math.atan2(toward.y, toward.x)) < 0.6
            world.step()
            assert mode_of(guard) == "Patrol"

    def test_a_table_hides_nobody(self, world, thief):
        guard = world.find("guard_hall")
        guard.position, thief.position = (136, 72), (136, 130)
        world.step()
        assert mode_of(guard) == "Suspicious"

    def test_the_wedge_swings_after_his_facing(self, world):
        wedge = world.find("guard_hall/wedge")
        assert (wedge.position, wedge[Sprite].anchor) == ((0, -8), (0, 0.5))
        assert wedge.rotation == math.tau / 4 and wedge[Sprite].color[3] < 128
        world.step(4)
        assert 0.3 < wedge.rotation < math.tau / 4
        world.step(40)
        assert wedge.rotation == pytest.approx(0, abs=0.05)


@pytest.mark.parametrize("mode", ["Patrol", "Return"])
class TestOnPatrolOrReturn:
    def test_a_noise_makes_him_go_and_look(self, guard, mode):
        put_in(guard, mode)
        make_noise(guard, (200, 220))
        assert (mode_of(guard), goal_of(guard)) == ("Suspicious", (200, 220))

    @pytest.mark.parametrize(("road", "heard"), [(314, True), (322, False)])
    def test_a_noise_carries_320(self, guard, mode, road, heard):
        put_in(guard, mode)
        guard.position = (100, 236)
        make_noise(guard, (100 + road, 236))
        assert mode_of(guard) == ("Suspicious" if heard else mode)

    def test_a_noise_that_is_near_but_far_by_road_goes_unheard(self, guard, mode):
        put_in(guard, mode)
        guard.position, noise = (612, 216), (580, 168)  # In the store, through the wall.
        assert guard.position.distance_to(noise) < 60 and road_distance(guard, noise) > 320
        make_noise(guard, noise)
        assert mode_of(guard) == mode

    def test_a_noise_with_no_road_to_it_goes_unheard(self, guard, mode):
        put_in(guard, mode)
        make_noise(guard, (120, 300))
        assert mode_of(guard) == mode

    def test_the_alarm_sends_him_to_where_she_was_last_seen(self, world, guard, mode):
        put_in(guard, mode)
        keep_point(guard, "last seen", (200, 100))
        world.emit_to("guards", "alarm")
        world.step()
        assert (mode_of(guard), goal_of(guard)) == ("Search", (200, 100))


@pytest.mark.parametrize("mode", ["Suspicious", "Chase", "Search"])
def test_in_the_other_modes_he_heeds_neither_noise_nor_alarm(world, guard, mode):
    put_in(guard, mode)
    goal = goal_of(guard)
    world.emit_to("guards", "alarm")
    make_noise(guard, (250, 220))
    assert (mode_of(guard), goal_of(guard)) == (mode, goal)


class TestSuspicious:
    def test_he_goes_to_where_he_saw_her_and_then_returns(self, world, guard, thief):
        show_her(guard, 100)
        glimpse = thief.position
        world.step()
        hide_her(world)
        assert await_mode(guard, "Return") == pytest.approx(96 / 24 * 60, abs=10)
        assert guard.position.distance_to(glimpse) < 5

    def test_he_gives_chase_once_she_is_within_64(self, world, guard):
        put_in(guard, "Suspicious")
        for distance, mode in [(64.1, "Suspicious"), (63.9, "Chase")]:
            show_her(guard, distance)
            world.step()
            assert mode_of(guard) == mode


class TestChase:
    def test_he_goes_to_her_and_posts_where_she_is_on_every_step(self, world, guard, thief):
        put_in(guard, "Chase")
        hold(world, "right", "down")
        for _ in range(20):
            her = thief.position
            world.step()
            assert goal_of(guard) == kept_point(guard, "last seen", (0, 0)) == her != thief.position

    def test_within_10_she_is_caught_and_is_home_one_step_later(self, world, guard, thief):
        put_in(guard, "Chase")
        for distance, mode in [(10.1, "Chase"), (9.9, "Return")]:
            show_her(guard, distance)
            world.step()
            assert mode_of(guard) == mode and thief.position != HOME
        world.step()
        assert (thief.position, thief["Heist"].times_caught) == (HOME, 1)

    @pytest.mark.parametrize(
        ("hers", "arrow", "his"),
        [
            ((508, 70), "up", (540, 80)),
            ((550, 130), "up", (520, 150)),
            ((384, 60), "down", (350, 56)),
            ((152, 130), "up", (152, 146)),
        ],
    )
    def test_pressing_against_furniture_is_no_refuge(self, world, guard, thief, hers, arrow, his):
        thief.position = hers
        hold(world, arrow)
        world.step(30)
        hold(world)
        guard.position = his
        make_noise(guard, thief.position)
        until(world, lambda: thief["Heist"].times_caught, limit=90)

    def test_two_guards_catch_her_once(self, world, thief):
        guards = world.group("guards")
        guards[0].position, guards[1].position, thief.position = (200, 212), (204, 210), (202, 250)
        caught = listen(thief, "caught")
        world.step(60)
        assert (len(caught), thief["Heist"].times_caught) == (2, 1)

    def test_losing_sight_of_her_starts_a_search_where_she_was(self, world, guard, thief):
        put_in(guard, "Chase")
        last_seen = thief.position
        hide_her(world)
        world.step()
        assert (mode_of(guard), goal_of(guard)) == ("Search", last_seen)


class TestSearch:
    def test_it_lasts_exactly_360_steps(self, guard):
        put_in(guard, "Search")
        assert await_mode(guard, "Return") == 360

    def test_he_tries_reachable_spots_spread_evenly_over_a_disc_of_40(self, world, guard):
        guard.position = (200, 110)
        guard[Timer].wait_time = 600
        keep_point(guard, "last seen", lead := Vec2(236, 110))
        world.emit_to("guards", "alarm")
        until(world, lambda: guard.position.distance_to(lead) <= 4, limit=60)
        spots = []
        while len(spots) < 200:
            guard[NavAgent].moving = False
            world.step()
            spots.append(goal_of(guard))
        assert all(can_reach(guard, spot) and spot.distance_to(lead) <= 40 for spot in spots)
        # Half of a disc's area is within 1 / root 2 of its radius.
        assert 80 < sum(spot.distance_to(lead) < 40 / math.sqrt(2) for spot in spots) < 120
        assert 80 < sum(spot.y < lead.y for spot in spots) < 120

    def test_he_passes_over_spots_that_he_cannot_reach(self, world, guard):
        keep_point(guard, "last seen", (100, 252))  # The disc takes in some of the cellar.
        world.emit_to("guards", "alarm")
        for _ in range(200):
            guard[NavAgent].moving = False
            world.step()
            assert can_reach(guard, goal_of(guard))

    def test_seeing_her_again_stops_the_timer(self, world, guard):
        put_in(guard, "Search")
        world.step(10)
        assert guard[Timer].time_left > 0
        show_her(guard, 100)
        world.step()
        assert (mode_of(guard), guard[Timer].time_left) == ("Chase", 0)


class TestReturn:
    def test_he_goes_to_the_corner_he_was_making_for_and_then_patrols(self, world, guard):
        guard.position = (540, 232)
        put_in(guard, "Return")
        assert goal_of(guard) == EAST_END
        await_mode(guard, "Patrol")
        assert guard.position.distance_to(EAST_END) <= 5 and goal_of(guard) == (40, 232)

    def test_he_does_not_look(self, world, guard, thief):
        put_in(guard, "Return")
        world.step(5)
        show_her(guard, 40)
        assert can_see(guard, thief.position)
        world.step(90)
        assert mode_of(guard) == "Return" and guard.position.x > thief.position.x


def test_a_change_of_mode_replaces_the_walk(world, guard):
    endings = listen(guard, "nav:ended")
    assert route_left(guard)[-1] == EAST_END
    make_noise(guard, (200, 232))
    assert route_left(guard)[-1] == (200, 232)
    world.step(2)
    assert endings == []


class TestClips:
    def test_he_walks_on_two_frames_at_6_a_second(self, world, guard):
        frames = []
        for _ in range(60):
            world.step()
            frames.append(guard[AnimatedSprite].frame)
        runs = [len(list(run)) for _, run in itertools.groupby(frames)]
        assert set(frames) == {0, 1} and set(runs[1:-1]) == {10}

    def test_he_is_idle_between_the_alert_and_the_walk_and_when_he_stands(self, world, guard):
        states = []
        guard.connect("state:changed", lambda _: states.append(guard[StateMachine].state))
        put_in(guard, "Search")
        await_mode(guard, "Return")
        world.step(5)
        guard[NavAgent].speed = 4
        world.step(5)
        assert states == ["alert", "idle", "walk", "idle"]

    def test_the_alert_is_24_tall_and_stands_on_his_feet(self, world, guard):
        def covers(height):
            return guard in world.nodes_at(guard.position - (0, height))

        assert covers(15.5) and not covers(16.5)
        put_in(guard, "Chase")
        assert covers(23.5) and not covers(24.5) and not covers(-4)
