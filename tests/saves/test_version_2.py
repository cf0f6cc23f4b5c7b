"""A file that uses what version 2 added opens whole, and goes on. The file is never rewritten."""

import dataclasses
import json
from collections import deque
from typing import NamedTuple

import numpy as np

from ecs_keep import Node, Vec2, World, read_note
from ecs_keep import components as c
from tests.saves.sampler import FIXTURES

FILE = FIXTURES / "version_2.json"


class Post(NamedTuple):
    at: Vec2
    keeper: Node


@dataclasses.dataclass
class Ledger:
    entries: list[str]
    heat: np.ndarray
    trail: deque[Vec2]
    post: Post


class Stamina(c.ColumnComponent):
    left: float = 10.0


def opened():
    """It was saved in a race, inside an `async fn`, with one more "noise" still to come."""
    world = World(assets=FIXTURES)
    world.register(Ledger, Stamina)
    world.restore(FILE)
    return world


def test_it_opens_whole_and_goes_on():
    world = opened()
    watch, (clerk, auditor) = world.find("watch"), [each for _, each in world.query(Ledger)]
    assert (read_note(FILE)[0], world.problems()) == ({"chapter": 2}, [])
    assert clerk.entries is auditor.entries
    assert (clerk.heat.dtype, clerk.trail.maxlen, clerk.post.keeper) == ("f4", 3, watch)
    assert (watch[Stamina].left, world.single(c.Slider).value) == (4, 0.5)
    assert (watch[c.Sight].group, watch["Watch"].current_state.name) == ("mice", "Listen")
    world.step(700)
    assert [clue.at for clue in watch["Watch"].clues] == [(140, 80)] * 2
    assert watch["Watch"].laps >= 1


def test_saving_it_again_loses_nothing(tmp_path):
    opened().save(tmp_path / "again.json")
    first, again = (json.loads(file.read_bytes()) for file in (FILE, tmp_path / "again.json"))
    for field in ("nodes", "shared", "dead_names", "game_version"):
        assert again[field] == first[field]
