"""The outline of what can be seen from a point.

The view is cut into sectors of a quarter turn at most. In a sector, take `u` forward and `v` to the
side. Along the slope `s = v / u`, a straight wall lies where `1 / u = a + b s`, which is a straight
line in `s`. So the nearest walls are the upper envelope of some line segments.
"""

import math
from typing import TypeAlias

from ecs_keep.runtime.arrays import Floats2
from ecs_keep.runtime.jit import inlined, kernel, subkernel
from ecs_keep.systems.physics.kernels.geometry import Line, depth, edge, holds
from ecs_keep.systems.physics.kernels.rays import hides
from ecs_keep.systems.physics.kernels.tiles import cells_in, is_solid, tile_box
from ecs_keep.systems.physics.records import CIRCLE, SKIN, Walls
from ecs_keep.systems.senses.records import Eye
from ecs_keep.systems.spatial.kernels.tree import ROOT, Box, next_in_box, skip
from ecs_keep.systems.spatial.records import ITEM

START, A, B = range(3)
"""A piece of the envelope: the slope that it starts at, and its wall, or zeros for none."""

_ARC_STEP = math.tau / 128
_CIRCLE_CHORDS = 32
_FIRST_DEPTH = 128.0
_SLIVER = 1e-12
_NUDGE = 1e-5

Sector: TypeAlias = tuple[float, float, float, float, float, float]
"""The eye, the direction of the middle, the slope of the sides, and the range."""


@kernel
def trace(walls: Walls, eye: Eye, pieces: Floats2, points: Floats2) -> int:
    """Put the corners in `points` and say how many; -1 if either array is too small."""
    x, y, is_free = _stand_clear(walls, eye)
    half, count = min(eye.half_angle, math.pi), 0
    if not (is_free and half > 0 and eye.range > 0):
        return 0
    if half < math.pi:
        count = _add_point(points, count, eye.x, eye.y)
    sectors = math.ceil(half / (math.pi / 4))
    for number in range(sectors):
        middle = eye.facing + half * (2 * number + 1 - sectors) / sectors
        sector = x, y, math.cos(middle), math.sin(middle), math.tan(half / sectors), eye.range
        found = _envelope(walls, eye, sector, pieces)
        if found < 0:
            return -1
        for piece in range(found):
            count = _add_piece(points, count, sector, pieces, piece, found)
    if count + 2 >= len(points):
        return -1
    return _close(points, count) if half == math.pi and count > 3 else count


@subkernel
def _close(points: Floats2, count: int) -> int:
    """Go on round to the second corner, since the first may be in the middle of a side."""
    for at in range(2):
        count = _add_point(points, count, points[at, 0], points[at, 1])
    for at in range(count - 2):
        points[at, 0], points[at, 1] = points[at + 1, 0], points[at + 1, 1]
    return count - 2


@subkernel
def _stand_clear(walls: Walls, eye: Eye) -> tuple[float, float, bool]:
    """An eye on the very face of a wall steps back a hair. One inside a tile is not free."""
    if _is_clear_at(walls, eye, eye.x, eye.y):
        return eye.x, eye.y, True
    for number in range(16):
        angle = (number + 0.5) * math.tau / 16
        x, y = eye.x + _NUDGE * math.cos(angle), eye.y + _NUDGE * math.sin(angle)
        if _is_clear_at(walls, eye, x, y):
            return x, y, True
    return eye.x, eye.y, False


@subkernel
def _is_clear_at(walls: Walls, eye: Eye, x: float, y: float) -> bool:
    box, (tree, records, corners) = (x - SKIN, y - SKIN, x + SKIN, y + SKIN), walls.solids
    for sheet in walls.tiles.sheets:
        left, top, right, bottom = cells_in(sheet, box)
        for row in range(top, bottom):
            for column in range(left, right):
                if sheet["layer"] & eye.mask and is_solid(sheet, walls.tiles.cells, column, row):
                    return False
    leaf = next_in_box(tree, ROOT, box)
    while leaf:
        shape = records[int(tree[leaf, ITEM])]
        is_wall = hides(shape, eye.mask, eye.row) and not holds(shape, corners, eye.x, eye.y)
        if is_wall and depth(shape, corners, x, y) >= -SKIN:
            return False
        leaf = next_in_box(tree, skip(leaf), box)
    return True


@subkernel
def _envelope(walls: Walls, eye: Eye, sector: Sector, pieces: Floats2) -> int:
    """Take in the walls from ever farther off, until all that is left is behind them."""
    x, y, _, _, side, reach = sector
    pieces[0, START], pieces[0, A], pieces[0, B] = -side, 0.0, 0.0
    count, far = 1, min(_FIRST_DEPTH, reach)
    while True:
        (ax, ay), (bx, by) = _in_world(sector, far, -side), _in_world(sector, far, side)
        box = min(x, ax, bx), min(y, ay, by), max(x, ax, bx), max(y, ay, by)
        count = _add_tiles(walls, eye.mask, sector, box, pieces, count)
        count = _add_shapes(walls, eye, sector, box, pieces, count)
        farthest = 0.0
        for piece in range(count):
            start, end = pieces[piece, START], _end(pieces, piece, count, side)
            least = pieces[piece, A] + min(pieces[piece, B] * start, pieces[piece, B] * end)
            if end - start > _SLIVER:
                farthest = max(farthest, min(1 / least, reach) if least > 0 else reach)
        if not farthest > far:
            return count
        far = min(3 * far, farthest)


@subkernel
def _add_tiles(
    walls: Walls, mask: int, sector: Sector, box: Box, pieces: Floats2, count: int
) -> int:
    """The faces that are turned to the eye, and that no neighbour covers."""
    x, y, cells = sector[0], sector[1], walls.tiles.cells
    for sheet in walls.tiles.sheets:
        first, top_row, end, end_row = cells_in(sheet, box)
        for row in range(top_row, end_row if sheet["layer"] & mask else top_row):
            for column in range(first, end):
                if not is_solid(sheet, cells, column, row):
                    continue
                left, top, right, bottom = tile_box(sheet, column, row)
                across, down = int(x > right) - int(x < left), int(y > bottom) - int(y < top)
                if not is_solid(sheet, cells, column + across, row):
                    face = left if across < 0 else right
                    count = _add_wall(sector, (face, top, face, bottom), pieces, count)
                if not is_solid(sheet, cells, column, row + down):
                    face = top if down < 0 else bottom
                    count = _add_wall(sector, (left, face, right, face), pieces, count)
    return count


@subkernel
def _add_shapes(
    walls: Walls, eye: Eye, sector: Sector, box: Box, pieces: Floats2, count: int
) -> int:
    tree, records, corners = walls.solids
    leaf = next_in_box(tree, ROOT, box)
    while leaf:
        shape = records[int(tree[leaf, ITEM])]
        if hides(shape, eye.mask, eye.row) and not holds(shape, corners, eye.x, eye.y):
            if shape["kind"] == CIRCLE:
                count = _add_circle(sector, shape["x"], shape["y"], shape["radius"], pieces, count)
            else:
                for at in range(shape["first"], shape["end"] - 1):
                    count = _add_wall(sector, edge(corners, at), pieces, count)
        leaf = next_in_box(tree, skip(leaf), box)
    return count


@subkernel
def _add_circle(
    sector: Sector, x: float, y: float, radius: float, pieces: Floats2, count: int
) -> int:
    """Chords from one tangent to the other, so that its shadow is exact."""
    to_x, to_y = sector[0] - x, sector[1] - y
    share = radius / math.sqrt(to_x * to_x + to_y * to_y)
    aside, turn = math.sqrt(1 - share * share), 2 * math.acos(share) / _CIRCLE_CHORDS
    dx, dy = (to_x * share + to_y * aside) * share, (to_y * share - to_x * aside) * share
    cos, sin = math.cos(turn), math.sin(turn)
    for _ in range(_CIRCLE_CHORDS):
        next_x, next_y = dx * cos - dy * sin, dx * sin + dy * cos
        count = _add_wall(sector, (x + dx, y + dy, x + next_x, y + next_y), pieces, count)
        dx, dy = next_x, next_y
    return count


@subkernel
def _add_wall(sector: Sector, wall: Line, pieces: Floats2, count: int) -> int:
    x, y, cos, sin, side, reach = sector
    ax, ay, bx, by = wall[0] - x, wall[1] - y, wall[2] - x, wall[3] - y
    pu, pv = ax * cos + ay * sin, ay * cos - ax * sin
    qu, qv = bx * cos + by * sin, by * cos - bx * sin
    cross = pu * qv - pv * qu
    if cross < 0:
        pu, pv, qu, qv, cross = qu, qv, pu, pv, -cross
    low, high = _slopes(pu, pv, qu, qv, -side, side)
    if count < 0 or not (cross > 0 and low < high):
        return count
    a, b = (qv - pv) / cross, (pu - qu) / cross
    square = a * a + b * b
    spare = reach * reach * square - 1  # From the chord that the range cuts from the wall's line.
    if not 0 < spare < math.inf:
        return count
    half = math.sqrt(spare)
    low, high = _slopes(a + b * half, b - a * half, a - b * half, b + a * half, low, high)
    return _raise_envelope(pieces, count, side, low, high, a, b)


@inlined
def _slopes(
    pu: float, pv: float, qu: float, qv: float, low: float, high: float
) -> tuple[float, float]:
    """Narrow a span of slopes to those from one point round to another."""
    if pu <= 0 and qu <= 0:
        return 0.0, 0.0
    return max(low, pv / pu) if pu > 0 else low, min(high, qv / qu) if qu > 0 else high


@inlined
def _end(pieces: Floats2, piece: int, count: int, side: float) -> float:
    return pieces[piece + 1, START] if piece + 1 < count else side


@subkernel
def _raise_envelope(
    pieces: Floats2, count: int, side: float, low: float, high: float, a: float, b: float
) -> int:
    piece, after = 0, count
    while after - piece > 1:
        middle = (piece + after) >> 1
        piece, after = (middle, after) if pieces[middle, START] <= low else (piece, middle)
    while piece < count and pieces[piece, START] < high:
        start, end = pieces[piece, START], _end(pieces, piece, count, side)
        first, last = max(low, start), min(high, end)
        old_a, old_b = pieces[piece, A], pieces[piece, B]
        before, beyond = a - old_a + (b - old_b) * first, a - old_a + (b - old_b) * last
        if first < last and max(before, beyond) > 1e-11 * (abs(a) + abs(b)):
            crossing = first + (last - first) * before / (before - beyond)
            first, last = crossing if before < 0 else first, crossing if beyond < 0 else last
            follows = piece > 0 and pieces[piece - 1, A] == a and pieces[piece - 1, B] == b
            joins = follows and first <= start
            piece += int(first > start)
            extra = int(first > start) + int(last < end) - int(joins)
            if count + 2 > len(pieces):
                return -1
            _shift(pieces, piece + int(first <= start), count, extra)
            count += extra
            if not joins:
                pieces[piece, START], pieces[piece, A], pieces[piece, B] = max(first, start), a, b
                piece += 1
            if last < end:
                pieces[piece, START], pieces[piece, A], pieces[piece, B] = last, old_a, old_b
                piece += 1
        else:
            piece += 1
    return count


@subkernel
def _shift(pieces: Floats2, start: int, end: int, by: int) -> None:
    for done in range(end - start if by else 0):
        at = end - 1 - done if by > 0 else start + done
        for column in range(3):
            pieces[at + by, column] = pieces[at, column]


@inlined
def _in_world(sector: Sector, u: float, slope: float) -> tuple[float, float]:
    x, y, cos, sin, _, _ = sector
    return x + u * (cos - slope * sin), y + u * (sin + slope * cos)


@subkernel
def _add_piece(
    points: Floats2, count: int, sector: Sector, pieces: Floats2, piece: int, found: int
) -> int:
    start, end = pieces[piece, START], _end(pieces, piece, found, sector[4])
    a, b, reach = pieces[piece, A], pieces[piece, B], sector[5]
    if end - start <= _SLIVER:
        return count
    first, last = (start, end) if a or b else (math.atan(start), math.atan(end))
    steps = 1 if a or b else max(math.ceil((last - first) / _ARC_STEP - 1e-9), 1)
    for step in range(steps + 1):
        at = first + (last - first) * step / steps
        slope = at if a or b else math.tan(at)
        u = reach / math.sqrt(1 + slope * slope)
        x, y = _in_world(sector, min(1 / (a + b * slope), u) if a + b * slope > 0 else u, slope)
        count = _add_point(points, count, x, y)
    return count


@subkernel
def _add_point(points: Floats2, count: int, x: float, y: float) -> int:
    """It takes the place of the last if that would stand on it, or on the way to it."""
    if count >= len(points):
        return count
    if count:
        dx, dy = x - points[count - 1, 0], y - points[count - 1, 1]
        if abs(dx) + abs(dy) <= SKIN:
            return count
        if count > 1:
            px = points[count - 1, 0] - points[count - 2, 0]
            py = points[count - 1, 1] - points[count - 2, 1]
            span = abs(px + dx) + abs(py + dy)
            count -= int(abs(px * dy - py * dx) <= 1e-9 * span and px * dx + py * dy > 0)
    points[count, 0], points[count, 1] = x, y
    return count + 1
