"""The `state_machines` system."""

from math import hypot

from ecs_keep.components.agents import NavAgent
from ecs_keep.components.animation import AnimatedSprite, StateMachine
from ecs_keep.components.bodies import CharacterBody
from ecs_keep.core import KeepError, Node, ScriptError, write
from ecs_keep.core.frozen_map import FrozenMap
from ecs_keep.core.inner import components_of, row_of
from ecs_keep.runtime.state import Resource, State
from ecs_keep.systems.animation.art import Art
from ecs_keep.systems.animation.graphs import Graph, Values, graph_of
from ecs_keep.systems.animation.playback import start_clip


class Machines(Resource):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._changed = self.watch(StateMachine)
        self._graphs: dict[Node, Graph] = {}
        self._idle: dict[Node, tuple[object, ...]] = {}
        """All that a machine went by, when it last had nothing to do."""

    def run(self) -> None:
        for node in self._changed.drain() if self._changed else ():
            self._graphs.pop(node, None)
            self._idle.pop(node, None)
            if (machine := components_of(node).get(StateMachine)) is not None:
                self._cue(node, machine)
        if not self._graphs:
            return
        store, idle = self.state.store, self._idle
        bodies, sprites = store.table(CharacterBody).cells, store.table(AnimatedSprite).cells
        for node, machine in store.all(StateMachine):
            held, x, y, grounded = components_of(node), 0.0, 0.0, False
            if CharacterBody in held:
                row = row_of(held[CharacterBody])
                x, y, grounded = (
                    bodies["moved_x"][row],
                    bodies["moved_y"][row],
                    bodies["grounded"][row],
                )
            elif NavAgent in held:
                x, y = held[NavAgent].velocity + (0.0, 0.0)  # No -0, which `==` would take for 0.
            clip = AnimatedSprite in held and sprites["clip"][row_of(held[AnimatedSprite])]
            inputs = x, y, grounded, clip, machine.state, machine.parameters
            if idle.get(node) != inputs and node in self._graphs:
                motion = {
                    "speed": hypot(x, y),
                    "velocity_x": x,
                    "velocity_y": y,
                    "grounded": grounded,
                }
                if not self._follow(node, machine, {**machine.parameters, **motion}):
                    idle[node] = inputs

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

    def _follow(self, node: Node, machine: StateMachine, values: Values) -> bool:
        """Says whether it changed anything."""
        graph, sprite = self._graphs[node], components_of(node).get(AnimatedSprite)
        if is_astray := sprite is not None and sprite.clip != graph.clips[machine.state]:
            sprite.clip = graph.clips[machine.state]
        for way_out in graph.exits[machine.state]:
            try:
                if way_out.is_open(values):
                    break
            except ScriptError as error:
                self.state.resource(Art).report(ScriptError(f"{node}: {error}"))
        else:
            return is_astray
        write(machine, "state", way_out.target)
        self.state.signals.send(node, "state:changed", sender=node)
        if sprite is not None:
            start_clip(sprite, graph.clips[way_out.target], way_out.blend)
        return True


def state_machines(state: State) -> None:
    state.resource(Machines).run()
