import pytest

from ecs_keep import KeepError, ScriptError
from ecs_keep.verbs import keep_point, kept_point
from tests.rgs_compiler.running import start


def test_a_script_cannot_fill_memory_with_long_names():
    world, _ = start(f"""component Probe {{ fn on_create() {{
        for i in 0..100 {{ keep_point("{"x" * 999}" + text(i), vec2(i as f32, 0)); }} }} }}""")
    with pytest.raises(ScriptError, match="at most 1,000 characters"):
        world.step()
    assert kept_point(world.find("probe"), "x" * 999 + "9", (0, 0)) == (9, 0)


def test_a_full_board_takes_no_new_name(world):
    node = world.spawn("crier")
    for number in range(100_000):
        keep_point(node, str(number), (0, 0))
    keep_point(node, "7", (1, 1))
    with pytest.raises(KeepError, match="limit of 100,000 names"):
        keep_point(node, "one more", (0, 0))
    assert kept_point(node, "7", (0, 0)) == (1, 1)
