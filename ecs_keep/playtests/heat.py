"""Where the nodes of a run went, and where they got stuck."""

from collections import Counter

import numpy as np

from ecs_keep.components import CharacterBody, NavAgent, PathFollow
from ecs_keep.core.inner import row_of
from ecs_keep.core.transform import placements
from ecs_keep.world import World, state_in

CELL = 8.0
_STEPS_APART = 6

Cell = tuple[int, int]


class Heat:
    def __init__(self) -> None:
        self.visits: Counter[Cell] = Counter()
        self.stuck: Counter[Cell] = Counter()
        self.fullest = (0, 0)
        """The most movers that there were at once, and the first step with so many."""

    def note(self, world: World, step: int) -> None:
        state = state_in(world)
        if state.paused:
            return
        for node, signals in state.signals.heard.items():
            if node.alive and any(signal.name == "nav:stuck" for signal in signals):
                x, y = node.global_position
                self.stuck[int(x // CELL), int(y // CELL)] += 1
        if step % _STEPS_APART == 1:
            movers = NavAgent, CharacterBody, PathFollow
            rows = list({row_of(node) for cls in movers for node, _ in state.store.all(cls)})
            places = placements(state.store.transforms, np.array(rows, np.int64))[:2]
            cells = np.clip(places // CELL, -(2**31), 2**31).astype(np.int64)
            self.visits.update(zip(*cells.tolist(), strict=True))
            if len(rows) > self.fullest[0]:
                self.fullest = len(rows), step
