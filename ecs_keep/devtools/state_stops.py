"""Halts the game when a chosen node enters a chosen state."""

from typing import NamedTuple

from ecs_keep.core import Node
from ecs_keep.systems.scripts import minds_of
from ecs_keep.world import World, state_in


class Stop(NamedTuple):
    """By id and name and not by handle, so that it outlasts a restart and a reload."""

    entity: int
    name: str
    component: str
    state: str

    @classmethod
    def of(cls, node: Node, component: object, state: str) -> "Stop":
        return cls(node.entity, node.name, type(component).__name__, state)


def reached(stops: set[Stop], world: World) -> Stop | None:
    """One that the last step entered, even if it left it again."""
    nodes = state_in(world).store.nodes
    entered = (
        Stop.of(nodes[entity], mind.component, goto.entered)
        for entity in sorted({stop.entity for stop in stops} & nodes.keys())
        for mind in minds_of(nodes[entity])
        for goto in mind.gotos
        if goto.step == world.steps
    )
    return next(filter(stops.__contains__, entered), None)
