"""The inspector's tree of nodes, with its filter."""

import functools
import time
from collections.abc import Callable, Container

from ecs_keep.core import Node
from ecs_keep.core.hierarchy import ancestors
from ecs_keep.core.inner import children_of, components_of, groups_of, is_shown, parent_of
from ecs_keep.devtools import theme
from ecs_keep.devtools.widgets import BOLD, ROW, SMALL, Scroll, TextBox, Ui
from ecs_keep.render.view import Area
from ecs_keep.world import World, state_in

_COUNT_WIDTH = 112
_INDENT = 12
_DEEPEST_INDENT = 8


class NodeTree:
    def __init__(self, choose: Callable[[Node], object]) -> None:
        self.scroll = Scroll()
        self.filter = TextBox()
        self.is_filtering = False
        self.wanted: Node | None = None
        """To be scrolled into view."""
        self._choose = choose
        self._folded: set[Node] = set()
        self._listed: list[tuple[Node, int]] = []
        self._listed_for: object = None
        self._due = 0.0

    def draw(
        self, ui: Ui, area: Area, world: World, chosen: Node | None, troubled: Container[Node]
    ) -> None:
        heading, area = area.cut_top(ROW + 6)
        count, box = heading.cut_left(_COUNT_WIDTH)
        ui.text(f"Nodes: {len(state_in(world).store.nodes):,}", count, theme.TEXT, BOLD)
        self.filter.draw(ui, box, self.is_filtering, "Filter by name, group or component")
        ui.button(box, self._focus)
        self.scroll.area = area = area.cut_top(6)[1]
        self._refresh(world)
        for index, row in self.scroll.rows(ui, area, len(self._listed)):
            node, depth = self._listed[index]
            if node.alive:
                self._draw_row(ui, row, node, depth, node is chosen, node in troubled)

    def _draw_row(
        self, ui: Ui, row: Area, node: Node, depth: int, chosen: bool, troubled: bool
    ) -> None:
        ui.button(row, functools.partial(self._choose, node))
        if chosen:
            ui.fill(row, theme.CHOSEN)
        if troubled:
            badge, row = row.cut_right(ROW)
            ui.fill(badge.inset(3, 2), theme.WARNING)
            ui.text("!", badge, theme.WELL, BOLD, align=0.5)
        arrow, row = row.cut_left(min(depth, _DEEPEST_INDENT) * _INDENT)[1].cut_left(_INDENT + 2)
        if children_of(node):
            ui.arrow(arrow, node not in self._folded)
            ui.button(arrow, functools.partial(self._fold, node))
        row = ui.text(node.name, row, theme.TEXT if is_shown(node) else theme.FAINT)
        ui.text(" ".join(f"#{group}" for group in groups_of(node)), row, theme.DIM, SMALL)

    def _focus(self) -> None:
        self.is_filtering, self.filter.selected = True, bool(self.filter.text)

    def _fold(self, node: Node) -> None:
        self._folded ^= {node}
        self._due = 0.0

    def _refresh(self, world: World) -> None:
        if self.wanted is not None:
            self._folded.difference_update(ancestors(self.wanted))
        started, purpose = time.perf_counter(), (world, self.filter.text)
        if started >= self._due or purpose != self._listed_for or self.wanted is not None:
            self._listed, self._listed_for = self._list(world), purpose
            self._due = started + max(0.2, 50 * (time.perf_counter() - started))
        if self.wanted is not None:
            places = (index for index, (node, _) in enumerate(self._listed) if node is self.wanted)
            self.scroll.reveal(next(places, self.scroll.first))
            self.wanted = None

    def _list(self, world: World) -> list[tuple[Node, int]]:
        """Each node to show, with its depth. A filter shows its matches, and those above them."""
        words, nodes = self.filter.text.casefold().split(), world.nodes
        found = [node for node in nodes if _matches(node, words)] if words else []
        kept = {each for node in found for each in (node, *ancestors(node))}
        listed = []
        waiting = [(node, 0) for node in reversed(nodes) if parent_of(node) is None]
        while waiting:
            node, depth = waiting.pop()
            if not words or node in kept:
                listed.append((node, depth))
                if children_of(node) and (words or node not in self._folded):
                    waiting += [(child, depth + 1) for child in reversed(node.children)]
        return listed


def _matches(node: Node, words: list[str]) -> bool:
    groups = (f"#{group}" for group in groups_of(node))
    known_as = " ".join([node.name, *groups, *(cls.__name__ for cls in components_of(node))])
    return all(word in known_as.casefold() for word in words)
