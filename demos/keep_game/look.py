"""The title's picture, the frame round a menu, and the fade between two scenes."""

import math
from collections.abc import Callable
from typing import Any

from ecs_keep import World
from ecs_keep.components import Button, Camera, Label, Panel, Particles, Sprite
from ecs_keep.demos import DEMOS
from ecs_keep.demos.stage import CREAM, GOLD, SHEET, TAN, picture, use_demo_files
from ecs_keep.verbs import fade_to, play_music, play_sound

DARK = (12, 9, 18)


def show(world: World, heading: str, *items: Any, pin: tuple[float, float] = (0.5, 0.5)) -> None:
    """Put a menu in place of the last. One with a heading dims all else."""
    for menu in world.group("menus"):
        menu.despawn()
    for words in world.group("title"):
        words.visible = not heading
    shade = (*DARK, 150) if heading else None
    frame = Panel(
        texture=SHEET, atlas_region="frame", gap=2, pin=pin, anchor=(0.5, 0.5), backdrop=shade
    )
    top = Label(text=heading, size=16, color=GOLD, width=112) if heading else None
    world.spawn_menu("menu", frame, top, *items).add_to_group("menus")
    play_sound(world.find("menu"), "art/click.wav")


def button(text: str, act: Callable[..., object], *more: object, **fields: Any) -> Any:
    """A menu's item that calls `act(world, *more)`."""
    return Button(text=text, **fields), lambda signal: act(signal.node.world, *more)


def leave(world: World, scene: Callable[[World], object]) -> None:
    # A panel hears signals in a pause, and its backdrop keeps the player from the menu meanwhile.
    curtain = world.spawn("curtain", Panel(padding=0, backdrop=(0, 0, 0, 0)))
    curtain.connect("fade:ended", lambda _: world.change_scene(scene))
    fade_to(curtain, DARK, 0.4)
    play_sound(curtain, "art/knock.wav")


def add_skyline(world: World) -> None:
    use_demo_files(world)
    camera = Camera(scaling="letterbox", width=320, extent=180, background=DARK)
    sky = Sprite(texture="art/skyline.png", sort_layer=-1)
    play_music(world.spawn("skyline", sky, camera, position=(160, 90)), "art/moonrise.ogg", 1)
    world.spawn("logo", picture("logo"), position=(80, 34), scale=(2, 2), groups=["title"])
    motto = Label(text=DEMOS["keep"].caption, color=CREAM, width=120, screen=True)
    world.spawn("motto", motto, position=(80, 69), groups=["title"])
    hint = Label(
        text="Arrows and Enter, or the mouse", color=(*TAN, 130), anchor=(1, 1), screen=True
    )
    world.spawn("hint", hint, position=(316, 177))

    glimmer = [(0, 0, 0, 0), (230, 255, 140), (0, 0, 0, 0)]
    flies = Particles(
        rate=5, burst=8, lifetime=5, speed=5, area=(320, 36), colors=glimmer, sizes=[1]
    )
    world.spawn("fireflies", flies, position=(160, 156))
    haze = [(150, 130, 170, 110), (150, 130, 170, 0)]
    smoke = Particles(
        rate=6,
        lifetime=6,
        speed=6,
        direction=-math.pi / 2,
        spread=0.6,
        gravity=(-1.2, 0),
        colors=haze,
        sizes=[1, 6],
        texture=SHEET,
        atlas_region="puff",
    )
    world.spawn("chimney", smoke, position=(210, 74))
