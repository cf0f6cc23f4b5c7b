import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecs_keep import KeepError, World
from ecs_keep.components import Sprite, Timer, Transform

numbers = st.floats(-100, 100)
poses = st.tuples(numbers, numbers, st.floats(-7, 7), st.floats(0.25, 4))


@given(st.lists(poses, min_size=1, max_size=5), numbers, numbers)
def test_global_position_matches_complex_arithmetic(chain, x, y):
    world, node, origin, turn = World(), None, 0j, 1 + 0j
    for px, py, angle, scale in chain:
        node = world.spawn(
            "n", position=(px, py), rotation=angle, scale=(scale, scale), parent=node
        )
        origin += turn * complex(px, py)
        turn *= scale * complex(math.cos(angle), math.sin(angle))
    assert node.global_position == pytest.approx((origin.real, origin.imag), abs=1e-6)
    assert world.nodes_in_circle((origin.real, origin.imag), 1e-6)[-1] is node
    node.global_position, node.global_rotation = (x, y), 1.0
    assert (*node.global_position, node.global_rotation) == pytest.approx((x, y, 1.0), abs=1e-6)


def test_the_transform_component_is_the_nodes_place(world):
    node = world.spawn("n", position=(1, 2))
    node[Transform].position = (3, 4)
    node.rotation = 2
    assert (node.position, node[Transform].rotation) == ((3, 4), 2)
    with pytest.raises(KeepError, match="keeps its Transform"):
        node.remove(Transform)
    with pytest.raises(KeepError, match='node "n": position must be a pair'):
        node.position = (math.nan, 0)


def test_children_stay_in_spawn_order(world):
    early, parent = world.spawn("early"), world.spawn("parent")
    late = world.spawn("late", parent=parent)
    early.parent = parent
    assert parent.children == [early, late]
    late.parent = None
    assert parent.children == [early]


def test_paths_find_nodes_and_misses_suggest(world):
    world.spawn("track")
    track = world.spawn("track")
    wheel = world.spawn("wheel", parent=world.spawn("cart", parent=track))
    assert (
        world.find("track/cart/wheel") is track.find("cart/wheel") is world.find("wheel") is wheel
    )
    with pytest.raises(KeepError, match='Did you mean "track/cart"'):
        world.find("track/kart")
    with pytest.raises(KeepError, match='Did you mean "cart/wheel"'):
        track.find("cart/weel")


def test_the_tree_has_no_cycles_and_is_256_deep_at_most(world):
    top = node = world.spawn("n", position=(1, 0))
    for _ in range(255):
        node = world.spawn("n", position=(1, 0), parent=node)
    assert node.global_position == (256, 0)
    with pytest.raises(KeepError, match="256 deep"):
        world.spawn("one too many", parent=node)
    with pytest.raises(KeepError, match="256 deep"):
        top.parent = world.spawn("above")
    with pytest.raises(KeepError, match="cycle"):
        node.parent.parent = node
    with pytest.raises(KeepError, match="same world"):
        world.spawn("n", parent=World().spawn("stranger"))
    top.despawn()
    assert [node.name for node in world.nodes] == ["above"]


def test_a_node_is_shown_only_under_visible_parents(world):
    hidden = world.spawn("hidden", visible=False)
    child = world.spawn("child", parent=hidden)
    assert (child.visible, world.nodes_in_circle((0, 0), 1)) == (True, [])
    child.parent = None
    assert world.nodes_in_circle((0, 0), 1) == [child]


def test_a_dead_node_keeps_its_name_and_says_so_otherwise(world):
    parent = world.spawn("parent", groups=["all"])
    child = world.spawn("child", Timer(), parent=parent, groups=["all"])
    parent.despawn()
    parent.despawn()
    assert (child.name, child.entity, child.alive, world.group("all")) == ("child", 2, False, [])
    assert world.spawn("next").entity == 3
    uses = [
        lambda: child.position,
        lambda: child[Timer],
        lambda: child.emit("x"),
        lambda: child.groups,
    ]
    for use in uses:
        with pytest.raises(KeepError, match='node "child" has been despawned'):
            use()


def test_components_by_class_or_name(world):
    node = world.spawn("n", Timer())
    assert node["Timer"] is node[Timer] is node.get("Timer")
    assert ("Timer" in node, Sprite in node, node.get(Sprite)) == (True, False, None)
    with pytest.raises(KeepError, match='node "n" has no Sprite'):
        node[Sprite]
    with pytest.raises(KeepError, match="one Timer at most"):
        node.add(Timer())


def test_groups(world):
    first, second = world.spawn("first"), world.spawn("second", groups="crew")
    first.add_to_group("crew")
    first.add_to_group("crew")
    assert (world.group("crew"), first.groups) == ([first, second], {"crew"})
    second.remove_from_group("crew")
    assert world.group("crew") == [first]
