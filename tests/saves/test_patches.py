"""A patched game keeps its players' saves."""

import dataclasses
import enum
import importlib
import json

import msgspec
import pytest

from ecs_keep import KeepError, LoadError, World, verbs, was
from ecs_keep import components as c
from ecs_keep.core import BuiltIn, fields_of
from ecs_keep.core.validation import is_record
from tests.saves.sampler import FIXTURES, sampler


def record(name, **defaults):
    """A dataclass whose fields have the types of their defaults."""
    fields = [
        (field, type(value), dataclasses.field(default_factory=lambda value=value: value))
        for field, value in defaults.items()
    ]
    return dataclasses.make_dataclass(name, fields)


@pytest.fixture(params=["file", "snapshot"])
def patched(request, tmp_path):
    """Saves a component, and restores it in a game that has this class in place of its own."""

    def restore(old, new_class):
        world = World()
        world.spawn("hero", old)
        world.save(tmp_path / "save.json")
        later = World()
        later.register(new_class)
        later.restore(tmp_path / "save.json" if request.param == "file" else world.snapshot())
        assert all(problem.node.name == "hero" for problem in later.problems())
        return later.single(new_class), " ".join(map(str, later.problems()))

    return restore


def test_a_lost_field_is_a_problem_and_a_new_one_has_its_default(patched):
    old = record("Hero", gold=1, luck=2, bag=record("Bag", size=3, color="red")())
    new = record("Hero", gold=0, mana=9, bag=(bag := record("Bag", size=0))())
    hero, problems = patched(old(), new)
    assert hero == new(1, 9, bag(3))
    assert 'Hero no longer has "luck"' in problems and 'Bag no longer has "color"' in problems


def test_was_follows_a_renamed_class_field_and_value(patched):
    mood = enum.Enum("Mood", "GLAD SAD")
    new_mood = was("Mood", GLUM="SAD")(enum.Enum("Temper", "GLUM GLAD"))
    new = record("Player", coins=0, gold=0.5, mood=new_mood.GLAD)
    was("Hero", coins=("cash", "gold"))(new)
    assert patched(record("Hero", gold=7, mood=mood.SAD)(), new) == (new(7, 0.5, new_mood.GLUM), "")


def test_a_value_that_its_enum_has_lost_starts_afresh(patched):
    new = record("Hero", gold=0, mood=enum.Enum("Mood", "GLAD").GLAD)
    hero, problems = patched(record("Hero", gold=7, mood=enum.Enum("Mood", "SAD").SAD)(), new)
    assert hero == new(gold=7)
    assert 'Hero.mood is back at its default, as "SAD" is no longer a Mood' in problems


def test_structs_and_column_components_follow_the_same_rules(patched):
    def columns(**defaults):
        space = {"__annotations__": {name: type(value) for name, value in defaults.items()}}
        return type("Hero", (c.ColumnComponent,), space | defaults)

    old = columns(gold=1, home=c.Vec2(1, 2), luck=2.0)
    struct = msgspec.defstruct("Hero", [("coins", int, 0), ("home", c.Vec2, c.Vec2())])
    for new in (columns(coins=0, home=c.Vec2()), struct):
        hero, problems = patched(old(), was(coins="gold")(new))
        assert (hero.coins, hero.home, '"luck"' in problems) == (1, (1, 2), True)


def test_a_new_field_with_no_default_is_refused(patched):
    with pytest.raises(LoadError, match='"mana"'):
        patched(record("Hero", gold=1)(), dataclasses.make_dataclass("Hero", ["gold", "mana"]))


def test_was_refuses_a_mistake():
    with pytest.raises(KeepError, match=r'has no "gold"\. Write it as new="old"'):
        was(gold="coins")(record("Hero", coins=0))
    with pytest.raises(KeepError, match="above @dataclass"):
        was("Old")(type("Plain", (), {}))


@pytest.mark.parametrize("way", ["file", "snapshot", "reload"])
def test_a_script_loses_the_same_whichever_way_it_is_patched(tmp_path, way):
    file, world = tmp_path / "pet.rgs", World(assets=tmp_path)
    file.write_text(
        "enum Mood { Glad, Sad, Wild } component Gone {} component Pet { age: f32 = 50.0,"
        " fleas: i32 = 2, tag: i32 = 4, mood: Mood = .Sad, last: Mood = .Wild }"
    )
    script = world.load_script(file)
    world.spawn("pet", script.Pet(), script.Gone())
    world.step()
    world.save("save.json")
    snapshot = world.snapshot()
    file.write_text(
        'enum Mood { Glad, #[was("Sad")] Glum } #[was("Pet")] component Dog {'
        ' #[was("age")] #[range(0.0, 20.0)] years: f32, tag: f32, mood: Mood, last: Mood }'
    )
    world.reload_scripts()
    if way != "reload":
        world.restore("save.json" if way == "file" else snapshot)
    world.step()
    dog = world.find("pet")["Dog"]
    assert (dog.years, dog.tag, dog.mood.name, dog.last.name) == (20, 0, "Glum", "Glad")
    problems = [problem.message for problem in world.problems()]
    lost = ('"fleas"', "Dog.tag", "Dog.last", "Gone")
    assert [sum(name in each for each in problems) for name in lost] == [1, 1, 1, 1]
    assert len(problems) == len(lost)


def cellar(version, text="...."):
    world = World(game_version=version)
    world.spawn("floor", c.TileMap.from_text(text))
    return world


def test_migrations_run_in_order_and_only_for_older_saves(tmp_path):
    ran, file = [], tmp_path / "save.json"
    world = cellar(3)
    for version in (3, 1, 2):
        world.add_migration(version, lambda world, version=version: ran.append(version))
    for saved, expected in ((None, [1, 2, 3]), (1, [2, 3]), (3, [])):
        cellar(saved).save(file)
        ran.clear()
        world.restore(file)
        world.restore(world.snapshot())
        assert ran == expected
    assert world.state_hash() == cellar(None).state_hash()


def test_a_migration_mends_a_level_once_even_from_inside_a_step(tmp_path):
    def wall_up(world):
        ran.append(world.steps)
        verbs.set_tile(world.find("floor"), "floor", 0, 0, 5)

    ran, file = [], tmp_path / "save.json"
    cellar(1).save(file)
    world = cellar(2)
    world.add_migration(2, wall_up)
    world.add_system(lambda world: world.restore(file))
    world.step()
    assert (ran, world.single(c.TileMap).layers[0].tiles[0][0]) == ([0], 5)
    world.save(file)
    assert json.loads(file.read_text())["game_version"] == 2


def test_a_failed_migration_or_a_newer_save_leaves_the_game_going(tmp_path):
    def vandal(world):
        world.find("floor").despawn()
        world.spawn("rubble", c.Timer())
        world.find("nobody")

    sampler(20).save(old := tmp_path / "old.json")
    cellar(5).save(new := tmp_path / "new.json")
    world, untouched = sampler(70), sampler(70)
    world.game_version = 4
    world.add_migration(4, vandal)
    nodes = world.nodes
    with pytest.raises(LoadError, match=r"old\.json: the migration to version 4 .*nobody"):
        world.restore(old)
    with pytest.raises(LoadError, match="version 5 of the game saved it, and this is version 4"):
        world.restore(new)
    for each in (world, untouched):
        each.step(200)
    assert (world.state_hash(), world.nodes) == (untouched.state_hash(), nodes)


def test_a_world_with_no_version_writes_back_the_one_that_it_read(world, tmp_path):
    cellar(5).save(file := tmp_path / "save.json")
    world.restore(file)
    world.save(file)
    assert (world.game_version, json.loads(file.read_text())["game_version"]) == (None, 5)


def test_a_migration_that_could_never_run_is_refused(world):
    with pytest.raises(KeepError, match=r"Set world\.game_version first"):
        world.add_migration(1, print)
    with pytest.raises(KeepError, match="game_version must be a whole number"):
        World(game_version="1.2")


def built_in_defaults():
    importlib.import_module("ecs_keep.replay")  # A recording's are part of a format too.
    return {
        f"{cls.__name__}.{name} = {field.make_default()!r}"
        for cls in BuiltIn.__subclasses__()
        if is_record(cls) and cls.__module__.startswith("ecs_keep.")
        for name, field in fields_of(cls).items()
        if field.make_default and name != "version"
    }


def test_built_in_defaults_never_change():
    """A file leaves them out, so they are part of the format. Only add to the list."""
    pinned = (FIXTURES / "defaults.txt").read_text(encoding="utf-8").splitlines()
    assert set(pinned) - built_in_defaults() == set()
    assert built_in_defaults() <= set(pinned), "Add them: python -m tests.saves.test_patches"


if __name__ == "__main__":
    file = FIXTURES / "defaults.txt"
    lines = built_in_defaults().union(file.read_text(encoding="utf-8").splitlines())
    file.write_text("".join(f"{line}\n" for line in sorted(lines)), encoding="utf-8")
