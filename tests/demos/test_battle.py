import itertools

import pytest

from ecs_keep import Vec2, World
from ecs_keep.components import Label
from ecs_keep.demos import battle
from tests.demos.playing import tap


def skirmish(count):
    world = World()
    battle.build(world, count)
    return world


def drag(world, start, end):
    world.input.pointer = start
    world.input.press("click")
    world.step()
    world.input.pointer = end
    world.input.release("click")
    world.step()


def test_left_alone_they_fight_to_the_end_and_keep_out_of_the_houses():
    world = skirmish(40)
    while world.group("red") and world.group("blue"):
        assert world.time < 90
        world.step(30)
        for place in map(Vec2._make, battle.HOUSES):
            for side in ("red", "blue"):
                assert not world.nodes_in_rect(place - (15, 15), place + (15, 15), group=side)
    assert len(world.group("red") + world.group("blue")) < 30
    assert " 0 " in world.find("tally")[Label].text and world.problems() == []


def test_a_box_chooses_blue_soldiers_who_form_a_line_and_hold_it():
    world = skirmish(18)
    drag(world, (400, 100), (-135, -100))
    chosen = world.group("chosen")
    assert len(chosen) == 6 and all("blue" in soldier.groups for soldier in chosen)
    world.despawn_many(world.group("red")[1:])
    for _ in range(2):
        tap(world, "jump")
    world.input.pointer = (-330, -5)
    tap(world, "right_click")
    world.step(600)
    xs, ys = zip(
        *sorted((soldier.position for soldier in chosen), key=lambda at: at.y), strict=True
    )
    assert xs == pytest.approx([-330] * 6, abs=5)
    assert all(6 < b - a < 14 for a, b in itertools.pairwise(ys))


def test_soldiers_step_out_of_a_new_house():
    world = skirmish(18)
    world.input.pointer = place = world.group("blue")[9].position
    tap(world, "use")
    world.step(90)
    assert world.nodes_at(place)[0].name == "house"
    assert not world.nodes_in_circle(place, 20, group="blue")


def test_it_goes_on_the_same_from_a_snapshot_in_the_thick_of_it():
    world = skirmish(40)
    world.step(270)
    twin = world.clone()
    world.step(120), twin.step(120)
    assert len(world.group("red")) < 40 and twin.state_hash() == world.state_hash()
