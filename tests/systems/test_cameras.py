import pytest

from ecs_keep.components import Camera, Confiner


@pytest.mark.parametrize(
    ("stands", "zoom", "center"),
    [
        ((10, 10), 1, (10, 10)),
        ((190, -90), 1, (150, -75)),
        ((190, -90), 2, (175, -87.5)),
        ((190, -90), 0.1, (0, 0)),
        ((300, 0), 1, (300, 0)),
    ],
)
def test_a_confiner_holds_the_view_while_the_camera_is_inside(world, stands, zoom, center):
    world.spawn("room", Confiner(bounds=(400, 200)))
    camera = Camera(width=100, extent=50, zoom=zoom)
    world.spawn("camera", camera, parent=world.spawn("hero", position=stands))
    world.step()
    assert camera.center == center


def test_a_smooth_camera_starts_on_its_node_and_then_lags(world):
    camera = Camera(smoothing=0.5)
    hero = world.spawn("hero", camera, position=(40, 0))
    world.step()
    assert camera.center == (40, 0)
    hero.position = (140, 0)
    world.step(30)
    assert camera.center == pytest.approx((103, 0), abs=1)
    camera.focus = None
    world.step()
    assert camera.center == (140, 0)


def test_a_camera_stays_while_its_node_is_in_the_dead_zone(world):
    camera = Camera(dead_zone=(20, 10))
    hero = world.spawn("hero", camera)
    world.step()
    for place, center in [((10, -5), (0, 0)), ((30, -6), (20, -1)), ((11, 3), (20, -1))]:
        hero.position = place
        world.step()
        assert camera.center == center
