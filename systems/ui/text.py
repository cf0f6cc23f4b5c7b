"""The text of labels and widgets, in their fonts."""

from ecs_keep.components.labels import Label
from ecs_keep.core import LoadError
from ecs_keep.runtime.state import Resource, State
from ecs_keep.text.blocks import Block
from ecs_keep.text.faces import PIXEL_FACE, Face, read_face


class MissingFonts(Resource):
    """Font files that could not be read, so that the disk is not asked again at every step."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.names: set[str] = set()


def face_of(state: State, font: str | None) -> Face:
    """The pixel face stands in for a font that cannot be had, and `problems` tells why."""
    if font is None or font in state.resource(MissingFonts).names:
        return PIXEL_FACE
    try:
        return state.assets.load(font, read_face)
    except LoadError:
        state.resource(MissingFonts).names.add(font)
        return PIXEL_FACE


def block_of(state: State, label: Label, panel_font: str | None = None) -> Block:
    face = face_of(state, label.font or panel_font)
    return Block(face, label.text, label.size, label.anchor, label.width, label.align, label.shown)
