"""A small game that has some of every kind of state."""

import dataclasses
import enum
import math
from collections.abc import Mapping
from pathlib import Path as FilePath
from typing import Any

import msgspec

from ecs_keep import Node, Vec2, World, verbs
from ecs_keep import components as c

FIXTURES = FilePath(__file__).with_name("fixtures")


class Temper(enum.Enum):
    CALM = 1
    CROSS = 2


class Coin(msgspec.Struct, frozen=True):
    worth: float = 1


@dataclasses.dataclass
class Purse:
    gold: float = 50
    keys: int = 0
    limit: float = math.inf
    temper: Temper = Temper.CALM
    owner: Node | None = None
    spots: list[Vec2] = dataclasses.field(default_factory=list)
    coins: dict[int, Coin] = dataclasses.field(default_factory=dict)
    seen: set[str] = dataclasses.field(default_factory=set)
    prices: Mapping[str, float] = dataclasses.field(default_factory=dict)
    mark: Node | int = 0
    anything: Any = None


def build(world):
    world.assets = FIXTURES
    script = world.load_script("ferry.rgs")
    world.spawn("floor", c.TileMap.from_text("....#....\n....#....\n....#....", tile_size=16))
    nav = world.spawn("nav", c.NavRegion(size=(144, 48), cell_size=8), position=(72, 24))
    world.nav_map(nav).set_blocked(16, 0, 8, 24)
    world.spawn("ladder", c.NavLink(end=(40, 0)), position=(52, 20))
    world.spawn("mud", c.NavCost(size=(16, 16), kind="mud"), position=(112, 24))
    ferry = world.spawn(
        "ferry", c.NavAgent(speed=40), script.Ferry(), position=(4, 4), groups=["boats"]
    )
    world.spawn(
        "dock", c.Collider(radius=12, solid=False), c.Timer(wait_time=0.37), position=(8, 8)
    )
    track = world.spawn("track", c.Path(points=[(0, 0), (30, 0), (30, 30)], smooth=True))
    cart = world.spawn("cart", c.PathFollow(at_end="ping_pong"), c.Sprite(), parent=track)
    verbs.pulse_turn(cart, 0.5, 0.4, c.Ease.InOutSine)
    flag = world.spawn("flag", c.Label(text="naïve ☂"), visible=False, scale=(2, -1))
    verbs.anneal_position(flag, (50, 50), 3, c.Ease.OutBounce)
    flag.emit("wave", 2, after=2.5)
    world.spawn("hero", c.CharacterBody(size=(4, 4), speed=9), position=(8, 40))
    gone = world.spawn("gone")
    odds = [1, 2.0, -math.inf, (Vec2(1, 2), gone), {"$node": {3}}]
    world.spawn(
        "bank",
        Purse(
            50,
            2,
            math.inf,
            Temper.CROSS,
            ferry,
            [(1, 2)],
            {7: Coin(3)},
            {"a", "b"},
            {"x": 1},
            5,
            odds,
        ),
    )
    gone.despawn()
    world.input.press("right")
    world.input.pointer = (3, 4)
    world.random.gauss()


def sampler(steps=0):
    world = World(seed=7)
    build(world)
    world.step(steps)
    return world


def blank():
    world = World()
    world.register(Purse)
    return world
