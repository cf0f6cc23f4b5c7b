"""What one node looks like, as quads round its own origin."""

from collections.abc import Iterator
from typing import NamedTuple

from ecs_keep.components.animation import AnimatedSprite
from ecs_keep.components.labels import Label
from ecs_keep.components.sprites import Sprite, SpriteShape
from ecs_keep.components.ui import in_ui
from ecs_keep.core import Node, Vec2
from ecs_keep.core.inner import components_of
from ecs_keep.render import quads
from ecs_keep.render.labels import Labels
from ecs_keep.render.quads import Row
from ecs_keep.render.sprite_shapes import bands
from ecs_keep.render.textures import Textures
from ecs_keep.runtime.state import State
from ecs_keep.systems.animation import Appearance, looks_of

DRAWN = (Sprite, AnimatedSprite, SpriteShape, Label)

_PLAIN = Sprite()


class NodeQuads(NamedTuple):
    rows: list[Row]
    layer: int
    on_hud: bool = False
    sort_offset: float = 0.0
    leads: bool = False
    """All under its node sorts as one with it."""


def figures(state: State, node: Node, pictures: Textures) -> Iterator[NodeQuads]:
    held = components_of(node)
    if shape := held.get(SpriteShape):
        yield NodeQuads(list(bands(shape, pictures)), shape.sort_layer)
    if looks := looks_of(state, node):
        sprite, animated = held.get(Sprite, _PLAIN), held.get(AnimatedSprite)
        pivots = animated is not None and animated.frame_size
        rows = [_picture(sprite, look, look is looks[-1], pivots, pictures) for look in looks]
        yield NodeQuads(
            rows, sprite.sort_layer, sprite.screen, sprite.sort_offset, sprite.sort_children
        )
    if (label := held.get(Label)) and not in_ui(node):
        letters, offset = (
            state.resource(Labels).rows(node, label),
            held.get(Sprite, _PLAIN).sort_offset,
        )
        yield NodeQuads(letters, label.sort_layer, label.screen, offset)


def _picture(
    sprite: Sprite, look: Appearance, on_top: bool, pivots: bool, pictures: Textures
) -> Row:
    patch = pictures.patch(look.texture, crop=look.rect, key=sprite.color_key)
    (width, height), (anchor_x, anchor_y) = look.size, look.anchor
    us: Row = quads.UPRIGHT_U
    vs: Row = quads.UPRIGHT_V
    if sprite.draw_mode == "tiled" and patch.width and patch.height:
        tile = sprite.tile_size or Vec2(patch.width, patch.height)
        us, vs = tuple(u * width / tile.x for u in us), tuple(v * height / tile.y for v in vs)
    if sprite.flip_x:
        us, anchor_x = quads.mirrored(us), 1 - anchor_x if pivots else anchor_x
    if sprite.flip_y:
        vs, anchor_y = quads.mirrored(vs), 1 - anchor_y if pivots else anchor_y
    additive = sprite.blend == "add"
    # A frame that fades out under another stays nearly solid, or the floor would show through.
    opacity = look.weight if on_top or additive else 1 - (1 - look.weight) ** 4
    left, top = -anchor_x * width, -anchor_y * height
    edges = left, top, left + width, top + height
    return quads.box(edges, quads.ink(sprite.color, opacity, additive), patch, us, vs)
