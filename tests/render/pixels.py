import numpy as np

from ecs_keep import screenshot
from ecs_keep.components import Camera

BLACK, WHITE = (0, 0, 0), (255, 255, 255)
RED, GREEN, BLUE, YELLOW = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)
QUARTERS = [[RED, GREEN], [BLUE, YELLOW]]
_LETTERS = {BLACK: ".", WHITE: "W", RED: "R", GREEN: "G", BLUE: "B", YELLOW: "Y"}


def picture(world, size=(64, 64), scale=1, overlay=False):
    """The world from its origin on black, as an array indexed [y, x]."""
    width, height = size
    camera = Camera(extent=height, background=BLACK)
    node = world.spawn("camera", camera, position=(width / 2, height / 2))
    pixels = np.array(screenshot(world, (width * scale, height * scale), overlay))
    node.despawn()
    return pixels


def sketch(world, width, height):
    """A letter for each pixel, and a space between rows."""
    rows = picture(world, (width, height)).tolist()
    return " ".join("".join(_LETTERS.get(tuple(pixel), "?") for pixel in row) for row in rows)


def where(pixels, color):
    return (np.asarray(pixels) == color).all(axis=2)


def box_of(mask):
    """Left, top, right and bottom."""
    rows, columns = np.nonzero(mask)
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def centers(size, scale=1):
    """The x and y of every pixel's middle, in world units."""
    return np.meshgrid(*((np.arange(length * scale) + 0.5) / scale for length in size))
