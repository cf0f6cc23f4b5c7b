"""The inspector: the node tree on the left, and the chosen node's components on the right."""

import itertools

from ecs_keep.components.node import Node
from ecs_keep.components.vec2 import Vec2
from ecs_keep.window import theme
from ecs_keep.window.inspector.details import Details
from ecs_keep.window.inspector.node_tree import NodeTree
from ecs_keep.window.inspector.picking import nodes_under, picture_corners
from ecs_keep.window.inspector.problems import ProblemList
from ecs_keep.window.poses import Poses
from ecs_keep.window.ui import Ui
from ecs_keep.window.view import Area, View
from ecs_keep.world import World

_TREE_WIDTH, _DETAILS_WIDTH = 240, 430


class Inspector:
    def __init__(self) -> None:
        self._chosen: Node | None = None
        self._tree = NodeTree(self._choose)
        self._details = Details()
        self._problems = ProblemList(self._reveal)

    @property
    def is_typing(self) -> bool:
        return self._tree.is_filtering or self._details.is_editing

    def stop_typing(self) -> None:
        self._tree.is_filtering = False
        self._details.cancel()

    def key(self, name: str) -> bool:
        """Gives whether the key is taken, as all are while something is being typed."""
        if not self.is_typing:
            return False
        if self._details.is_editing and name != "escape":
            self._details.key(name)
        elif name in ("enter", "escape"):
            self.stop_typing()
        return True

    def text(self, typed: str) -> None:
        if self._tree.is_filtering:
            self._tree.filter.type(typed)
        else:
            self._details.text(typed)

    def wheel(self, pointer: Vec2 | None, notches: float) -> bool:
        """Gives whether the pointer is over a list."""
        for scroll in (self._tree.scroll, self._details.scroll, self._problems.scroll):
            if pointer is not None and scroll.area.holds(pointer):
                scroll.turn(notches)
                return True
        return False

    def pick(self, world: World, view: View, pointer: Vec2) -> None:
        """Choose the node under the pointer. Another click there chooses the next one down."""
        under = nodes_under(world, view, pointer)
        if self._chosen in under:
            under = under[under.index(self._chosen) + 1 :] or under
        self._reveal(under[0] if under else None)

    def draw(self, ui: Ui, screen: Area, world: World, view: View, poses: Poses) -> Area:
        """Gives the part of the screen that is left free."""
        if self._chosen is not None and not (self._chosen.alive and self._chosen.world is world):
            self._choose(None)
        left, free = screen.cut_left(min(_TREE_WIDTH, screen.width // 3))
        if self._chosen is not None:
            _mark(ui, self._chosen, view, poses)
            right, free = free.cut_right(min(_DETAILS_WIDTH, screen.width // 2))
            self._details.draw(ui, ui.panel(right), self._chosen, self._problems.of(self._chosen))
        rest = self._problems.draw(ui, ui.panel(left), world)
        self._tree.draw(ui, rest, world, self._chosen, self._problems.by_node)
        return free

    def _choose(self, node: Node | None) -> None:
        self._chosen = node
        self._details.cancel()
        self._details.scroll.first = 0

    def _reveal(self, node: Node | None) -> None:
        self._choose(node)
        self._tree.wanted = node


def _mark(ui: Ui, node: Node, view: View, poses: Poses) -> None:
    """A dot on the node's place, and a frame round its picture."""
    pose = poses.of(node)
    corners = [view.world.to_pixels(pose.to_world(corner)) for corner in picture_corners(node)]
    for start, end in itertools.pairwise(corners):
        ui.marks.line(start, end, theme.ACCENT, 2)
    x, y = view.world.to_pixels((pose.x, pose.y))
    ui.marks.box((x - 4, y - 4, x + 4, y + 4), theme.WELL)
    ui.marks.box((x - 3, y - 3, x + 3, y + 3), theme.ACCENT)
