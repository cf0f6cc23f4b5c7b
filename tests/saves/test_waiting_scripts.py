"""A run may wait with any kind of value in hand, and is saved and restored at every step."""

import random

import pytest

from ecs_keep import Node, World
from ecs_keep.components import NavAgent, NavRegion
from tests.effort import ROUNDS

VALUES = {
    "i32": ["0", "-7", "2147483647"],
    "f32": ["0.1", "-0.0", "1e300", "random(0.0, 1.0)"],
    "bool": ["true", "false"],
    "str": ['""', '"naïve ☂"'],
    "Vec2": ["vec2(1.5, -2.0)", "position()"],
    "Node": ["this()", 'find("brief")', 'find("nobody")'],
    "Tide": ["Tide.Low", "Tide.High"],
}
WAITS = ["await wait(0);", 'await signal("never", 0.03);', "await walk(position() + vec2(6, 0));"]


def value(chance, kind, depth):
    if not depth:
        return chance.choice(VALUES[kind])
    return f"[{', '.join(value(chance, kind, depth - 1) for _ in range(chance.randint(1, 3)))}]"


def script(chance):
    """Every type, bare and in lists, is held across a wait, looped over, and then shown."""
    shapes = [(kind, depth) for kind in VALUES for depth in range(3)]
    chance.shuffle(shapes)
    lines = [f"let v{n} = {value(chance, *shape)};" for n, shape in enumerate(shapes)]
    for n, (_, depth) in enumerate(shapes):
        wait = chance.choice(WAITS)
        lines.append(f"for one in v{n} {{ {wait} show(one); }}" if depth else f"{wait} show(v{n});")
    body = "\n".join(lines)
    return f"enum Tide {{ Low, High }} component Probe {{ fn on_create() {{ {body} show(-1); }} }}"


def start(text):
    world, shown = World(), []

    def show(node: Node, value: object) -> None:
        shown.append(repr(value))

    world.add_script_function(show)
    world.spawn("ground", NavRegion(size=(1024, 64)))
    world.spawn("brief")
    world.spawn("probe", NavAgent(), world.compile_script(text).Probe())
    world.add_system(lambda world: world.steps == 3 and world.find("brief").despawn())
    return world, shown


@pytest.mark.parametrize("seed", range(4 * ROUNDS))
def test_a_script_goes_on_the_same_from_a_save_at_any_step(seed, tmp_path):
    text = script(random.Random(seed))
    (steady, expected), (restored, shown) = start(text), start(text)
    for _ in range(400):
        steady.step()
        restored.step()
        restored.save(tmp_path / "now.json")
        restored.restore(tmp_path / "now.json")
        assert (shown, restored.state_hash()) == (expected, steady.state_hash())
        if shown[-1:] == ["-1"]:
            break
    assert shown[-1] == "-1"
