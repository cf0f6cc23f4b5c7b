"""The inspector's rows for what a node's scripts are doing: states, waits and recent gotos."""

import functools
from collections.abc import Callable, Iterator
from pathlib import Path

from ecs_keep.core import Node
from ecs_keep.devtools import theme
from ecs_keep.devtools.inspector import values
from ecs_keep.devtools.state_stops import Stop
from ecs_keep.devtools.widgets import BODY, BOLD, MONO, SMALL, Ui
from ecs_keep.render.view import Area
from ecs_keep.rgs_compiler.types import CURRENT_STATE
from ecs_keep.systems.scripts import Mind, StackFrame, Transition, minds_of

Row = Callable[[Area], str | None]
"""Draws itself, and gives the help for when the pointer is on it."""

_MARGIN, _INDENT = 6, 12
_STEP_WIDTH = 72
_GAP = 4


class MindRows:
    def __init__(self, stops: set[Stop], go_to_step: Callable[[int], object]) -> None:
        self._stops, self._go_to_step = stops, go_to_step

    def sections(self, ui: Ui, node: Node, width: int) -> Iterator[tuple[str, list[Row]]]:
        """A title and its rows, for each script that has states or waits."""
        for mind in minds_of(node):
            name = type(mind.component).__name__
            rows: list[Row] = []
            if mind.stopped:
                rows.append(functools.partial(_draw_stopped, ui))
            if mind.state:
                rows += self._state_rows(ui, node, mind, width)
            for frame in (frame for run in mind.runs for frame in run):
                rows += _frame_rows(ui, frame)
            if rows:
                yield f"{name} now", rows
            if gotos := [functools.partial(self._draw_goto, ui, goto) for goto in mind.gotos]:
                yield f"{name}'s gotos", [*reversed(gotos)]

    def _state_rows(self, ui: Ui, node: Node, mind: Mind, width: int) -> list[Row]:
        lines: list[list[str]] = [[]]
        for name in type(getattr(mind.component, CURRENT_STATE)).__members__:
            if lines[-1] and sum(map(_chip_width, [*lines[-1], name])) > width - _MARGIN:
                lines.append([])
            lines[-1].append(name)
        return [functools.partial(self._draw_states, ui, node, mind, names) for names in lines]

    def _draw_states(self, ui: Ui, node: Node, mind: Mind, names: list[str], row: Area) -> str:
        row = row.cut_left(_MARGIN)[1].inset(0, 1)
        for name in names:
            box, row = row.cut_left(_chip_width(name))
            box, stop = box.cut_right(_GAP)[1], Stop.of(node, mind.component, name)
            toggle = functools.partial(self._stops.symmetric_difference_update, [stop])
            ui.chip(name, box, toggle, lit=name == mind.state)
            if stop in self._stops:
                ui.outline(box, theme.WARNING, 2)
        return f"It is in {mind.state}. Click a state to pause whenever this node enters it."

    def _draw_goto(self, ui: Ui, goto: Transition, row: Area) -> str:
        ui.button(row, functools.partial(self._go_to_step, goto.step - 1))
        step, row = row.cut_left(_STEP_WIDTH)
        ui.text(f"{goto.step:,}", step.cut_right(12)[1], theme.VALUE, align=1)
        row = ui.text(f"{goto.left} → {goto.entered}".strip(), row)
        ui.text(_place(goto.file, goto.line), row, theme.DIM, SMALL, align=1)
        return f"On step {goto.step:,}. Click to go back to just before it, and F7 to take it."


def _chip_width(name: str) -> int:
    return round(BODY.width(name)) + 12 + _GAP


def _place(file: str, line: int) -> str:
    return f"{Path(file).name}:{line}"


def _draw_stopped(ui: Ui, row: Area) -> str:
    ui.text("Stopped by a fault", row.cut_left(_MARGIN)[1], theme.WARNING)
    return "It runs again once its script is reloaded."


def _frame_rows(ui: Ui, frame: StackFrame) -> list[Row]:
    def inside(row: Area, extra: int = 0) -> Area:
        return row.cut_left(_MARGIN + (frame.depth + extra) * _INDENT)[1]

    def heading(row: Area) -> str:
        row = ui.text(frame.function, inside(row), theme.TEXT, BOLD)
        ui.text(_place(frame.file, frame.line), row, theme.DIM, SMALL, align=1)
        return f"It waits for {frame.awaits}, at line {frame.line} of {frame.file}."

    def source(row: Area) -> str:
        ui.text(frame.text, inside(row, 1), theme.ACCENT, MONO)
        return frame.text

    def local(name: str, row: Area) -> str:
        shown = values.shown(frame.locals[name])
        ui.text(shown, ui.text(f"{name} =", inside(row, 1), theme.DIM), theme.VALUE)
        return f"{name} = {shown}"

    return [heading, source, *(functools.partial(local, name) for name in frame.locals)]
