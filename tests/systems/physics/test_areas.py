import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecs_keep import World
from ecs_keep.components import CharacterBody, Collider, NavAgent
from ecs_keep.verbs import overlapping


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
