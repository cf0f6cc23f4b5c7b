"""The bare heist: won, lost and replayed, and each of its fittings."""

import json

import pytest

from ecs_keep.cli import main
from ecs_keep.components import AnimatedSprite, Label, NavAgent, PathFollow
from ecs_keep.replay import Recorder
from ecs_keep.scenes import find_scene
from ecs_keep.verbs import can_reach, can_see, kept_point
from tests.demos.playing import hold, mode_of, place_of, tap, until, walk, win_keep
from tests.listening import listen

pytestmark = pytest.mark.usefixtures("keep")

HOME = (600, 312)


def says(world, name):
    return world.find(name)[Label].text


def use(world):
    tap(world, "use")
    world.step(3)


@pytest.fixture(scope="module")
def win(tmp_path_factory):
    """A world that has just been won, its hash, and the recording of that."""
    scene, file = find_scene("heist"), tmp_path_factory.mktemp("win") / "win.json"
    world = scene.new_world()
    recorder = Recorder(world, scene, solid=(), level=None, seed=0)
    win_keep(world)
    recorder.write(file)
    return world, world.state_hash(), file


def test_it_can_be_won_by_pressing_actions_and_offers_another_go(win):
    world, *_ = win
    count = len(world.nodes)
    world.step(60)
    assert world.find("win").visible and not world.find("thief").visible
    assert "another go" in says(world, "goal")
    assert says(world, "tally") == "Bell 4.00   Caught 0"

    tap(world, "again")
    world.step()
    assert len(world.nodes) == count and place_of(world, "thief") == HOME
    assert world.find("treasure").visible and not world.find("win").visible
    assert "Find the treasure" in says(world, "goal")
    walk(world, (580, 312), limit=30)


def test_a_recorded_win_replays_to_the_same_hash(win, capsys):
    _, state_hash, file = win
    assert main(["replay", str(file), "--headless"]) == 0
    assert state_hash in capsys.readouterr().out


def test_a_changed_input_is_reported_at_the_first_check_after_it(win, tmp_path, capsys):
    recording = json.loads(win[2].read_text())
    change = next(entry for entry in recording["input"] if "up" in entry[1].get("held", ()))
    assert 60 < change[0] < 119
    change[0] += 1
    (tmp_path / "late.json").write_text(json.dumps(recording))
    assert main(["replay", str(tmp_path / "late.json"), "--headless"]) == 1
    assert "differs at step 120. It still matched at step 60." in capsys.readouterr().err


def test_she_is_caught_if_she_walks_up_to_a_guard(world, thief):
    walk(world, (496, 312), (496, 278))
    use(world)
    walk(world, (496, 232))
    hold(world, "left")
    until(world, lambda: thief["Heist"].times_caught, limit=600)
    assert thief.position.distance_to(HOME) < 2
    world.step()
    assert says(world, "tally").endswith("Caught 1")


def test_being_caught_puts_the_treasure_back(world, thief):
    world.step()
    thief.position = (56, 316)
    world.step(2)
    assert world.find("thief/loot").visible and not world.find("treasure").visible
    assert "back to your rope" in says(world, "goal")
    thief.position = (90, 232)
    until(world, lambda: thief["Heist"].times_caught, limit=120)
    world.step(30)
    assert world.find("treasure").visible and not world.find("thief/loot").visible
    assert not thief["Heist"].won


def test_there_is_no_other_go_before_the_win(world, thief):
    tap(world, "again")
    assert thief.alive


class TestPots:
    def test_she_breaks_one_once_and_a_guard_comes_to_look(self, world, thief):
        guard, pot = world.find("guard_corridor"), world.nodes_at((252, 214), "pots")[0]
        noises = listen(guard, "noise")
        thief.position = (280, 214)
        walk(world, (230, 214), (280, 214))
        assert len(noises) == 1 and kept_point(guard, "noise", (0, 0)) == pot.position
        assert (mode_of(guard), guard[NavAgent].target) == ("Suspicious", pot.position)
        assert pot["Pot"].broken and pot[AnimatedSprite].frame == 1

    def test_nobody_else_breaks_one(self, world):
        pot = world.group("pots")[0]
        world.find("guard_hall").position = world.find("cat").global_position = pot.position
        world.step(5)
        assert not pot["Pot"].broken and pot[AnimatedSprite].frame == 0


def test_mud_costs_4(world):
    nav = world.nav_map(world.find("nav"))
    assert nav.find_path((140, 164), (148, 164)).cost == 4 * 8
    assert nav.priced_count == 6 * 4


class TestDoor:
    def is_open(self, world):
        guard, door = world.find("guard_corridor"), world.find("door")
        guard.position = (496, 232)
        signs = {
            can_reach(guard, (496, 300)),
            can_see(guard, (496, 300)),
            door[AnimatedSprite].clip == "open",
        }
        guard.position = (40, 232)
        assert len(signs) == 1
        return signs.pop()

    def test_it_is_a_wall_and_off_the_map_while_it_is_shut(self, world, thief):
        thief.position = (496, 290)
        for is_open in (False, True, False):
            assert self.is_open(world) == is_open
            hold(world, "up")
            world.step(40)
            assert (thief.position.y < 256) == is_open
            walk(world, (496, 278))
            use(world)

    def test_it_does_not_shut_on_someone(self, world, thief):
        thief.position = (496, 278)
        use(world)
        walk(world, (496, 264))
        use(world)
        assert self.is_open(world)

    def test_it_must_be_in_reach_and_a_prompt_says_when_it_is(self, world, thief):
        for y, in_reach in [(283, False), (281, True)]:
            thief.position = (496, y)
            use(world)
            assert world.find("thief/hands").visible == self.is_open(world) == in_reach


class TestPassages:
    def test_the_hole_leads_down_only(self, world, thief):
        thief.position = (88, 120)
        world.find("guard_hall").despawn()
        world.step(5)
        assert thief.position == (88, 120)
        for _ in range(2):
            use(world)
            assert thief.position == (88, 296)

    def test_the_ladder_leads_both_ways(self, world, thief):
        thief.position = (136, 290)
        for end in [(136, 248), (136, 284)]:
            use(world)
            assert thief.position == end

    def test_they_are_links_that_guards_do_not_use(self, world):
        nav, hall, cellar = world.nav_map(world.find("nav")), (100, 120), (72, 312)
        down, up = nav.find_path(hall, cellar).points, nav.find_path(cellar, hall).points
        assert (88, 120) in down and (88, 120) not in up and (136, 248) in up
        assert not can_reach(world.find("guard_hall"), cellar)


def test_the_cat_goes_round_upright_and_visits_the_cellar_by_the_links(world):
    for guard in world.group("guards"):
        guard.despawn()
    cat, perch = world.find("cat"), world.find("cat_place")
    links = listen(cat, "nav:link_entered")
    world.step(300)
    assert perch[PathFollow].progress == pytest.approx(120)
    assert (cat.position, cat.global_rotation) == ((0, 0), 0)
    until(world, lambda: cat.global_position.distance_to((72, 312)) < 0.01)
    assert len(links) == 1 and not perch[PathFollow].playing
    until(world, lambda: perch[PathFollow].playing)
    assert len(links) == 2 and cat.position == pytest.approx((0, 0))
    assert cat[NavAgent].outcome == "arrived"
