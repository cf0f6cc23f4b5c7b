"""Scripts take shortcuts to some verbs. The plain Python verbs are the oracle."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecs_keep import World, verbs

ASKER = """component Asker {
    reach: f32, closest: Node, near: [Node], here: Vec2, there: Vec2, is_alive: bool,
    fn loop() {
        closest = nearest("flock");
        near = within("flock", reach);
        here = position();
        there = position_of(node(2));
        is_alive = alive(node(2));
    }
}"""

# A coarse grid makes ties.
coordinate = st.integers(-4, 4).map(lambda n: n / 10)
bird = st.tuples(st.tuples(coordinate, coordinate), st.sampled_from("mmmmhco"))


@given(st.lists(bird, max_size=8) | st.lists(bird, min_size=25, max_size=40), coordinate)
def test_scripts_get_the_answers_that_python_does(birds, reach):
    world = World()
    asker = world.compile_script(ASKER).Asker
    branch = world.spawn("branch", position=(0.1, 0), rotation=1, scale=(2, 1))
    for position, kind in birds:
        world.spawn(
            "bird",
            asker(reach=reach),
            position=position,
            groups=[] if kind == "o" else ["flock"],
            visible=kind != "h",
            parent=branch if kind == "c" else None,
        )
    second = world.nodes[1] if birds else None
    for _ in range(2):
        world.step()
        for node, asked in world.query(asker):
            assert asked.closest == verbs.nearest(node, "flock")
            assert list(asked.near) == verbs.within(node, "flock", reach)
            assert asked.here == verbs.position(node)
            assert asked.there == verbs.position_of(node, second)
            assert asked.is_alive == verbs.alive(node, second)
        branch.position += (0.3, 0.1)
        if second:
            second.despawn()


@pytest.mark.parametrize("members", [0, 1, 2, 5, 60, 230])
@pytest.mark.parametrize("unit", [0.1, 1e-170, 1e170])
def test_a_throng_of_askers_gets_the_same_nearest(world, members, unit):
    asker = world.compile_script('component A { n: Node, fn loop() { n = nearest("flock"); } }').A
    branch, chance = world.spawn("branch", position=(unit, 0), rotation=1), random.Random(members)
    for in_flock in chance.sample([True] * members + [False] * 80, members + 80):
        world.spawn(
            "bird",
            asker(),
            position=(chance.randint(-9, 9) * unit, chance.randint(-9, 9) * unit),
            groups=["flock"] * in_flock,
            parent=branch if chance.random() < 0.1 else None,
        )
    world.step()
    for node, asked in world.query(asker):
        assert asked.n == verbs.nearest(node, "flock")


@pytest.mark.parametrize("nudge", ["nudged()", "through_a_function()"])
def test_position_is_asked_again_after_a_games_function_or_a_wait(world, nudge):
    def nudged(node) -> bool:
        node.position += (1, 0)
        return True

    world.add_script_function(nudged)
    script = world.compile_script(f"""component A {{
        xs: [f32],
        fn through_a_function() -> bool {{ return nudged(); }}
        fn on_create() {{
            xs.push(position().x);
            if {nudge} {{ xs.push(position().x); }}
            translate(vec2(10.0, 0.0));
            xs.push(position().x);
            await wait(0.0);
            xs.push(position().x);
        }}
    }}""")
    node = world.spawn("a", script.A())
    world.step(3)
    assert node[script.A].xs == (0, 1, 1, 11)
