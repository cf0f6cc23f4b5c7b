"""Makes the pictures of the pages on the window: python -m tests.docs.pictures_window"""

import time
from pathlib import Path

from PIL import Image

from ecs_keep import Vec2, screenshot
from ecs_keep.cli import main as ecs_keep
from ecs_keep.components import Camera, NavAgent
from ecs_keep.scenes import find_scene
from ecs_keep.window.gallery_screen import GalleryScreen
from ecs_keep.window.game_screen import GameScreen
from ecs_keep.window.session import Session
from tests.docs.test_examples import BLOCK
from tests.window.player import Seat

IMAGES = Path(__file__).parents[2] / "docs" / "images"


def menu():
    seat = Seat(GalleryScreen())
    seat.key(*["down"] * 5)
    return seat.picture()


def pause_menu():
    """The first example of menus.md."""
    example = {}
    exec(BLOCK.search((IMAGES.parent / "menus.md").read_text("utf-8"))[2], example)
    world = example["world"]
    world.spawn("camera", Camera(extent=130))
    world.volumes["music"] = 0.7
    example["pause_menu"](world)
    return screenshot(world, (480, 390))


def inspector():
    seat = Seat(GameScreen(Session(find_scene("heist"))))
    for _ in range(130):
        seat.screen.session.step()
    seat.key("f1")
    seat.click_text("Filter by name, group or component")
    seat.type("agent")
    seat.key("enter")
    seat.click_text("guard_hall")
    seat.click_text("Follow")
    seat.click_text("Sprite")
    seat.click_text("hearing")
    seat.screen.point(Vec2())
    return seat.picture()


def overlay(name, walkers, thief_at=None):
    """At the first moment that so many agents are well under way."""
    world = find_scene(name).new_world()
    if thief_at:
        world.find("thief").position = thief_at

    def is_far(node, agent):
        return agent.moving and node.position.distance_to(agent.target) > 30

    while sum(is_far(*pair) for pair in world.query(NavAgent)) < walkers:
        world.step()
        assert world.steps < 10_000
    world.step(10)
    return screenshot(world, overlay=True)


def live_profile():
    seat = Seat(GameScreen(Session(find_scene("crowd"))))
    seat.screen.session.world.step(240)
    seat.key("f3")
    for _ in range(200):
        seat.frame(1 / 60)
    time.sleep(0.3)  # For the table to be refreshed.
    return seat.picture()


def plot():
    ecs_keep(["profile", "crowd", "--plot", str(IMAGES / "profile-plot.png")])
    return Image.open(IMAGES / "profile-plot.png")


def main():
    IMAGES.mkdir(exist_ok=True)
    pictures = {
        "window-menu": menu(),
        "menu-pause": pause_menu(),
        "window-inspector": inspector(),
        "window-overlay-pen": overlay("pen", 2),
        "window-overlay-rat": overlay("rat", 1, thief_at=(192, 60)),
        "profile-live": live_profile(),
        "profile-plot": plot(),
    }
    for name, picture in pictures.items():
        small = picture.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
        small.save(IMAGES / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
