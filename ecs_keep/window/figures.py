"""What one node looks like, as quads round its own origin."""

from collections.abc import Iterator
from typing import NamedTuple

from ecs_keep.components.animation import AnimatedSprite
from ecs_keep.components.node import Node
from ecs_keep.components.sprites import Label, Sprite, SpriteShape
from ecs_keep.components.vec2 import Vec2
from ecs_keep.systems.animation import Look, looks_of
from ecs_keep.systems.state import State
from ecs_keep.window import quads
from ecs_keep.window.bands import bands
from ecs_keep.window.fonts import PIXEL_FONT
from ecs_keep.window.pictures import Pictures
from ecs_keep.window.quads import Row

DRAWN = (Sprite, AnimatedSprite, SpriteShape, Label)

_PLAIN = Sprite()


class Figure(NamedTuple):
    rows: list[Row]
    layer: int
    on_hud: bool = False


def figures(state: State, node: Node, pictures: Pictures) -> Iterator[Figure]:
    held = node._components
    if shape := held.get(SpriteShape):
        yield Figure(list(bands(shape, pictures)), shape.sort_layer)
    if looks := looks_of(state, node):
        sprite, animated = held.get(Sprite, _PLAIN), held.get(AnimatedSprite)
        pivots = animated is not None and animated.frame_size
        rows = [_picture(sprite, look, look is looks[-1], pivots, pictures) for look in looks]
        yield Figure(rows, sprite.sort_layer)
    if label := held.get(Label):
        letters = PIXEL_FONT.set(label.text, label.color, label.size, label.anchor)
        yield Figure(letters.tolist(), label.sort_layer, label.screen)


def _picture(sprite: Sprite, look: Look, on_top: bool, pivots: bool, pictures: Pictures) -> Row:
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
