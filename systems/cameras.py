"""The `cameras` system."""

from ecs_keep.components.cameras import Camera, Confiner
from ecs_keep.core import Node, Vec2
from ecs_keep.core.inner import row_of
from ecs_keep.core.validation import write_struct
from ecs_keep.runtime.state import State
from ecs_keep.systems.camera_kernels import confined, within
from ecs_keep.systems.spatial.kernels.places import position_at
from ecs_keep.systems.spatial.records import transforms_of


def cameras(state: State) -> None:
    for node, camera in state.store.all(Camera):
        if camera.smoothing or camera.dead_zone != (0.0, 0.0):
            _lag_behind(camera, node.global_position, state.dt)
        elif camera.focus is not None:
            write_struct(camera, "focus", None)
            write_struct(camera, "last_move", Vec2())
        view_size = camera.width / camera.zoom, camera.extent / camera.zoom
        write_struct(camera, "center", confine(state, focus_of(state, node, camera), view_size))


def _lag_behind(camera: Camera, target: Vec2, dt: float) -> None:
    focus = target if camera.focus is None else camera.focus
    (x, y), (width, height) = target - focus, camera.dead_zone
    lag = Vec2(x - within(x, width), y - within(y, height))
    # Near enough to 1 - exp(-dt / smoothing), and the same on every machine.
    move = lag * (dt / (camera.smoothing + dt))
    write_struct(camera, "focus", focus + move)
    write_struct(camera, "last_move", move)


def focus_of(state: State, node: Node, camera: Camera) -> tuple[float, float]:
    """What a camera looks at, before any confiner."""
    return camera.focus or position_at(transforms_of(state), row_of(node))


def active_camera(state: State) -> tuple[Node, Camera] | None:
    return next((pair for pair in state.store.all(Camera) if pair[1].active), None)


def confine(state: State, point: tuple[float, float], view_size: tuple[float, float]) -> Vec2:
    """The middle of a view that looks at a point, kept inside the first confiner round it.

    A window calls this with the size that it really shows, which the game's state cannot
    depend on.
    """
    for node, confiner in state.store.all(Confiner):
        is_inside, x, y = confined(
            transforms_of(state), row_of(node), confiner.bounds, point, view_size
        )
        if is_inside:
            return tuple.__new__(Vec2, (x, y))
    return tuple.__new__(Vec2, point)
