"""The quads of a `Label` that is sorted among the sprites."""

from weakref import WeakKeyDictionary

from ecs_keep.components.labels import Label
from ecs_keep.core import Node
from ecs_keep.render.atlas import Page
from ecs_keep.render.fonts import set_text
from ecs_keep.render.quads import Row
from ecs_keep.render.view import View
from ecs_keep.runtime.state import Resource, State
from ecs_keep.systems.ui.text import block_of


class Labels(Resource):
    """Text in a font file is cut for the pixels that it will cover, so it follows the view."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._scales = 1.0, 1.0
        """Pixels to a unit, in the world and on the HUD."""
        self._pages: WeakKeyDictionary[Node, tuple[Page, ...]] = WeakKeyDictionary()

    def rows(self, node: Node, label: Label) -> list[Row]:
        scale = self._scales[label.screen]
        letters, self._pages[node] = set_text(block_of(self.state, label), label.color, scale)
        rows: list[Row] = letters.tolist()
        return rows

    def follow(self, view: View) -> None:
        if (scales := (view.world.scale, view.hud.scale)) != self._scales:
            self._scales = scales
            for node, label in self.state.store.all(Label):
                if label.font is not None:
                    self.state.store.note_change(node, Label)
