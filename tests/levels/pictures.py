"""Draws levels with Pillow, straight from their files, to compare our screenshots with."""

import numpy as np
from PIL import Image

from ecs_keep import screenshot
from ecs_keep.components import Camera

FLIPS = Image.Transpose.FLIP_LEFT_RIGHT, Image.Transpose.FLIP_TOP_BOTTOM


def shot(world, size):
    """The world from its origin, a pixel to a unit, on black."""
    camera = Camera(scaling="letterbox", width=size[0], extent=size[1], background=(0, 0, 0))
    node = world.spawn("camera", camera, position=(size[0] / 2, size[1] / 2))
    picture = screenshot(world, size)
    node.despawn()
    return picture


def blank(size, color="black"):
    return Image.new("RGBA", size, color)


def cut(sheet, x, y, width=16, height=16):
    return sheet.crop((x, y, x + width, y + height))


def lay(canvas, picture, x, y, flips=(), opacity=1):
    for flip in flips:
        picture = picture.transpose(flip)
    picture = picture.copy()
    picture.putalpha(picture.getchannel("A").point(lambda alpha: round(alpha * opacity)))
    canvas.alpha_composite(picture, (int(x), int(y)))


def difference(ours, theirs):
    """The most by which any channel of any pixel differs."""
    ours, theirs = (np.asarray(each.convert("RGB"), int) for each in (ours, theirs))
    return abs(ours - theirs).max()


def draw_ldtk(level, sheet, sides):
    """`sides` has each tileset's tile size, by uid."""
    canvas = blank((level["pxWid"], level["pxHei"]), level["__bgColor"])
    for layer in reversed(level["layerInstances"]):
        for tile in layer.get("gridTiles", []) + layer.get("autoLayerTiles", []):
            side = sides[layer["__tilesetDefUid"]]
            x, y = np.add(tile["px"], (layer["__pxTotalOffsetX"], layer["__pxTotalOffsetY"]))
            flips = [flip for bit, flip in enumerate(FLIPS) if tile["f"] >> bit & 1]
            picture = cut(sheet, *tile["src"], side, side)
            lay(canvas, picture, x, y, flips, layer["__opacity"] * tile["a"])
    return canvas
