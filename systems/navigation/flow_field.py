"""The way to one goal from every cell of a map."""

import numpy as np

from ecs_keep.core import Pair, Vec2, as_point
from ecs_keep.runtime.arrays import Floats
from ecs_keep.systems.navigation.grid import OPEN, STEP_X, STEP_Y
from ecs_keep.systems.navigation.kernels.flow import write_flow
from ecs_keep.systems.navigation.planner import Planner


class FlowField:
    """Leads any number of walkers to one goal. It shows the map as it was when it was made."""

    __slots__ = ("_frame", "costs", "directions", "goal")

    goal: Vec2
    """Where it leads: the point asked for, unless that had no room."""
    costs: Floats
    """By `[row, column]`, of the cheapest way to the goal's cell. Infinite where there is none."""
    directions: Floats
    """By `[row, column]`, the x and y of the first move, of length 1. Zeros where there is none."""

    def __init__(self, planner: Planner, goal: Vec2) -> None:
        frame = self._frame = planner.terrain.baked.frame
        grid, searcher, cell = planner.grid, planner.searcher, frame.cell(*goal)
        planner.begin()
        goals = (cell,) if grid.cells.item(cell) == OPEN else planner.snap(*goal) if cell else ()
        self.goal = Vec2(*frame.centre(goals[0])) if goals and goals[0] != cell else goal
        self.costs = np.full((frame.rows, frame.columns), np.inf)
        moves = np.full(self.costs.shape, -1, np.int64)
        if goals:
            searcher.begin(grid, goals[:1])
            searcher.spread()
            write_flow(grid, searcher.flooded_costs, self.costs, moves)
        steps = np.column_stack((STEP_X * frame.cell_width, STEP_Y * frame.cell_height))
        steps /= np.sqrt((steps * steps).sum(axis=1, keepdims=True))
        self.directions = np.vstack((steps, (0.0, 0.0)))[moves]

    def __repr__(self) -> str:
        return f"<FlowField to ({self.goal.x:g}, {self.goal.y:g})>"

    def direction_at(self, point: Pair) -> Vec2:
        """Which way to go from a point, with length 1. It is zero at the goal, and with no way."""
        point, frame = as_point(point, "point", "direction_at"), self._frame
        if not (cell := frame.cell(*point)):
            return Vec2()
        row, column = divmod(cell, frame.columns + 2)
        if self.costs.item(row - 1, column - 1) == 0:
            return (self.goal - point).normalized()
        return Vec2(*self.directions[row - 1, column - 1].tolist())
