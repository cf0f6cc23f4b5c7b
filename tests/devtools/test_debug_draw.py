import numpy as np
import pytest
from PIL import Image

from ecs_keep.cli import main
from ecs_keep.components import (
    CharacterBody,
    Collider,
    NavAgent,
    NavCost,
    NavLink,
    NavObstacle,
    NavRegion,
    Path,
)
from ecs_keep.devtools import debug_draw, nav_debug_draw
from ecs_keep.verbs import walk_to
from ecs_keep.window.game_screen import GameScreen
from ecs_keep.window.session import Session
from tests.render.pixels import box_of, picture, where
from tests.window.player import Seat

pytestmark = pytest.mark.usefixtures("opengl")


def inked(world, color):
    """The box round one colour of the overlay, in world units, below the line of counts."""
    mask = where(picture(world, (96, 96), scale=4, overlay=True), color)
    mask[:40] = False
    return pytest.approx(np.array(box_of(mask)) / 4, abs=0.5)


@pytest.fixture
def region(world):
    return world.spawn("nav", NavRegion(size=(96, 96), cell_size=8, clearance=0), position=(48, 48))


@pytest.mark.parametrize(
    ("component", "color", "box"),
    [
        (lambda: Collider(size=(20, 10)), debug_draw.WALL, (30, 35, 50, 45)),
        (lambda: Collider(radius=7, solid=False), debug_draw.AREA, (33, 33, 47, 47)),
        (lambda: CharacterBody(size=(8, 6)), debug_draw.BODY, (36, 37, 44, 43)),
        (lambda: NavObstacle(radius=9), debug_draw.OBSTACLE, (31, 31, 49, 49)),
        (lambda: NavLink(end=(30, 20)), debug_draw.LINK, (40, 40, 70, 60)),
        (lambda: Path(points=[(0, 0), (30, 20)]), debug_draw.PATH, (39, 39, 71, 61)),
        (lambda: Collider(size=(15, 15)), nav_debug_draw.BLOCKED, (32, 32, 48, 48)),
        (lambda: NavCost(size=(32, 16), cost=3), nav_debug_draw.DEAR, (24, 32, 56, 48)),
        (lambda: NavCost(size=(16, 32), cost=0.5), nav_debug_draw.CHEAP, (32, 24, 48, 56)),
    ],
)
def test_each_thing_is_outlined_where_it_is(world, region, component, color, box):
    world.spawn("thing", component(), position=(40, 40))
    assert box == inked(world, color)
    assert not picture(world, (96, 96)).any()


def test_a_route_runs_from_its_agent_to_a_cross_at_the_goal(world, region):
    imp = world.spawn("imp", NavAgent(speed=60), position=(20, 44))
    walk_to(imp, (76, 44))
    world.step(10)
    assert (imp.position.x, 42, 78, 46) == inked(world, debug_draw.ROUTE)


def test_the_counts_follow_the_map(world, region):
    world.spawn("mud", NavCost(size=(32, 16), cost=3), position=(40, 40))
    seat = Seat(GameScreen(Session(world)))
    seat.key("f2")
    assert seat.texts() == ["nav: 144 cells", "0 blocked", "8 priced"]
    world.spawn("rock", Collider(size=(15, 15)), position=(80, 80))
    seat.frame()
    assert "4 blocked" in seat.texts()
    seat.key("f2")
    assert seat.texts() == []


@pytest.mark.parametrize(("option", "name"), [("--screenshot", "a.png"), ("--gif", "a.gif")])
def test_the_command_line_pictures_it(tmp_path, option, name):
    def has_obstacles(*words):
        assert main(["run", "rat", "--steps", "1", option, str(tmp_path / name), *words]) == 0
        with Image.open(tmp_path / name) as shot:
            return where(shot.convert("RGB"), debug_draw.OBSTACLE).any()

    assert has_obstacles("--overlay") and not has_obstacles()
