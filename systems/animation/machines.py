"""The `state_machines` system."""

from math import hypot

from ecs_keep.components.agents import NavAgent
from ecs_keep.components.animation import AnimatedSprite, StateMachine
from ecs_keep.components.bodies import CharacterBody
from ecs_keep.core import KeepError, Node, ScriptError, write
from ecs_keep.core.frozen_map import FrozenMap
from ecs_keep.core.inner import components_of
from ecs_keep.runtime.state import Resource, State
from ecs_keep.systems.animation.art import Art
from ecs_keep.systems.animation.graphs import Exit, Graph, Values, graph_of
from ecs_keep.systems.animation.playback import start_clip


class Machines(Resource):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._changed = self.watch(StateMachine)
        self._graphs: dict[Node, Graph] = {}

    def run(self) -> None:
        for node in self._changed.drain() if self._changed else ():
            self._graphs.pop(node, None)
            if (machine := components_of(node).get(StateMachine)) is not None:
                self._cue(node, machine)
        for node, machine in self.state.store.all(StateMachine):
            if (graph := self._graphs.get(node)) is not None:
                self._follow(node, machine, graph)

    def _cue(self, node: Node, machine: StateMachine) -> None:
        """Take up whatever was assigned to a machine."""
        if machine.graph is None:
            return
        try:
            graph = self._graphs[node] = graph_of(self.state.assets, machine.graph)
        except KeepError as error:
            names_its_file = isinstance(machine.graph, str)
            self.state.resource(Art).report(
                error if names_its_file else KeepError(f"{node}: {error}")
            )
            return
        write(machine, "state", graph.state_of(machine))
        write(machine, "parameters", FrozenMap(graph.parameters_of(machine)))

    def _follow(self, node: Node, machine: StateMachine, graph: Graph) -> None:
        sprite: AnimatedSprite | None = components_of(node).get(AnimatedSprite)
        if sprite is not None and sprite.clip != graph.clips[machine.state]:
            sprite.clip = graph.clips[machine.state]
        if (taken := self._first_open(node, machine, graph)) is not None:
            write(machine, "state", taken.target)
            self.state.signals.send(node, "state:changed", sender=node)
            if sprite is not None:
                start_clip(sprite, graph.clips[taken.target], taken.blend)

    def _first_open(self, node: Node, machine: StateMachine, graph: Graph) -> Exit | None:
        values = _with_motion(node, machine.parameters)
        for way_out in graph.exits[machine.state]:
            try:
                if way_out.is_open(values):
                    return way_out
            except ScriptError as error:
                self.state.resource(Art).report(ScriptError(f"{node}: {error}"))
        return None


def _with_motion(node: Node, parameters: Values) -> Values:
    held, x, y, grounded = components_of(node), 0.0, 0.0, False
    if (body := held.get(CharacterBody)) is not None:
        (x, y), grounded = body.moved, body.grounded
    elif (agent := held.get(NavAgent)) is not None:
        x, y = agent.velocity
    return dict(parameters, speed=hypot(x, y), velocity_x=x, velocity_y=y, grounded=grounded)


def state_machines(state: State) -> None:
    state.resource(Machines).run()
