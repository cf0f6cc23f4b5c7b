"""The panel that shows where each step's time goes."""

import math
import time
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_keep.devtools import theme
from ecs_keep.devtools.widgets import BOLD, PADDING, ROW, SMALL, Color, Ui, rows_of
from ecs_keep.profiler import Recorder
from ecs_keep.profiler.colors import color_of
from ecs_keep.render import quads
from ecs_keep.render.view import Area
from ecs_keep.world import World, schedule_in, state_in

_STEPS_KEPT = 200
_WIDTH = 2 * _STEPS_KEPT + 2 * PADDING
_GRAPH_HEIGHT = 110
_REFRESH_SECONDS = 0.25  # Any faster, and the figures could not be read.
_COLUMNS = (("entities", 64), ("worst", 56), ("p95", 56), ("mean", 56))


class ProfilerPanel:
    def __init__(self, world: World) -> None:
        self._due = 0.0
        self._begin(world)

    def follow(self, world: World) -> None:
        """A restart makes a new world."""
        if world is not self._world:
            self.close()
            self._begin(world)

    def close(self) -> None:
        self._recorder.stop()

    def draw(self, ui: Ui, free: Area) -> None:
        if time.perf_counter() >= self._due:
            self._report = self._recorder.report()
            self._due = time.perf_counter() + _REFRESH_SECONDS
        series = self._recorder.series()
        colors = {name: color_of(index) for index, name in enumerate(series)}
        height = (len(self._report) + 2) * ROW + _GRAPH_HEIGHT + 3 * PADDING
        box = free.inset(PADDING, PADDING).cut_right(_WIDTH)[0].cut_top(height)[0]
        heading, rest = ui.panel(box).cut_top(ROW)
        graph, table = rest.cut_top(_GRAPH_HEIGHT + PADDING)
        step = sum(timing.mean for name, timing in self._report.items() if name in series)
        ui.text(f"Step {step * 1000:.2f} ms", heading, theme.TEXT, BOLD)
        share = f"{step / self._world.dt:.0%} of the {self._world.dt * 1000:.1f} ms that it has"
        ui.text(share, heading, theme.WARNING if step > self._world.dt else theme.DIM, align=1)
        self._draw_graph(ui, graph.inset(0, PADDING // 2), series, colors)
        self._draw_table(ui, table, colors)

    def _begin(self, world: World) -> None:
        self._world, self._recorder = (
            world,
            Recorder(state_in(world), schedule_in(world), keep=_STEPS_KEPT),
        )
        self._recorder.start()
        self._report = self._recorder.report()

    def _draw_graph(
        self, ui: Ui, area: Area, series: Mapping[str, NDArray[Any]], colors: Mapping[str, Color]
    ) -> None:
        """A bar for each recent step, stacked by system, the newest on the right."""
        ui.fill(area, theme.WELL)
        stacks = np.cumsum([*series.values()], axis=0)
        if not stacks.size:
            return
        ceiling = _round_up(1.15 * float(np.percentile(stacks[-1], 98)))
        tops = area.bottom - np.minimum(stacks / ceiling, 1) * area.height
        edges = area.right - 2.0 * np.arange(stacks.shape[1], 0, -1)[:, None] + (0, 2, 2, 0)
        for name, top in reversed(list(zip(series, tops, strict=True))):
            ys = np.where([True, True, False, False], top[:, None], area.bottom)
            ui.marks.add(quads.flat_batch(edges * ui.scale, ys * ui.scale, quads.ink(colors[name])))
        if self._world.dt < ceiling:
            budget = area.bottom - round(self._world.dt / ceiling * area.height)
            ui.fill(area._replace(top=budget, height=1), theme.TEXT)
        scale = area.cut_top(ROW)[0].cut_left(56)[0]
        ui.fill(scale, (*theme.WELL, 200))
        ui.text(f"{ceiling * 1000:g} ms", scale.inset(4, 0), theme.DIM, SMALL)

    def _draw_table(self, ui: Ui, area: Area, colors: Mapping[str, Color]) -> None:
        heading, area = area.cut_top(ROW)
        ui.text("system (times in ms)", heading, theme.DIM, SMALL)
        _draw_figures(ui, heading, [title for title, _ in _COLUMNS], theme.DIM)
        for (name, timing), row in zip(self._report.items(), rows_of(area), strict=False):
            color = theme.TEXT if timing.mean >= 5e-6 else theme.FAINT
            times = (f"{seconds * 1000:.2f}" for seconds in (timing.max, timing.p95, timing.mean))
            count = f"{timing.entities:,}"
            swatch, label = _draw_figures(ui, row, [count, *times], color).cut_left(ROW)
            if name in colors:
                ui.fill(swatch.cut_left(10)[0].inset(0, 4), colors[name])
            ui.text(name, label, color)


def _draw_figures(ui: Ui, row: Area, figures: list[str], color: Color) -> Area:
    """From the right. Gives what is left of the row."""
    for figure, (_, width) in zip(figures, _COLUMNS, strict=True):
        cell, row = row.cut_right(width)
        ui.text(figure, cell, color, align=1)
    return row


def _round_up(seconds: float) -> float:
    """To 1, 2 or 5 times a power of ten, so that the graph's scale seldom changes."""
    power = 10.0 ** math.floor(math.log10(max(seconds, 1e-6)))
    return next(power * step for step in (1, 2, 5, 10) if power * step >= seconds)
