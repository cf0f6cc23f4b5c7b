"""Draws the heat of many runs over the level."""

import math
from pathlib import Path

from ecs_keep.canvas import Canvas
from ecs_keep.components import Camera, Fog, Label, Panel
from ecs_keep.playtests.heat import CELL, Heat
from ecs_keep.playtests.match import Match, Outcome
from ecs_keep.playtests.plan import Plan, Run
from ecs_keep.render.capture import save_png
from ecs_keep.saves.scratch import saving_to_scratch
from ecs_keep.window import screenshot
from ecs_keep.world import World, state_in

_RARE, _OFTEN, _STUCK = (40, 110, 255), (255, 235, 60), (255, 30, 30)


class Heatmap:
    def __init__(self, plan: Plan) -> None:
        self.runs = 0
        self._plan, self._total = plan, Heat()
        self._backdrop: Run | None = None
        screenshot(World(), (1, 1))  # With no OpenGL, fail before the runs and not after.

    def add(self, outcome: Outcome) -> None:
        row, heat = outcome
        if heat is not None:
            self.runs += 1
            self._total.visits.update(heat.visits)
            self._total.stuck.update(heat.stuck)
            if row.error is None and (
                not self._backdrop or heat.fullest[0] > self._total.fullest[0]
            ):
                self._backdrop, self._total.fullest = Run(row.seed, row.params), heat.fullest

    @saving_to_scratch()
    def save(self, path: Path) -> None:
        world = self._level()
        state_in(world).drawers = []
        world.add_drawer(self._draw)
        save_png(screenshot(world), path)

    def _level(self) -> World:
        """A run is played again to its fullest moment, which is past any title screen."""
        if self._backdrop is None:
            return World()
        match = Match(self._plan, self._backdrop)
        match.build()
        while match.steps < self._total.fullest[1]:
            match.take_input()
            match.step()
        world = match.world
        for kind in (Camera, Fog, Label):
            for node, _ in world.query(kind):
                node.remove(kind)
        for node, _ in world.query(Panel):
            node.visible = False
        return world

    def _draw(self, _: World, canvas: Canvas) -> None:
        visits, stuck = self._total.visits, self._total.stuck
        most = math.log1p(max(visits.values(), default=1))
        for (column, row), count in visits.items():
            share = math.log1p(count) / most
            color = [round(a + (b - a) * share) for a, b in zip(_RARE, _OFTEN, strict=True)]
            canvas.rect(
                (column * CELL, row * CELL), (CELL, CELL), (*color, round(90 + 120 * share))
            )
        worst = max(stuck.values(), default=1)
        for (column, row), count in stuck.items():
            middle = (column + 0.5) * CELL, (row + 0.5) * CELL
            canvas.circle(middle, CELL * (0.3 + 0.4 * math.sqrt(count / worst)), _STUCK)
        key = (
            f"{self.runs:,} runs. Blue: seldom. Yellow: often. Red: stuck, {stuck.total():,} times."
        )
        canvas.text(key, (4, 4), anchor=(0, 0), screen=True)
