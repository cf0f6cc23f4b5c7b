import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecs_keep import World
from ecs_keep.components import CharacterBody, Collider, NavAgent, NavRegion
from ecs_keep.verbs import overlapping, walk_to


def comings_and_goings(area):
    heard = []
    for name in ("area:entered", "area:left"):
        area.connect(name, lambda signal: heard.append((signal.name[5:], signal.sender.name)))
    return heard


@pytest.mark.parametrize("component", [CharacterBody(), Collider(radius=2), NavAgent()])
def test_entering_leaving_and_despawning(world, component):
    area = world.spawn("area", Collider(size=(20, 20), solid=False))
    visitor, heard = world.spawn("visitor", component, position=(99, 0)), comings_and_goings(area)
    for x in (5, 6, 99, 0):
        visitor.position = (x, 0)
        world.step()
    assert overlapping(area) == [visitor]
    visitor.despawn()
    assert overlapping(area) == []
    world.step(3)
    assert heard == [("entered", "visitor"), ("left", "visitor")] * 2


def test_masks_hiding_and_mere_touching(world):
    area = world.spawn("area", Collider(size=(20, 20), solid=False, mask=2))
    world.spawn("wrong layer", CharacterBody(), NavAgent())
    world.spawn("agent", NavAgent())
    world.spawn("touching", CharacterBody(layer=2), position=(18, 0))
    world.spawn("same shape", Collider(size=(20, 20), layer=2))
    heard = comings_and_goings(area)
    world.step()
    area.visible = False
    world.step(2)
    assert heard == [("entered", "same shape"), ("left", "same shape")]


places = st.tuples(st.integers(0, 200), st.integers(0, 100))


@given(st.lists(places, min_size=24, max_size=24), st.lists(st.tuples(st.integers(0, 23), places)))
def test_areas_match_a_scan_as_things_move(starts, moves):
    world = World()
    kinds = [
        lambda: Collider(radius=20.3, solid=False),
        lambda: Collider(radius=20.3),
        lambda: NavAgent(radius=20.3),
    ]
    nodes = [world.spawn("n", kinds[index % 3](), position=at) for index, at in enumerate(starts)]
    for index, place in moves:
        nodes[index].position = place
        world.step()
        for area in nodes[::3]:
            near = [
                n for n in nodes if n is not area and math.dist(n.position, area.position) < 40.6
            ]
            assert overlapping(area) == near


THIN = [{"size": (3, 40)}, {"radius": 1.5}, {"points": [(-1, -20), (1, 20), (2, -20)]}]


@pytest.mark.parametrize("shape", THIN)
@pytest.mark.parametrize("speed", [60, 1500, 9000])
@pytest.mark.parametrize("walker", ["body", "agent"])
def test_a_walker_of_any_speed_is_noticed_once(world, shape, speed, walker):
    world.spawn("field", NavRegion(size=(900, 900)))
    area = world.spawn("area", Collider(solid=False, **shape), position=(112, 0))
    missed = world.spawn("missed", Collider(solid=False, **shape), position=(112, 41))
    heard, unheard = comings_and_goings(area), comings_and_goings(missed)
    if walker == "body":
        world.spawn(walker, CharacterBody(driven_by="script", velocity=(speed, 0)))
    else:
        walk_to(world.spawn(walker, NavAgent(speed=speed, radius=1)), (140, 0))
    world.step(150)
    assert (heard, unheard) == ([("entered", walker), ("left", walker)], [])


def test_a_body_is_noticed_on_the_way_that_it_slid_and_not_on_the_chord(world):
    world.spawn("wall", Collider(size=(999, 2)), position=(0, 52))
    corner, chord = (
        comings_and_goings(world.spawn("area", Collider(radius=1, solid=False), position=at))
        for at in [(60, 50), (100, 25)]
    )
    world.spawn("body", CharacterBody(size=(2, 2), driven_by="script", velocity=(12000, 12000)))
    world.step(3)
    assert ([name for name, sender in corner if sender == "body"], chord) == (
        ["entered", "left"],
        [],
    )


def test_a_jump_crosses_nothing(world):
    heard = comings_and_goings(world.spawn("area", Collider(solid=False), position=(100, 0)))
    node = world.spawn("body", CharacterBody(driven_by="script", velocity=(6, 0)))
    world.step()
    node.position = (200, 0)
    world.step(3)
    assert heard == []
