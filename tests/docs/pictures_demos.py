"""Makes the demos' pictures in docs/images: python -m tests.docs.pictures_demos"""

import itertools
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from ecs_keep import World, screenshot
from ecs_keep.components import AnimatedSprite, Camera
from ecs_keep.demos import keep_game
from ecs_keep.demos.keep_game.look import DARK
from ecs_keep.saves.user_folders import as_new_player
from ecs_keep.verbs import fade_to
from tests.demos import tower_defence
from tests.demos.playing import hold, start, tap, until, walk

IMAGES = Path(__file__).parents[2] / "docs" / "images"
SIZE = (640, 360)


def save(world, name, size=SIZE):
    picture = screenshot(world, size).quantize(256, Image.Quantize.MAXCOVERAGE)
    picture.save(IMAGES / f"{name}.png", optimize=True)


def save_gif(frames, name):
    """With one palette, so that a frame need hold only the pixels that changed."""
    sample = Image.fromarray(np.vstack(frames[::12]))
    palette = sample.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(IMAGES / f"{name}.gif", save_all=True, append_images=rest, duration=50, loop=0)


def after(name, steps):
    world = start(name)
    world.step(steps)
    return world


def rat():
    world = start("rat")
    walk(world, (120, 150), (200, 150), (200, 112))
    hold(world, "up")
    world.step(20)
    return world


def companion():
    world = start("companion")
    walk(world, (496, 312), (496, 232), (430, 232))
    return world


def chase():
    world = after("chase", 30)
    world.input.pointer = (190, 48)
    tap(world, "click")
    world.step(170)
    return world


@as_new_player()
def film_keep():
    """From the title into the hall: she is seen, runs, and drops down to the treasure."""
    world, frames, steps = World(), [], itertools.count()
    keep_game.build(world)
    world.step(240)

    def film():
        if next(steps) % 3 == 0:
            frames.append(screenshot(world, SIZE))

    for step in range(90):
        (world.input.press if step == 64 else world.input.release)("accept")
        world.step()
        film()
    until(world, lambda: world.group("thief"))
    thief, hall_guard = world.find("thief"), world.find("guard_hall")
    world.find("camera")[Camera].active = False
    # A view that scrolls would make the file several times the size.
    still = Camera(scaling="letterbox", width=320, extent=180, background=DARK)
    world.spawn("still", still, position=(176, 98))
    world.step(195)
    world.find("camera")["Night"].began -= 60  # Past the hint.
    thief.position = (130, 140)
    world.step(5)
    fade_to(thief, DARK, 0)
    fade_to(thief, (*DARK, 0), 0.4)
    world.add_system(lambda _: film(), "film", after="cameras")

    walk(world, (205, 140), (245, 125))
    until(world, lambda: hall_guard[AnimatedSprite].clip == "alert")
    walk(world, (190, 136))
    save(world, "demo-keep")
    walk(world, (125, 136), (92, 122))
    tap(world, "use")
    world.step(4)
    world.find("still").position = (160, 262)
    walk(world, (54, 316), (110, 300))
    fade_to(thief, DARK, 0.4)
    world.step(27)
    save_gif(frames, "keep")


def main():
    for play in (rat, companion, chase):
        save(play(), f"demo-{play.__name__}", (800, 450) if play is chase else SIZE)
    for name, steps in {"turret": 150, "ghost": 290, "pen": 240, "yard": 590}.items():
        save(after(name, steps), f"demo-{name}")
    save(after("crowd", 300), "demo-crowd", (1280, 720))
    save(after("battle", 420), "demo-battle", (1024, 608))
    film_keep()
    with tempfile.TemporaryDirectory() as folder:
        world = tower_defence.write_out(Path(folder)).new_world()
        tower_defence.play(world, 8940)
        save(world, "tower-defence", (640, 352))


if __name__ == "__main__":
    main()
