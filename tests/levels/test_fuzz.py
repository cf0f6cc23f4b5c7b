"""Damaged levels either load and work, or raise a LoadError."""

import json
import random
import re

import pytest

from ecs_keep import LoadError, World
from tests.effort import ROUNDS
from tests.levels.examples import load, write_examples

TRIES = 150 * ROUNDS
NUMBERS = [0, -1, 1, 3, 0.5, 1e-320, 255, 70_000, 10**9, -(10**9), 2**32, 10**30, 1e308]
WORDS = ["", ".", "/", "nan", "inf", "#", "#12345678", "é", "\0", "fire.tx", "sheet.tsx", "a" * 300]
KINDS = ["list", "class", "members", "color", "object", "int", "Point", "Color", "group", "Tiles"]
ODDITIES = [*NUMBERS, *WORDS, *KINDS, None, True, [], {}, [[1]], [{}], {"a": None}]


def slots(value):
    for key in range(len(value)) if isinstance(value, list) else value:
        yield value, key
        if isinstance(value[key], list | dict):
            yield from slots(value[key])


def damage_json(data, luck):
    value = json.loads(data)
    places = list(slots(value))
    for _ in range(luck.choice([1, 1, 2, 3])):
        (holder, key), (other, other_key) = luck.choices(places, k=2)
        like = NUMBERS if isinstance(holder[key], int | float) else WORDS + KINDS
        choices = luck.choice([like, like, ODDITIES, [other[other_key]]])
        holder[key] = json.loads(json.dumps(luck.choice(choices)))
    if isinstance(holder, dict) and luck.random() < 0.2:
        del holder[key]
    return json.dumps(value).encode()


def damage_xml(data, luck):
    text = data.decode()
    for _ in range(luck.choice([1, 1, 2])):
        pattern, others = luck.choice(
            [
                (r'(?<==")[^"]*', NUMBERS + WORDS + KINDS),
                (r'(?<==")[\d.]+', NUMBERS),
                (r' \w+="[^"]*"', ["", *re.findall(r' \w+="[^"]*"', text)]),
                (r"<[^<>]*/>", ["", "<tile/>", "<data/>", *re.findall(r"<[^<>]*/>", text)]),
            ]
        )
        if found := list(re.finditer(pattern, text)):
            start, end = luck.choice(found).span()
            text = f"{text[:start]}{luck.choice(others)}{text[end:]}"
    return text.encode()


def damage_bytes(data, luck):
    start = luck.randrange(len(data))
    end = start + luck.choice([0, 1, 1, 8, len(data)])
    return data[:start] + luck.randbytes(luck.randrange(3)) + data[end:]


@pytest.mark.parametrize(
    ("level", "victim", "damage"),
    [
        ("game.ldtk", "game.ldtk", damage_json),
        ("map.tmj", "map.tmj", damage_json),
        ("map.tmx", "map.tmx", damage_xml),
        ("map.tmx", "sheet.tsx", damage_xml),
        ("map.tmj", "fire.tx", damage_xml),
    ],
)
def test_only_load_errors_come_out(tmp_path, level, victim, damage):
    write_examples(tmp_path)
    clean, loaded = (tmp_path / victim).read_bytes(), 0
    for seed in range(TRIES):
        luck, world = random.Random(seed), World()
        (tmp_path / victim).write_bytes((damage if seed % 5 else damage_bytes)(clean, luck))
        try:
            load(world, tmp_path / level)
        except LoadError as error:
            assert world.nodes == []
            assert str(error).startswith("/") or str(tmp_path) in str(error)
        else:
            world.step()
            loaded += 1
    assert 0 < loaded < TRIES
