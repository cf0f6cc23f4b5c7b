"""The inspector: a column of the node tree, the chosen node's components, and the problems."""

import itertools
from collections.abc import Callable

from ecs_keep.core import Node, Vec2, hierarchy
from ecs_keep.core.inner import store_of
from ecs_keep.devtools import theme
from ecs_keep.devtools.inspector.details import Details
from ecs_keep.devtools.inspector.minds import MindRows
from ecs_keep.devtools.inspector.node_tree import NodeTree
from ecs_keep.devtools.inspector.picking import hud_places, nodes_under, picture_corners
from ecs_keep.devtools.inspector.problems import ProblemList
from ecs_keep.devtools.widgets import Ui
from ecs_keep.render.interpolation import Poses
from ecs_keep.render.view import Area, View
from ecs_keep.runtime.state import state_of
from ecs_keep.world import World, state_in

_WIDTH = 440
_TREE_SHARE = 0.26  # Of the column, while a node is chosen.


class Inspector:
    def __init__(self, minds: MindRows, on_edit: Callable[[], object]) -> None:
        self._chosen: Node | None = None
        self._tree = NodeTree(self.choose)
        self._details = Details(minds, on_edit)
        self._problems = ProblemList(self.choose)

    @property
    def is_typing(self) -> bool:
        return self._tree.is_filtering or self._details.is_editing

    @property
    def followed(self) -> Node | None:
        """The node to keep in the middle of the view."""
        return self._chosen if self._details.is_following else None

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

    def wheel(self, pointer: Vec2 | None, notches: float) -> None:
        for scroll in (self._tree.scroll, self._details.scroll, self._problems.scroll):
            if pointer is not None and scroll.area.holds(pointer):
                scroll.turn(notches)
                return

    def pick(self, world: World, view: View, pointer: Vec2) -> None:
        """Choose the node under the pointer. Another click there chooses the next one down."""
        under = nodes_under(world, view, pointer)
        if self._chosen in under:
            under = under[under.index(self._chosen) + 1 :] or under
        self.choose(under[0] if under else None)

    def split(self, screen: Area) -> tuple[Area, Area]:
        """The inspector's column, and the room that is left for the game."""
        return screen.cut_right(min(_WIDTH, screen.width // 2))

    def keep_up(self, world: World) -> None:
        """Let go of a node that is gone. After a restart, choose the one of the same path."""
        if self._chosen is None:
            return
        if not self._chosen.alive:  # A rewind may have spawned it again.
            twin = state_in(world).store.nodes.get(self._chosen.entity)
            self.choose(twin if twin and twin.name == self._chosen.name else None)
        elif store_of(self._chosen) is not state_in(world).store:
            self.choose(state_in(world).store.find(hierarchy.path_of(self._chosen)))

    def draw(self, ui: Ui, screen: Area, world: World, view: View, poses: Poses) -> None:
        chosen = self._chosen
        if chosen is not None:
            _mark(ui, chosen, view, poses)
        room = self._problems.draw(ui, ui.panel(self.split(screen)[0], theme.BACKDROP), world)
        if chosen is not None:
            room, below = room.cut_top(round(room.height * _TREE_SHARE))
            self._details.draw(ui, below, chosen, self._problems.of(chosen))
        self._tree.draw(ui, room, world, chosen, self._problems.by_node)

    def choose(self, node: Node | None) -> None:
        self._chosen = self._tree.wanted = node
        self._details.cancel()
        self._details.scroll.first = 0


def _mark(ui: Ui, node: Node, view: View, poses: Poses) -> None:
    """A dot on the node's place, and a frame round its picture."""
    if (rect := hud_places(state_of(node), view).get(node)) is not None:
        edges = (*view.hud.to_pixels(rect[:2]), *view.hud.to_pixels(rect[2:]))
        ui.marks.frame(edges, theme.VALUE, 2)
        return
    pose = poses.of(node)
    corners = [view.world.to_pixels(pose.to_world(corner)) for corner in picture_corners(node)]
    for color, width in ((theme.WELL, 4), (theme.ACCENT, 2)):
        for start, end in itertools.pairwise(corners):
            ui.marks.line(start, end, color, width)
    x, y = view.world.to_pixels((pose.x, pose.y))
    ui.marks.box((x - 4, y - 4, x + 4, y + 4), theme.WELL)
    ui.marks.box((x - 3, y - 3, x + 3, y + 3), theme.ACCENT)
