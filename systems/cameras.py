"""The `cameras` system."""

from ecs_keep.components.cameras import Camera, Confiner
from ecs_keep.core import Node, Pair, Vec2, write
from ecs_keep.runtime.state import State


def cameras(state: State) -> None:
    for node, camera in state.store.all(Camera):
        if camera.smoothing or any(camera.dead_zone):
            _lag_behind(camera, node.global_position, state.dt)
        elif camera.focus is not None:
            write(camera, "focus", None)
            write(camera, "last_move", Vec2())
        view_size = camera.width / camera.zoom, camera.extent / camera.zoom
        write(camera, "center", confine(state, focus_of(node, camera), view_size))


def _lag_behind(camera: Camera, target: Vec2, dt: float) -> None:
    focus = target if camera.focus is None else camera.focus
    (x, y), (slack_x, slack_y) = target - focus, camera.dead_zone / 2
    lag = Vec2(x - min(max(x, -slack_x), slack_x), y - min(max(y, -slack_y), slack_y))
    # Near enough to 1 - exp(-dt / smoothing), and the same on every machine.
    move = lag * (dt / (camera.smoothing + dt))
    write(camera, "focus", focus + move)
    write(camera, "last_move", move)


def focus_of(node: Node, camera: Camera) -> Vec2:
    """What a camera looks at, before any confiner."""
    return node.global_position if camera.focus is None else camera.focus


def active_camera(state: State) -> tuple[Node, Camera] | None:
    return next((pair for pair in state.store.all(Camera) if pair[1].active), None)


def confine(state: State, point: Vec2, view_size: Pair) -> Vec2:
    """The middle of a view that looks at a point, kept inside the first confiner round it.

    A window calls this with the size that it really shows, which the game's state cannot
    depend on.
    """
    for node, confiner in state.store.all(Confiner):
        middle, (width, height) = node.global_position, confiner.bounds
        x, y = point - middle
        if abs(x) <= width / 2 and abs(y) <= height / 2:
            slack_x, slack_y = max(width - view_size[0], 0) / 2, max(height - view_size[1], 0) / 2
            return middle + (min(max(x, -slack_x), slack_x), min(max(y, -slack_y), slack_y))
    return point
