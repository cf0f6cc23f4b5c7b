"""A script written for 1.0 may use any word that has been given a meaning since."""

import pytest

from ecs_keep import World, components
from ecs_keep.runtime.verb import VERBS
from tests.rgs_compiler.running import start

WORDS = ["state", "when", "goto", "race", "until", "all", "async", "use", "struct", "has", "push"]
NAMES = sorted({*WORDS, "current_state", *VERBS})


def test_as_a_field_a_local_a_parameter_and_a_function():
    world, shown = start(
        "".join(f"fn {name}({name}: i32) -> i32 {{ return {name} + 1; }}\n" for name in NAMES)
        + "component Probe {"
        + "".join(f"{name}: i32 = 1," for name in NAMES)
        + "fn on_create() {"
        + "".join(
            f"{name} += 1; {name}(0); let {name} = {name}({name}); {name} = {name} * 2;"
            f"if {name} > 0 {{ show({name}); }}\n"
            for name in NAMES
        )
        + "} }"
    )
    world.step()
    assert shown == [6] * len(NAMES)
    assert world.problems() == []
    world.find("probe")["Probe"].current_state = 5


def test_as_a_function_of_the_games():
    world = World()
    for name in NAMES:

        def own(node, n: int) -> int:
            return n + 1

        own.__name__ = name
        world.add_script_function(own)
    body = "".join(f"show({name}(1));" for name in NAMES)
    world, shown = start(f"component Probe {{ fn on_create() {{ {body} }} }}", world)
    world.step()
    assert shown == [2] * len(NAMES)


@pytest.mark.parametrize("name", ["Sight", "Button", "Sound", "state"])
def test_as_a_component(name):
    assert name in (*components.__all__, *WORDS)
    world = World()
    body = f'n = number("{name}", "own") + this().{name}.own;'
    script = world.compile_script(
        f"component {name} {{ own: f32 = 2, n: f32, fn loop() {{ {body} }} }}"
    )
    node = world.spawn("probe", getattr(script, name)())
    world.step()
    assert node[name].n == 4
