"""The inspector's list of problems."""

import functools
import os
import time
from collections.abc import Callable

from ecs_keep.core import Node
from ecs_keep.devtools import theme
from ecs_keep.devtools.widgets import BOLD, ROW, SMALL, Scroll, Ui, wrapped
from ecs_keep.render.view import Area
from ecs_keep.world import World

_MOST_ROWS = 5
_MOST_LISTED = 50


class ProblemList:
    def __init__(self, choose: Callable[[Node], object]) -> None:
        self.scroll = Scroll()
        self.by_node: dict[Node, list[str]] = {}
        self._choose = choose
        self._lines: list[tuple[Node, str]] = []
        self._world: World | None = None
        self._due = 0.0

    def of(self, node: Node) -> list[str]:
        return self.by_node.get(node, [])

    def draw(self, ui: Ui, area: Area, world: World) -> Area:
        """At the foot of an area. Gives the rest."""
        if time.perf_counter() >= self._due or world is not self._world:
            self._look(world, area.width)
        listing, rest = area.cut_bottom(min(len(self._lines), _MOST_ROWS) * ROW)
        heading, rest = rest.cut_bottom(ROW + 4)
        ui.fill(heading.cut_top(1)[0], theme.RAISED)
        if count := sum(map(len, self.by_node.values())):
            ui.text(f"{count:,} problem{'s' * (count > 1)}", heading, theme.WARNING, BOLD)
        else:
            ui.text("No problems", heading, theme.FAINT)
        for index, row in self.scroll.rows(ui, listing, len(self._lines)):
            node, line = self._lines[index]
            ui.button(row, functools.partial(self._choose, node))
            ui.text(line, row, theme.TEXT, SMALL)
        return rest

    def _look(self, world: World, width: int) -> None:
        started = time.perf_counter()
        # In so narrow a list, the way to the assets would push a file's name out of sight.
        folder = f"{world.assets}{os.sep}"
        problems = [(node, message.replace(folder, "")) for node, message in world.problems()]
        self._world, self.by_node = world, {}
        for node, message in problems:
            self.by_node.setdefault(node, []).append(message)
        self._lines = [
            (node, line)
            for node, message in problems[:_MOST_LISTED]
            for line in [*wrapped(message, width, 2 * _MOST_ROWS, SMALL), ""]
        ][:-1]
        # Twice a second, or less in a scene so large that looking would slow it.
        self._due = started + max(0.5, 50 * (time.perf_counter() - started))
