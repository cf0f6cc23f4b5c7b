import pytest

from ecs_keep import KeepError, LoadError, World, verbs
from ecs_keep.components import Label


def test_nearest_and_within_skip_the_asker_and_the_hidden(world):
    asker = world.spawn("asker", groups=["all"])
    world.spawn("hidden", position=(1, 0), groups=["all"], visible=False)
    first = world.spawn("first", position=(0, 5), groups=["all"])
    second = world.spawn("second", position=(0, -10), parent=first, groups=["all"])
    world.spawn("far", position=(5.1, 0), groups=["all"])
    assert verbs.nearest(asker, "all") is first
    assert verbs.within(asker, "all", 5) == [first, second]
    assert verbs.nearest(asker, "none") is None


def test_placing_is_in_world_units(world):
    node = world.spawn("n", parent=world.spawn("parent", position=(5, 5), rotation=1, scale=(2, 2)))
    verbs.move_to(node, (1, 1))
    verbs.translate(node, (2, 0))
    verbs.set_rotation(node, 0.5)
    assert (*verbs.position(node), verbs.rotation(node)) == pytest.approx((3, 1, 0.5))


def test_nobody_is_harmless(world):
    node, dead = world.spawn("n"), world.spawn("dead", position=(3, 3))
    verbs.despawn(node, dead)
    verbs.despawn(node, None)
    assert node.alive
    for other in (None, dead):
        assert (verbs.alive(node, other), verbs.position_of(node, other)) == (False, (0, 0))
    assert verbs.find(node, "dead") is None
    verbs.despawn(node)
    assert not node.alive


def test_prefabs(world):
    world.add_prefab("sign", lambda world, at: world.spawn("sign", Label(), position=at))
    sign = verbs.spawn(world.spawn("maker"), "sign", (4, 5))
    verbs.set_text(sign, "hello")
    assert (sign.position, sign[Label].text) == ((4, 5), "hello")
    with pytest.raises(KeepError, match='Did you mean "sign"'):
        verbs.spawn(sign, "sing", (0, 0))


def rolls(seed, *names):
    world = World(seed)
    nodes = [world.spawn(name) for name in names]
    return [[verbs.random(node, 2, 4) for _ in range(500)] for node in nodes]


def test_each_node_has_its_own_luck():
    first, second = rolls(1, "rat", "rat")
    assert rolls(1, "cat", "rat", "dog", "rat")[1::2] == [first, second]
    assert first != second
    assert first != rolls(2, "rat")[0]
    assert 2 <= min(first) < 2.05 and 3.95 < max(first) < 4
    assert sum(first) / 500 == pytest.approx(3, abs=0.1)


def test_a_missing_sound_is_an_error_even_when_silent(tmp_path):
    (tmp_path / "bell.wav").touch()
    node = World(assets=tmp_path).spawn("n")
    verbs.play_sound(node, "bell.wav")
    with pytest.raises(LoadError, match=r'Did you mean "bell\.wav"'):
        verbs.play_sound(node, "bel.wav")


def test_scripts_reach_their_family_and_change_groups(world):
    source = """component Kin {
        above: Node, grand: Node, hand: Node, none: Node, below: [Node], turn: f32, peers: [Node],
        fn on_create() {
            above = parent(); grand = parent_of(above); below = children();
            hand = child("arm/hand"); none = child("leg"); turn = rotation_of(above);
            add_to_group("new"); remove_from_group("old");
        }
        fn loop() { peers = members("new"); }
    }"""
    cart = world.spawn("cart", rotation=0.5)
    rider = world.spawn("rider", world.compile_script(source).Kin(), parent=cart, groups=["old"])
    arm = world.spawn("arm", parent=rider)
    hand = world.spawn("hand", parent=arm)
    world.step(2)
    kin = rider["Kin"]
    assert (kin.above, kin.grand, kin.hand, kin.none, kin.turn) == (cart, None, hand, None, 0.5)
    assert (list(kin.below), list(kin.peers), rider.groups) == ([arm], [rider], {"new"})


def test_set_parent_keeps_the_place_in_the_world(world):
    cart = world.spawn("cart", position=(9, 9), rotation=1, scale=(2, 2))
    coin = world.spawn("coin", position=(3, 4), rotation=0.25)
    for parent in (cart, None):
        verbs.set_parent(coin, parent)
        assert coin.parent is parent
        assert (*coin.global_position, coin.global_rotation) == pytest.approx((3, 4, 0.25))


def test_a_games_own_function_wins_over_a_newer_verb(world):
    def members(node) -> int:
        return 3

    world.add_script_function(members)
    source = """fn child(age: i32) -> i32 { return age; }
    component Old { parent: i32, fn children() -> i32 { return 2; }
        fn loop() { parent = child(1) + children() + members(); } }"""
    node = world.spawn("old", world.compile_script(source).Old())
    world.step()
    assert node["Old"].parent == 6
