"""A game as a user would type it, for mypy to check. Each ignore marks a mistake it must find."""

from dataclasses import dataclass
from typing import assert_type

import msgspec
import numpy as np

from ecs_keep import Canvas, Hit, Node, Route, Signal, Vec2, World, load_tiled, play
from ecs_keep.components import (
    Collider,
    ColumnComponent,
    Ease,
    NavAgent,
    NavRegion,
    Path,
    Sprite,
    Timer,
    Transform,
)
from ecs_keep.verbs import anneal_rotation, can_see, nearest, route_left, walk_to, within


@dataclass
class Health:
    points: float = 10


class Quarry(msgspec.Struct):
    node: Node | None = None
    last_seen: Vec2 = Vec2()


def hunt(world: World) -> None:
    for node, quarry, agent in world.query(Quarry, NavAgent):
        assert_type((node, quarry, agent), tuple[Node, Quarry, NavAgent])
        quarry.node = assert_type(nearest(node, "prey"), Node | None)
        if quarry.node is not None and can_see(node, quarry.node.position):
            quarry.last_seen = quarry.node.position.lerp(node.position, 0.5) + (1, 0)
            walk_to(node, quarry.last_seen)
            anneal_rotation(node, 1, 0.2, Ease.OutQuad)
        agent.target = (3, 4)
        agent.costs = {"mud": 2}
        assert_type(agent.target, Vec2)
        assert_type(route_left(node), list[Vec2])
        for other in within(node, "prey", 8):
            other[Health].points -= world.dt
        agent.sped = 3  # type: ignore[attr-defined]
        agent.moves = "nobody"  # type: ignore[assignment]


def draw(world: World, canvas: Canvas) -> None:
    for node, health in world.query(Health):
        canvas.rect(canvas.position_of(node) - (4, 8), (health.points, 1), (255, 0, 0))


def on_fired(signal: Signal) -> None:
    signal.node.position += (1, 0)
    signal.node.position = (0, 0)
    signal.node[Sprite].color = [1, 2, 3]
    signal.node[Path].points = [*signal.node[Path].points, (1, 2)]


def build(world: World) -> None:
    nav = world.spawn("nav", NavRegion(size=(64, 64)), Collider(points=[(0, 0), (1, 0), (0, 1)]))
    hunter = world.spawn("hunter", NavAgent(speed=30, target=(8, 8)), Quarry(), groups=["hunters"])
    hunter.connect("timer:fired", on_fired)
    assert_type(hunter.add(Timer(wait_time=2)), Timer)
    assert_type(hunter.get(Sprite), Sprite | None)
    assert_type(hunter[Transform].position, Vec2)
    assert_type(world.single(Quarry), Quarry)
    assert_type(world.raycast((0, 0), hunter.position), Hit | None)
    assert_type(world.nav_map(nav).find_path((0, 0), (9, 9)), Route | None)
    assert_type(load_tiled(world, "cave.tmx", solid=["walls"], costs={"mud": 3}), Node)
    world.add_system(hunt)
    world.add_drawer(draw)
    with world.profile() as report:
        world.step()
    assert_type(report["hunt"].mean, float)
    Timer(wait_time="long")  # type: ignore[arg-type]
    Sprite(colour=(1, 2, 3))  # type: ignore[call-arg]


if __name__ == "__main__":
    play(build)


class Warmth(ColumnComponent):
    degrees: float = 20.0


def frost(world: World, node: Node) -> None:
    node.position = np.array([1.0, 2.0])
    walk_to(node, np.zeros(2, np.float32))
    world.spawn_many("sheep", Warmth(degrees=5), positions=np.zeros((9, 2)))
    assert_type(node[Warmth].degrees, float)
    with world.columns(Warmth) as (_, warmth):
        warmth.degrees -= 1
    walk_to(node, "up")  # type: ignore[arg-type]
    walk_to(node, 3.0)  # type: ignore[arg-type]
