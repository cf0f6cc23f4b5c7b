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
