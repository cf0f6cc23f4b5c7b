"""The `state_machines` system."""

from math import hypot

import numpy as np

from ecs_keep.components.agents import NavAgent
from ecs_keep.components.animation import AnimatedSprite, StateMachine
from ecs_keep.components.bodies import CharacterBody
from ecs_keep.core import KeepError, Node, ScriptError, write
from ecs_keep.core.frozen_map import FrozenMap
from ecs_keep.core.index import spawn_order
from ecs_keep.core.inner import components_of, row_of
from ecs_keep.runtime.state import Resource, State
from ecs_keep.systems.animation.art import Art
from ecs_keep.systems.animation.graphs import Exit, Graph, Values, graph_of
from ecs_keep.systems.animation.kernels import Agents, Bodies, read_motion
from ecs_keep.systems.animation.playback import start_clip


class Machines(Resource):
    """A machine is tried only when something that it goes by has changed."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._changed = self.watch(StateMachine)
        self.stirred = self.watch(AnimatedSprite)
        """Those to try in this step, whether or not they move as they did."""
        self._graphs: dict[Node, Graph] = {}
        self._bodies, self._agents = state.store.table(CharacterBody), state.store.table(NavAgent)
        self._line_up()

    def run(self) -> None:
        if self._changed:
            for node in self._changed.drain():
                self._graphs.pop(node, None)
                if (machine := components_of(node).get(StateMachine)) is not None:
                    self._cue(node, machine)
            if self._graphs.keys() != self._places.keys():
                self._line_up()
        if not self._graphs:
            self.stirred.clear()
            return
        bodies, agents = self._bodies, self._agents
        if bodies.rows() is not self._rows[0] or agents.rows() is not self._rows[1]:
            self._line_up()
        due = read_motion(self._sources, bodies.named[Bodies], agents.named[Agents], self._motions)
        places = due.tolist()
        if self.stirred:
            places = sorted(
                {*places, *(self._places[n] for n in self.stirred if n in self._places)}
            )
            self.stirred.clear()
        for place in places:
            self._follow(self._nodes[place], *self._motions[place].tolist())

    def _line_up(self) -> None:
        """Find where each machine's motion is. All are then tried."""
        self._nodes = sorted(self._graphs, key=spawn_order)
        self._places = {node: place for place, node in enumerate(self._nodes)}
        self._rows = self._bodies.rows(), self._agents.rows()
        rows = [
            row_of(held[cls]) if cls in held else -1
            for held in map(components_of, self._nodes)
            for cls in (CharacterBody, NavAgent)
        ]
        self._sources = np.array(rows, np.int64).reshape(-1, 2)
        self._motions = np.full((len(self._nodes), 3), np.nan)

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
        self.stirred.add(node)

    def _follow(self, node: Node, x: float, y: float, grounded: float) -> None:
        graph, held = self._graphs[node], components_of(node)
        machine, sprite = held[StateMachine], held.get(AnimatedSprite)
        if sprite is not None and sprite.clip != graph.clips[machine.state]:
            sprite.clip = graph.clips[machine.state]
        values = dict(
            machine.parameters, speed=hypot(x, y), velocity_x=x, velocity_y=y, grounded=grounded > 0
        )
        if (taken := self._first_open(node, graph.exits[machine.state], values)) is not None:
            write(machine, "state", taken.target)
            self.stirred.add(node)
            self.state.signals.send(node, "state:changed", sender=node)
            if sprite is not None:
                start_clip(sprite, graph.clips[taken.target], taken.blend)

    def _first_open(self, node: Node, exits: list[Exit], values: Values) -> Exit | None:
        for way_out in exits:
            try:
                if way_out.is_open(values):
                    return way_out
            except ScriptError as error:
                self.state.resource(Art).report(ScriptError(f"{node}: {error}"))
        return None


def state_machines(state: State) -> None:
    state.resource(Machines).run()
