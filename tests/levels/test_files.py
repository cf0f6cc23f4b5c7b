"""Files as people save them load alike, and a level lasts through a saved game."""

import codecs
import json

import pytest

from ecs_keep import LoadError, World, load_tiled
from ecs_keep.components import Properties
from tests.levels.examples import NAMES, load, write_examples
from tests.levels.makers import blocked


def reordered(text):
    if text.startswith("<"):
        return text.replace('width="4" height="3"', "height='3'\n\twidth='4'").encode()
    return json.dumps(json.loads(text), sort_keys=True, indent="\t", ensure_ascii=False).encode()


def with_doctype(text):
    return text.replace("<map ", '<!DOCTYPE map SYSTEM "map.dtd">\n<!-- old --><map ').encode()


def with_points(text):
    """As written by tools whose only numbers are floats."""
    return (
        text if text.startswith("<") else json.dumps(json.loads(text, parse_int=float))
    ).encode()


VARIANTS = [
    with_points,
    lambda text: codecs.BOM_UTF8 + text.encode(),
    lambda text: reordered(text).replace(b"\n", b"\r\n"),
    reordered,
    with_doctype,
]


def loaded(path):
    world = World(assets=path.parent)
    load(world, path)
    assert world.problems() == []
    return world


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("variant", VARIANTS)
def test_an_ordinary_variant_loads_like_the_clean_file(tmp_path, name, variant):
    folder = tmp_path / "Mes niveaux d'été"
    write_examples(folder)
    clean = loaded(folder / name).state_hash()
    for file in folder / name, folder / "sheet.tsx", folder / "fire.tx":
        file.write_bytes(variant(file.read_text("utf-8")))
    assert loaded(folder / name).state_hash() == clean


@pytest.mark.parametrize("name", NAMES)
def test_a_saved_level_moves_with_its_folder(tmp_path, name):
    write_examples(tmp_path / "here")
    world = loaded(tmp_path / "here" / name)
    world.step(10)
    world.save(tmp_path / "here" / "save.json")
    values = [repr(properties.values) for _, properties in world.query(Properties)]
    blocked = world.nav_map(world.nodes[0]).blocked_count
    (tmp_path / "here").rename(tmp_path / "there")

    restored = World(assets=tmp_path / "there")
    restored.restore("save.json")
    assert restored.problems() == []
    assert [repr(properties.values) for _, properties in restored.query(Properties)] == values
    assert restored.nav_map(restored.nodes[0]).blocked_count == blocked > 0


@pytest.mark.parametrize("name", ["game.ldtk", "map.tmj"])
def test_broken_json_is_placed_by_line_and_column(world, tmp_path, name):
    (tmp_path / name).write_text('{\n  "é": [1,, 2]}', "utf-8")
    with pytest.raises(LoadError, match=f"{name}: line 2, column 11: this is not valid JSON"):
        load(world, tmp_path / name)


def test_a_name_matches_however_its_accents_are_typed(world, tmp_path):
    write_examples(tmp_path)
    root = load_tiled(world, tmp_path / "map.tmx", solid=["DE\u0301COR du bas"])
    assert blocked(world, root, 4, 3) == "1111 1111 1111"
