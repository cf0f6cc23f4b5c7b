"""What every demo needs: its files, pictures from the shared sheet, and a caption."""

from pathlib import Path
from typing import Any

from ecs_keep import Canvas, World
from ecs_keep.components import Camera, Label, Sprite
from ecs_keep.demos import DEMOS

SHEET = "art/sheet.png"
FEET = (0.5, 1)
CREAM, TAN, GOLD = (255, 240, 206), (232, 183, 125), (248, 196, 84)
SHADE = (43, 26, 32, 215)

# Sort layers. The tiles are on -3.
MARKS, LIGHTS, FURNITURE, WALKERS = -2, -1, 1, 2


def use_demo_files(world: World) -> None:
    """Look for scripts and art beside the demos, whatever the working directory is."""
    world.assets = Path(__file__).parent


def picture(region: str, sort_layer: int = FURNITURE, **fields: Any) -> Sprite:
    """A named part of the sheet."""
    return Sprite(texture=SHEET, atlas_region=region, sort_layer=sort_layer, **fields)


def figure(region: str) -> Sprite:
    """Someone who stands on their node, and is drawn over the furniture."""
    return picture(region, WALKERS, anchor=FEET)


def shade_strip(canvas: Canvas, top: float, height: float) -> None:
    """Darken a strip across the view, for the HUD to be read against."""
    canvas.rect((0, top), (canvas.view_size.x, height), SHADE, screen=True)


def add_caption(world: World, name: str) -> None:
    """Pin a demo's caption and keys to the bottom corners of its camera's view."""
    demo, camera = DEMOS[name], world.single(Camera)
    size = camera.extent / 30
    margin = size / 2
    bottom = camera.extent - margin / 2
    caption = Label(text=demo.caption, size=size, color=CREAM, anchor=(0, 1), screen=True)
    keys = Label(text=demo.keys, size=size, color=TAN, anchor=(1, 1), screen=True)
    world.spawn("caption", caption, position=(margin, bottom))
    world.spawn("keys", keys, position=(camera.width - margin, bottom))
    top = camera.extent - size - margin
    world.add_drawer(lambda world, canvas: shade_strip(canvas, top, size + margin))
