import enum

import esper
import pytest

from ecs_keep import KeepError, Vec2, World
from ecs_keep.core.validation import fields_of
from tests.rgs_compiler.running import run

KETTLE = """
enum Heat { Cold, Hot }

/// Boils water,
/// slowly.
component Kettle {
    /// How much it holds.
    #[suffix("l")] #[range(0.5, 4)]
    volume: f32 = 2,
    #[readonly]
    /// How it feels.
    heat: Heat,
    // Not for the inspector.
    #[hidden]
    owner: Node = node(0),
    count: i32, on: bool, label: str, spot: Vec2, stops: [Vec2], guests: [Node]
}
"""


def test_fields_without_a_default_start_empty(world):
    kitchen = world.compile_script(KETTLE)
    kettle = kitchen.Kettle()
    values = [getattr(kettle, name) for name in fields_of(kitchen.Kettle)]
    assert values == [2.0, kitchen.Heat.Cold, None, 0, False, "", Vec2(0, 0), (), ()]
    assert issubclass(kitchen.Heat, enum.Enum)


def test_attributes_and_docs_describe_the_fields(world):
    kettle = world.compile_script(KETTLE).Kettle
    volume, heat, owner, *_ = fields_of(kettle).values()
    assert kettle.__doc__ == "Boils water, slowly."
    assert (volume.description, volume.unit) == ("How much it holds.", "l")
    assert (volume.meta.ge, volume.meta.le) == (0.5, 4)
    assert (heat.description, heat.readonly, heat.hidden) == ("How it feels.", True, False)
    assert (owner.description, owner.hidden) == ("", True)


def test_python_values_become_the_declared_types(world):
    kettle = world.compile_script(KETTLE).Kettle(volume=3, stops=[(1, 2)])
    kettle.spot = (3, 4)
    assert repr((kettle.volume, kettle.spot.x, kettle.stops[0].y)) == "(3.0, 3.0, 2.0)"


@pytest.mark.parametrize(
    "wrong", [{"volume": 5}, {"volume": "2"}, {"count": 2**31}, {"heat": 1}, {"guests": [3]}]
)
def test_a_wrong_value_is_refused_by_name(world, wrong):
    with pytest.raises(KeepError, match=f'"hob".*Kettle.{next(iter(wrong))}'):
        world.spawn("hob", world.compile_script(KETTLE).Kettle(**wrong))


def test_a_script_cannot_push_a_field_out_of_its_range():
    fields = "#[range(0, 10)] life: i32 = 5, #[range(-1, 1)] lean: f32,"
    assert run("life -= 8; lean = 3; show(life); show(lean);", fields=fields) == [0, 1]


@pytest.mark.parametrize(
    "name",
    [
        "next",
        "open",
        "from",
        "class",
        "speed",
        "walk",
        "position",
        "loop",
        "self",
        "None",
        "_x",
        "cls",
        "me",
        "höhe",
    ],
)
def test_only_keywords_are_reserved(world, name):
    script = world.compile_script(f"component A {{ {name}: i32, fn loop() {{ {name} += 1; }} }}")
    node = world.spawn("a", script.A(**{name: 4}))
    world.step()
    assert getattr(node[script.A], name) == 5


def test_enum_values_may_have_the_names_of_an_enums_own_members():
    assert run("show(text([Odd.None, .name, .value]));", "enum Odd { None, name, value }") == [
        "[None, name, value]"
    ]


def test_types_belong_to_their_script(world):
    first = world.compile_script("component Guard { n: i32, fn loop() { n += 1; } }")
    second = world.compile_script("component Guard { n: i32, fn loop() { n += 2; } }")
    node = world.spawn("both", first.Guard(), second.Guard())
    world.step()
    assert (node[first.Guard].n, node[second.Guard].n) == (1, 2)


def test_a_class_from_another_world_runs_too(world):
    script = World().compile_script("component A { n: i32, fn loop() { n += 1; } }")
    node = world.spawn("a", script.A())
    world.step(2)
    assert node[script.A].n == 2


def test_it_is_an_esper_component(world):
    script, seen = world.compile_script(KETTLE), []

    class Look(esper.Processor):
        def process(self, dt):
            seen.extend(esper.get_component(script.Kettle))

    node = world.spawn("hob", script.Kettle())
    world.add_system(Look())
    world.step()
    assert seen == [(node.entity, node[script.Kettle])]


def test_a_misspelt_component_gets_the_near_name(world):
    with pytest.raises(AttributeError, match='Did you mean "Kettle"'):
        _ = world.compile_script(KETTLE).Ketle


def test_a_file_as_windows_saves_it_reads_like_a_clean_one(world, tmp_path):
    path = tmp_path / "thé pot.rgs"
    path.write_bytes(KETTLE.replace("    ", "\t").replace("\n", "\r\n").encode("utf-8-sig"))
    loaded, clean = world.load_script(path).Kettle, world.compile_script(KETTLE).Kettle
    assert (repr(loaded()), loaded.__doc__) == (repr(clean()), clean.__doc__)
