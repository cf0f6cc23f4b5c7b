"""The `path_follow` system."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from ecs_keep.components.paths import Path, PathFollow
from ecs_keep.core import Node
from ecs_keep.core.curves import Curve, curve_through
from ecs_keep.core.inner import components_of, parent_of, put, row_of
from ecs_keep.core.validation import write_struct
from ecs_keep.runtime.problem import Problem, problem
from ecs_keep.runtime.signals import MAX_PER_STEP
from ecs_keep.runtime.state import EPSILON, State
from ecs_keep.systems.path_kernels import pose_on
from ecs_keep.systems.spatial.records import transforms_of

Event = tuple[str, float]

_WELL_CLEAR = 1e-3


def path_follow(state: State) -> None:
    for node, follower in state.store.all(PathFollow):
        if (found := _path_of(node, follower)) is None:
            continue
        path_node, path = found
        curve = curve_through(path.points, path.closed, path.smooth)
        if path.closed and curve.length:
            write_struct(follower, "progress", follower.progress % curve.length)
        if follower.playing and follower.speed and not _glide(follower, curve, state.dt):
            for name, value in _advance(follower, curve, path.closed, state.dt)[:MAX_PER_STEP]:
                state.signals.send(node, name, value, node)
        _place(state, node, follower, curve, path_node)


def _path_of(node: Node, follower: PathFollow) -> tuple[Node, Path] | None:
    path_node = follower.path or parent_of(node)
    if path_node is None or path_node is node:
        return None
    path: Path | None = components_of(path_node).get(Path)
    return (path_node, path) if path is not None and path.points else None


def _glide(follower: PathFollow, curve: Curve, dt: float) -> bool:
    """Move one step's distance, if that begins and ends well between two points, as most do."""
    here, marks = follower.progress, curve.marks
    there, after = here + follower.speed * dt, bisect_right(marks, here)
    low = marks[after - 1] + _WELL_CLEAR
    high = (marks[after] if after < len(marks) else curve.length) - _WELL_CLEAR
    if is_clear := low < here < high and low < there < high:
        write_struct(follower, "progress", there)
    return is_clear


def _advance(follower: PathFollow, curve: Curve, closed: bool, dt: float) -> list[Event]:
    """Move one step's distance, a stretch at a time between the path's ends."""
    wraps = closed or follower.at_end == "loop"
    stops = not wraps and follower.at_end == "stop"
    events: list[Event] = []
    here, to_go = min(max(follower.progress, 0.0), curve.length), abs(follower.speed) * dt
    if wraps and here == (curve.length if follower.speed > 0 else 0.0):
        here = curve.length - here
    while (curve.length or stops) and len(events) < MAX_PER_STEP:
        end = curve.length if follower.speed > 0 else 0.0
        if to_go < abs(end - here) - EPSILON:
            there = here + math.copysign(to_go, follower.speed)
            events += _points_passed(curve.marks, here, there)
            here = there
            break
        events += _points_passed(curve.marks, here, end)
        here, to_go = end, max(to_go - abs(end - here), 0.0)
        if stops:
            write_struct(follower, "playing", False)
            events.append(("path:ended", 0.0))
            break
        if wraps:
            here = curve.length - end
            # The start of an open path is jumped to; that of a closed one is walked over.
            if closed and follower.speed > 0:
                events.append(("path:point", 0.0))
            events.append(("path:looped", 0.0))
        else:
            write_struct(follower, "speed", -follower.speed)
            events.append(("path:turned", 0.0))
    write_struct(follower, "progress", here)
    return events


def _points_passed(marks: list[float], start: float, end: float) -> list[Event]:
    """The points after `start`, up to and with `end`, in the order that they are met."""
    if start <= end:
        indexes = range(bisect_right(marks, start + EPSILON), bisect_right(marks, end + EPSILON))
    else:
        indexes = range(bisect_left(marks, end - EPSILON), bisect_left(marks, start - EPSILON))[
            ::-1
        ]
    return [("path:point", float(index)) for index in indexes] if indexes else []


def _place(state: State, node: Node, follower: PathFollow, curve: Curve, path_node: Node) -> None:
    turns, angle, moves, x, y = pose_on(
        transforms_of(state),
        row_of(node),
        row_of(path_node),
        curve.rows,
        follower.progress,
        follower.speed < 0,
        follower.rotate,
        follower.offset,
    )
    if turns:
        node.global_rotation = angle
    if moves:  # So that a standing door does not rebake the maps.
        put(node, x, y)


def problems(state: State) -> Iterator[Problem]:
    for node, follower in state.store.all(PathFollow):
        if _path_of(node, follower) is None:
            yield problem(
                node,
                "its PathFollow has no path, so it will not move. Put it under a node "
                "whose Path has points, or set PathFollow.path to such a node.",
            )
