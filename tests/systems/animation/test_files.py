import contextlib
import json
import random

import pytest
from PIL import Image

from ecs_keep import KeepError, World
from ecs_keep.assets.sprite_sheets import read_atlas
from ecs_keep.components import (
    AnimatedSprite,
    Animations,
    Clip,
    Edge,
    Frame,
    Sprite,
    SpriteShape,
    StateGraph,
    StateMachine,
    Tile,
    TileMap,
    Transition,
)
from ecs_keep.systems.animation import looks_of
from ecs_keep.systems.animation.clips import read_animations
from ecs_keep.systems.animation.graphs import read_graph

FILES = "imp.png.meta", "imp.anim", "imp.asm"


def use_every_file(folder):
    world = World(assets=folder)
    world.spawn("still", Sprite(texture="imp.png", atlas_region="tall"))
    world.spawn("imp", AnimatedSprite(animations="imp.anim"), StateMachine(graph="imp.asm"))
    return world


def contents(folder):
    graph = read_graph(folder / "imp.asm")
    return read_atlas(folder / "imp.png"), read_animations(folder / "imp.anim"), graph


def replace(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


def test_regions_are_where_the_grid_puts_them(folder):
    assert read_atlas(folder / "imp.png").regions == {
        "tall": (50, 0, 12, 24),
        "stand": (1, 1, 10, 12),
        "crouch": (13, 1, 10, 12),
        "run_0": (25, 1, 10, 12),
        "run_1": (37, 1, 10, 12),
        "last": (49, 15, 10, 12),
    }


def test_clips_are_as_written(folder):
    clips = read_animations(folder / "imp.anim").clips
    assert clips["idle"] == Clip((Frame("stand", 1 / 12, (0.5, 1)),), loop=True)
    assert clips["run"].frames == tuple(Frame(name, 1 / 6) for name in ("run_0", "run_1", "crouch"))
    assert not clips["leap"].loop
    assert clips["leap"].frames == (
        Frame("tall", 0.25, (0.25, 1)),
        Frame(crop=(0, 0, 4, 5), pivot=(0.5, 0.75)),
        Frame(texture=str(folder / "imp.png"), pivot=(0.5, 0.75)),
    )
    corners = [frame.crop[:2] for frame in clips["spin"].frames]
    assert corners == [(16, 16), (0, 16), (48, 0)]


def test_files_that_share_a_sheet_read_its_regions_once(folder):
    world = World(assets=folder)
    (folder / "twin.anim").write_bytes((folder / "imp.anim").read_bytes())
    world.spawn("imp", AnimatedSprite(animations="imp.anim"))
    world.step()
    (folder / "imp.png.meta").write_text("no longer JSON")
    world.spawn("twin", AnimatedSprite(animations="twin.anim"))
    assert world.problems() == []


def test_names_in_a_file_are_relative_to_it(folder):
    world = World(assets=folder.parent)
    node = world.spawn("imp", AnimatedSprite(animations=f"{folder.name}/imp.anim"))
    assert world.problems() == []
    assert looks_of(world._state, node)[0].rect == (1, 1, 10, 12)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n").replace("  ", "\t"),
        lambda text: text.replace('"version": 1,', ""),
        lambda text: json.dumps(json.loads(text), sort_keys=True, separators=(",", ":")),
    ],
)
def test_files_read_alike_however_they_were_saved(folder, resave):
    clean = contents(folder)
    for name in FILES:
        (folder / name).write_bytes(resave((folder / name).read_text()).encode())
    assert contents(folder) == clean


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("imp.png.meta", "1,", "2,", "2:14: version must be 1, not 2."),
        ("imp.png.meta", '"margin"', '"margins"', '4:11: grid has no field "margins". Did you'),
        ("imp.png.meta", "12, 24", "15, 24", "3:23: regions['tall'] [50, 0, 15, 24] reaches"),
        ("imp.png.meta", "12, 24", "0, 24", "3:31: regions['tall'][2] must be a whole number"),
        ("imp.png.meta", "9}", "10}", "5:80: cells['last'] is off the grid, which has 5 columns"),
        ("imp.png.meta", "[1, 0]", "[5, 0]", "5:35: cells['crouch'] is off the grid"),
        ("imp.png.meta", '"last"', '"run_1"', "5:81: cells['run_1'] makes a second region"),
        ("imp.png.meta", "9}", "9,}", "5:82: this is not valid JSON"),
        ("imp.anim", '"fps": 6', '"fps": 0', "6:20: clips['run'].fps must be a number that"),
        ("imp.anim", '"duration"', '"durations"', "11:9: clips['leap'].frames[0] has no field"),
        ("imp.anim", '["stand"]', "[]", "5:13: clips['idle'] needs either \"frames\""),
        ("imp.anim", '"sheet": "imp.png",', "", "5:25: clips['idle'].frames[0] has no picture"),
        ("imp.anim", '"to": 3', '"to": 8', "16:51: clips['spin'].cells is off the grid"),
        ("imp.anim", '"grid": {"cell": [16, 16]},', "", "16:13: clips['spin'] needs a grid"),
        ("imp.asm", '"entry": "calm",', "", '1:1: the file needs the field "entry".'),
        ("imp.asm", '"to": "calm"', '"to": "clam"', '8:32: transitions[1].to is "clam", which'),
        ("imp.asm", "!boo", "!bo", "8:48: transitions[1].when does not compile"),
        ("imp.asm", '"nerve": 3', '"nerve": "3"', "5:41: parameters['nerve'] must be"),
    ],
)
def test_a_mistake_is_told_with_its_file_line_and_column(folder, name, old, new, message):
    replace(folder / name, old, new)
    told = [problem.message for problem in use_every_file(folder).problems()]
    assert told
    assert all(f"{folder / name}:{message}" in each for each in told), told


def test_a_run_past_the_limit_is_refused_before_it_is_cut(folder):
    Image.new("1", (1000, 101)).save(folder / "big.png")
    meta = {"grid": {"cell": [1, 1]}, "cells": {"dot": {"from": 0, "to": 99_999}}}
    (folder / "big.png.meta").write_text(json.dumps(meta))
    assert len(read_atlas(folder / "big.png").regions) == 100_000
    replace(folder / "big.png.meta", "99999", "100000")
    with pytest.raises(KeepError, match="limit of 100,000"):
        read_atlas(folder / "big.png")


ONE_CLIP = Animations(sheet="imp.png", clips={"idle": Clip([Frame("stnad")])})
DOZING = StateGraph(entry="doze", states={"doze": "idel"})


@pytest.mark.parametrize(
    ("components", "message"),
    [
        ([Sprite(texture="imq.png")], 'imq.png: there is no such file. Did you mean "imp.png"'),
        ([Sprite(texture="imp.asm")], "imp.asm: cannot read the picture"),
        ([Sprite(texture="imp.png", atlas_region="tal")], 'region "tal". Did you mean "tall"'),
        ([Sprite(texture="imp.png", crop=(60, 0, 5, 5))], "reaches outside the picture"),
        ([Sprite(atlas_region="tall")], "'tall' of no picture"),
        ([SpriteShape(edges=[Edge(texture="x.png")] * 2)], "x.png: there is no such file"),
        ([TileMap(tileset=[Tile(texture="x.png", crop=(n, 0, 1, 1)) for n in (0, 1)])], "x.png"),
        ([AnimatedSprite(animations="x.anim")], "x.anim: there is no such file"),
        ([AnimatedSprite(animations=ONE_CLIP)], 'region "stnad". Did you mean "stand"'),
        ([AnimatedSprite(animations="imp.anim", clip="rn")], 'clip "rn". Did you mean "run"'),
        ([AnimatedSprite()], "Give the AnimatedSprite its animations"),
        ([StateMachine()], "Give it a graph"),
        ([StateMachine(graph="x.asm")], "x.asm: there is no such file"),
        (
            [AnimatedSprite(animations="imp.anim"), StateMachine(graph=DOZING)],
            'state "doze" will not animate, as there is no clip "idel". Did you mean "idle"',
        ),
    ],
)
def test_missing_art_is_one_problem_and_is_drawn_as_a_box(world, components, message):
    node = world.spawn("thing", *components)
    (found,) = world.problems()
    assert found.node == node
    assert message in found.message
    with contextlib.suppress(KeepError):
        world.step()
    assert all(look.texture is None for look in looks_of(world._state, node))


def test_sound_art_has_no_problems(folder):
    assert use_every_file(folder).problems() == []


ODD_VALUES = [None, True, -1, 0, 0.5, 10**30, 1e308, "", "*", "inf", "\0", "a'\"]\\", "x" * 5000]
ODD_VALUES += [[], {}, [0, 0], [[1]], {"from": 0, "to": 10**9}, {"cell": [1, 1]}, ".", "imp.anim"]


def mutate(value, luck):
    if not isinstance(value, dict | list) or not value or luck.random() < 0.15:
        return luck.choice(ODD_VALUES)
    key = luck.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if luck.random() < 0.8:
        value[key] = mutate(value[key], luck)
    else:
        moved = value.pop(key)
        if isinstance(value, dict) and luck.random() < 0.5:
            value[str(luck.choice(ODD_VALUES))] = moved
    return value


def damage(data, luck):
    if luck.random() < 0.85:
        return json.dumps(mutate(json.loads(data), luck), indent=1).encode()
    at = luck.randrange(len(data))
    return data[:at] + luck.choice([b"", b"\xff", b"[" * 5000, b'"', b"9" * 5000]) + data[at + 1 :]


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_plays_or_is_a_problem_and_nothing_else(folder, name):
    luck, clean, refused = random.Random(name), (folder / name).read_bytes(), 0
    for _ in range(200):
        (folder / name).write_bytes(damage(clean, luck))
        world = use_every_file(folder)
        problems = world.problems()
        refused += bool(problems)
        with contextlib.suppress(KeepError) if problems else contextlib.nullcontext():
            world.step(2)
        assert all(looks_of(world._state, node) for node in world.nodes)
    assert 100 < refused < 200


def test_a_jumbled_condition_runs_or_is_refused_and_nothing_else():
    words = "speed x flag 1 0 2.5 1e999 true ! - + / % * < == && || ( ) [ ] . , ; \" ' // /* { } as"
    words = [*words.split(), "i32", "abs(", "vec2(x, 1)", ".x", "position()", "await", "\n", "é"]
    luck, accepted = random.Random(1), 0
    for _ in range(500):
        parts = ["flag", "||", "1", "/", "x", "<", "speed"]
        for _ in range(luck.randint(1, 3)):
            at = luck.randrange(len(parts) + 1)
            parts[at : at + luck.randint(0, 2)] = [luck.choice(words)]
        graph = StateGraph(
            entry="a",
            states={"a": "", "b": ""},
            parameters={"x": 0, "flag": False},
            transitions=[Transition("a", "b", " ".join(parts))],
        )
        world = World()
        with contextlib.suppress(KeepError):
            world.spawn("m", StateMachine(graph=graph))
            accepted += 1
            world.step()
    assert 5 < accepted < 250
