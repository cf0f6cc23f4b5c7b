import pytest

from ecs_keep import screenshot
from ecs_keep.components import Camera, Fog, Label, Sight, Sprite, TileMap

WHITE, RED, BLACK = (255, 255, 255), (255, 0, 0), (0, 0, 0)
ROOMS = "\n".join(["#" * 13, *["#.....#.....#"] * 5, "#" * 13])


@pytest.fixture
def shade(world):
    """The colour at a point of two rooms with a white floor."""
    world.spawn("walls", TileMap.from_text(ROOMS))
    world.spawn("floor", Sprite(size=(999, 999), sort_layer=-1))
    world.spawn("camera", Camera(extent=112), position=(104, 56))
    world.step()
    return lambda *point: screenshot(world, (208, 112)).getpixel(point)


def test_a_wedge_stops_at_a_wall_and_lies_under_its_layer(world, shade):
    guard = world.spawn("guard", Sight(range=150, half_angle=0.4, color=RED), position=(24, 56))
    world.spawn("barrel", Sprite(size=(4, 4), color=BLACK), position=(60, 56))
    assert [shade(x, 56) for x in (20, 50, 60, 94, 120)] == [WHITE, RED, BLACK, RED, WHITE]
    assert shade(40, 80) == WHITE
    guard.visible = False
    assert shade(50, 56) == WHITE


def test_fog_hides_the_unseen_and_dims_the_remembered(world, shade):
    fog = world.spawn("fog", Fog(dim=0.5))
    scout = world.spawn("scout", Sight(range=200), position=(50, 50))
    world.step()
    assert (shade(50, 50), shade(160, 50)) == (WHITE, BLACK)
    scout.position = (160, 50)
    world.step()
    assert (shade(50, 50), shade(160, 50)) == (pytest.approx((128,) * 3, abs=1), WHITE)
    fog.visible = False
    assert shade(50, 50) == WHITE


@pytest.mark.parametrize("zoom", [1e-4, 1, 1e3])
def test_fog_covers_any_view_but_not_the_hud(world, shade, zoom):
    world.spawn("fog", Fog(color=RED))
    world.single(Camera).zoom = zoom
    assert screenshot(world, (208, 112)).getcolors() == [(208 * 112, RED)]
    world.spawn("score", Label(text="12", screen=True), position=(20, 20))
    assert len(screenshot(world, (208, 112)).getcolors()) > 1
