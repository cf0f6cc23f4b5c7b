"""Finds the actors whose awaited walks have ended."""

from operator import is_not

import numpy as np

from ecs_keep.components.agents import NavAgent
from ecs_keep.core.inner import entity_of, row_of
from ecs_keep.runtime.arrays import Ints2
from ecs_keep.runtime.state import State
from ecs_keep.systems.agents.agent_state import Walks
from ecs_keep.systems.scripts import waits
from ecs_keep.systems.scripts.actors import Actor
from ecs_keep.systems.scripts.waits import Wait

_FEW = 8


class Walkers:
    def __init__(self, state: State) -> None:
        self._state = state
        self.walks: dict[Actor, list[Wait]] = {}
        self._listed: list[tuple[Actor, Wait]] | None = None
        self._columns: Ints2 = np.empty((3, 0), np.int64)

    def set(self, actor: Actor, walks: list[Wait]) -> None:
        former = self.walks.get(actor, ())
        if len(former) != len(walks) or any(map(is_not, former, walks)):
            self._listed = None
            if walks:
                self.walks[actor] = walks
            else:
                del self.walks[actor]

    def due(self) -> list[Actor]:
        if self._listed is None:
            self._listed = [(actor, one) for actor, walks in self.walks.items() for one in walks]
            if len(self._listed) > _FEW:
                self._columns = np.array([_line(*pair) for pair in self._listed]).T.copy()
        state, doubtful = self._state, self._listed
        if len(doubtful) > _FEW:
            doubtful = [doubtful[index] for index in self._doubtful()]
        return [one for one, wait in doubtful if waits.outcome(state, one.node, wait) is not None]

    def _doubtful(self) -> list[int]:
        """All but those who are plainly still on that walk."""
        (entities, rows, numbers), walks = self._columns, self._state.resource(Walks)
        table, records = walks.table, walks.records
        goes_on = table["moving"][rows] & (table["entity"][rows] == entities)
        goes_on &= records["number"][rows] == numbers
        for axis in "xy":
            goes_on &= table[f"target_{axis}"][rows] == records[f"goal_{axis}"][rows]
        indexes: list[int] = np.flatnonzero(~goes_on).tolist()
        return indexes


def _line(actor: Actor, wait: Wait) -> tuple[int, int, int]:
    agent = actor.node.get(NavAgent) if actor.node.alive else None
    return entity_of(actor.node), row_of(agent) if agent else 0, wait.walk or 0
