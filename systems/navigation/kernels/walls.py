"""Walls as they really lie, and what a disc can do among them.

A wall is a set of edges, each a line segment with a thickness, so a circle is one of no length.
Blocked cells give theirs on demand. Those of the walls that are off the grid are kept in buckets.
"""

import math

import numpy as np

from ecs_keep.runtime.arrays import Flags, Floats2, Ints
from ecs_keep.runtime.jit import inlined, kernel, subkernel
from ecs_keep.systems.navigation.grid import (
    FORBIDDEN,
    OPEN,
    THICKNESS,
    TOLERANCE,
    WALK,
    WALL,
    WINDING,
    Walls,
)

THINNEST = 1e-3
"""In cells: no disc is smaller, so none slips between two walls that touch."""
SLACK = 1e-6
"""In cells: a disc that overlaps by less only touches."""
PUSHES = 6
SPOKES = 16


@kernel
def sort_into_buckets(
    edges: Floats2, left: float, top: float, side: float, columns: int, rows: int
) -> tuple[Ints, Ints]:
    """Each bucket's first place in a list of edges, and that list. The outer buckets never end."""
    starts, listed = np.zeros(columns * rows + 1, np.int64), np.empty(0, np.int64)
    for filling in range(2):
        for edge in range(len(edges)):
            x0, y0 = edges[edge, 0] - left, edges[edge, 1] - top
            x1, y1 = edges[edge, 2] - left, edges[edge, 3] - top
            pad = edges[edge, THICKNESS] + SLACK * side
            first_row = _index(min(y0, y1) - pad, side, rows)
            for row in range(first_row, _index(max(y0, y1) + pad, side, rows) + 1):
                one, other = x0, x1
                if 0 < row < rows - 1 and y0 != y1:
                    one = x0 + (x1 - x0) * _share((row * side - pad - y0) / (y1 - y0))
                    other = x0 + (x1 - x0) * _share(((row + 1) * side + pad - y0) / (y1 - y0))
                first = _index(min(one, other) - pad, side, columns)
                for column in range(first, _index(max(one, other) + pad, side, columns) + 1):
                    starts[row * columns + column] += -1 if filling else 1
                    if filling:
                        listed[starts[row * columns + column]] = edge
        if not filling:
            for bucket in range(1, len(starts)):
                starts[bucket] += starts[bucket - 1]
            listed = np.empty(starts[len(starts) - 1], np.int64)
    return starts, listed


@inlined
def _index(offset: float, side: float, count: int) -> int:
    share = offset / side
    return int(min(share, count - 1.0)) if share > 0 else 0


@inlined
def _share(share: float) -> float:
    return min(share, 1.0) if share > 0 else 0.0


@subkernel
def gather(
    walls: Walls, left: float, top: float, right: float, bottom: float, with_cells: bool
) -> int:
    """Copy the edges that may touch a box to `walls.near`, and give their number."""
    count = _gather_cells(walls, left, top, right, bottom) if with_cells else 0
    if not len(walls.edges):
        return count
    side, columns, seen = walls.bucket, walls.bucket_columns, walls.seen
    rows = (len(walls.starts) - 1) // columns
    first, last = (
        _index(left - walls.left, side, columns),
        _index(right - walls.left, side, columns),
    )
    look = walls.seen[len(walls.edges)] = walls.seen[len(walls.edges)] + 1
    for row in range(
        _index(top - walls.top, side, rows), _index(bottom - walls.top, side, rows) + 1
    ):
        for at in range(
            walls.starts[row * columns + first], walls.starts[row * columns + last + 1]
        ):
            edge = walls.listed[at]
            x0, y0, x1, y1, pad = edge_at(walls.edges, edge)
            beside = min(x0, x1) - pad > right or max(x0, x1) + pad < left
            beside |= min(y0, y1) - pad > bottom or max(y0, y1) + pad < top
            if not beside and seen[edge] != look:
                seen[edge] = look
                count = _keep(walls, count, x0, y0, x1, y1, pad)
    return count


@inlined
def _gather_cells(walls: Walls, left: float, top: float, right: float, bottom: float) -> int:
    """Each straight run of borders between unlike cells is one edge."""
    stride, width, height = walls.stride, walls.cell_width, walls.cell_height
    rows, x, y = len(walls.squares) // stride, walls.left - width, walls.top - height
    first_column, last_column = _index(left - x, width, stride), _index(right - x, width, stride)
    first_row, last_row = _index(top - y, height, rows), _index(bottom - y, height, rows)
    count = 0
    for upright in range(2):
        first_line, last_line, first, last = first_row, last_row, first_column, last_column
        along, across = 1, stride
        if upright:
            first_line, last_line, first, last = first_column, last_column, first_row, last_row
            along, across = stride, 1
        for line in range(first_line + 1, last_line + 1):
            began, kind = first, OPEN
            for at in range(first, last + 2):
                cell = line * across + at * along
                now = (
                    OPEN
                    if at > last
                    else _border(walls.squares[cell], walls.squares[cell - across])
                )
                if now != kind and kind != OPEN:
                    x0, y0, x1, y1 = began, line, at, line
                    if upright:
                        x0, y0, x1, y1 = line, began, line, at
                    # Only a walker's centre has to keep off forbidden ground.
                    pad = -math.inf if kind == FORBIDDEN else 0.0
                    count = _keep(
                        walls,
                        count,
                        x + x0 * width,
                        y + y0 * height,
                        x + x1 * width,
                        y + y1 * height,
                        pad,
                    )
                if now != kind:
                    began, kind = at, now
    return count


@inlined
def _border(one: int, other: int) -> int:
    if (one != OPEN and one != FORBIDDEN) != (other != OPEN and other != FORBIDDEN):
        return WALL
    return FORBIDDEN if one + other == FORBIDDEN and one != other else OPEN


@inlined
def _keep(walls: Walls, count: int, x0: float, y0: float, x1: float, y1: float, pad: float) -> int:
    near = walls.near
    if count == len(near):
        return count
    near[count, 0], near[count, 1], near[count, 2], near[count, 3] = x0, y0, x1, y1
    near[count, THICKNESS] = pad
    return count + 1


@inlined
def edge_at(edges: Floats2, at: int) -> tuple[float, float, float, float, float]:
    return edges[at, 0], edges[at, 1], edges[at, 2], edges[at, 3], edges[at, THICKNESS]


@inlined
def needed(walls: Walls, radius: float, thickness: float) -> float:
    """How far a disc's centre has to be from an edge."""
    return max(radius + thickness, THINNEST * walls.cell_width)


@inlined
def from_edge(
    x: float, y: float, x0: float, y0: float, x1: float, y1: float
) -> tuple[float, float]:
    """The way to a point from the nearest point of a segment."""
    across, down = x1 - x0, y1 - y0
    share = _share(((x - x0) * across + (y - y0) * down) / (across * across + down * down))
    return x - x0 - across * share, y - y0 - down * share


@subkernel
def _gap(x: float, y: float, x0: float, y0: float, x1: float, y1: float) -> float:
    across, down = from_edge(x, y, x0, y0, x1, y1)
    return math.sqrt(across * across + down * down)


@subkernel
def passes(
    walls: Walls, count: int, x0: float, y0: float, x1: float, y1: float, radius: float, loose: int
) -> bool:
    """Whether a disc carried along a line keeps off the gathered edges.

    Bit 0 of `loose` is for the start and bit 1 for the end. A loose end may be too near an edge,
    and the line may then be as near.
    """
    slack = SLACK * walls.cell_width
    for at in range(count):
        ax, ay, bx, by, pad = edge_at(walls.near, at)
        need = needed(walls, radius, pad)
        if min(ax, bx) - need > max(x0, x1) or max(ax, bx) + need < min(x0, x1):
            continue
        if min(ay, by) - need > max(y0, y1) or max(ay, by) + need < min(y0, y1):
            continue
        start, end = _gap(x0, y0, ax, ay, bx, by), _gap(x1, y1, ax, ay, bx, by)
        need = min(need, start if loose & 1 else need, end if loose & 2 else need) - slack
        if min(start, end, _gap(ax, ay, x0, y0, x1, y1), _gap(bx, by, x0, y0, x1, y1)) < need:
            return False
        a_side = (ax - x0) * (y1 - y0) - (ay - y0) * (x1 - x0)
        b_side = (bx - x0) * (y1 - y0) - (by - y0) * (x1 - x0)
        start_side = (x0 - ax) * (by - ay) - (y0 - ay) * (bx - ax)
        end_side = (x1 - ax) * (by - ay) - (y1 - ay) * (bx - ax)
        if a_side * b_side < 0 and start_side * end_side < 0 and min(start, end) > slack:
            return False
    return True


@subkernel
def is_free(
    walls: Walls,
    x0: float,
    y0: float,
    x1: float,
    y1: float,
    radius: float,
    loose: int,
    with_cells: bool,
) -> bool:
    """`passes` for a line of any length, which is gathered for a piece at a time."""
    reach = radius + 2 * THINNEST * walls.cell_width
    piece = max(4 * walls.cell_width, 2 * radius) if with_cells else max(walls.bucket, radius)
    pieces = int(min(max(abs(x1 - x0), abs(y1 - y0)) / piece, 2.0**24)) + 1
    across, down = (x1 - x0) / pieces, (y1 - y0) / pieces
    wide, tall = abs(across) / 2 + reach, abs(down) / 2 + reach
    for at in range(pieces):
        x, y = x0 + (at + 0.5) * across, y0 + (at + 0.5) * down
        count = gather(walls, x - wide, y - tall, x + wide, y + tall, with_cells)
        if count and not passes(walls, count, x0, y0, x1, y1, radius, loose):
            return False
    return True


@subkernel
def level_at(walls: Walls, x: float, y: float) -> int:
    """What a point is in: the level of its cell, or WALL within an outline, by winding number."""
    stride, width, height = walls.stride, walls.cell_width, walls.cell_height
    row = _index(y - walls.top + height, height, len(walls.squares) // stride)
    level: int = walls.squares[row * stride + _index(x - walls.left + width, width, stride)]
    if level >= WALL or not len(walls.edges):
        return level
    side, columns, winding = walls.bucket, walls.bucket_columns, 0.0
    first = _index(y - walls.top, side, (len(walls.starts) - 1) // columns) * columns
    look = walls.seen[len(walls.edges)] = walls.seen[len(walls.edges)] + 1
    last = first + _index(x - walls.left, side, columns)
    for at in range(walls.starts[first], walls.starts[last + 1]):
        edge = walls.listed[at]
        if walls.seen[edge] == look:
            continue
        walls.seen[edge] = look
        x0, y0, x1, y1, pad = edge_at(walls.edges, edge)
        if pad > walls.clearance and _gap(x, y, x0, y0, x1, y1) < pad - walls.clearance:
            return WALL
        if (y0 > y) != (y1 > y) and x0 + (y - y0) / (y1 - y0) * (x1 - x0) < x:
            winding += walls.edges[edge, WINDING] * (1 if y1 > y0 else -1)
    return WALL if winding else level


@subkernel
def _push_out(walls: Walls, x: float, y: float, radius: float) -> tuple[float, float]:
    """Push a disc off the edge that it overlaps most, a few times. NaN if that finds no room."""
    reach = radius + 2 * THINNEST * walls.cell_width
    for _ in range(PUSHES):
        deepest, push_x, push_y = SLACK * walls.cell_width / 2, 0.0, 0.0
        for at in range(gather(walls, x - reach, y - reach, x + reach, y + reach, True)):
            x0, y0, x1, y1, pad = edge_at(walls.near, at)
            across, down = from_edge(x, y, x0, y0, x1, y1)
            gap = math.sqrt(across * across + down * down)
            depth = needed(walls, radius, pad) - gap
            if depth > deepest:
                if gap == 0:
                    return math.nan, math.nan
                deepest, push_x, push_y = depth, across / gap * depth, down / gap * depth
        if push_x == 0 and push_y == 0:
            return (x, y) if level_at(walls, x, y) == OPEN else (math.nan, math.nan)
        x, y = x + push_x, y + push_y
    return math.nan, math.nan


@kernel
def nearest_room(
    walls: Walls, x: float, y: float, radius: float, limit: float
) -> tuple[float, float, int]:
    """A place within `limit` of a point where a disc fits, and the level that the point is in.

    From open ground the way there crosses no wall. It looks in widening rings, and may give NaN.
    """
    level, best_x, best_y, ring = level_at(walls, x, y), math.nan, math.nan, 0.0
    while ring <= limit:
        for spoke in range(SPOKES if ring else 1):
            across, down = _on_square(spoke)
            scale = ring / math.sqrt(across * across + down * down)
            to_x, to_y = _push_out(walls, x + across * scale, y + down * scale, radius)
            gap = math.sqrt((to_x - x) * (to_x - x) + (to_y - y) * (to_y - y))
            if gap <= limit and (level != OPEN or is_free(walls, x, y, to_x, to_y, 0.0, 1, True)):
                best_x, best_y, limit = to_x, to_y, gap * (1 - 1e-9)
        ring += max(walls.cell_width / 4, radius / 2, ring / 8)
    return best_x, best_y, level


@inlined
def _on_square(spoke: int) -> tuple[float, float]:
    """Sixteen points round a square, for `sin` and `cos` differ from one system to another."""
    along, side = (spoke & 3) - 1.0, 2.0 if spoke & 8 else -2.0
    along = along if spoke & 8 else -along
    return (side, along) if spoke & 4 else (-along, side)


@kernel
def find_faults(
    walls: Walls, radius: float, first: Ints, points: Floats2, legs: Ints, faults: Flags
) -> None:
    """Mark each leg that brings a disc too near a wall that is off the grid."""
    for route in range(len(first) - 1):
        begin, end = first[route] + 1, first[route + 1]
        for at in range(begin, end):
            # A route's own ends, and those of its links, are where they are, however near a wall.
            loose = int(at == begin or legs[at - 1] > WALK)
            loose |= int(at + 1 == end or legs[at + 1] > WALK) << 1
            x0, y0, x1, y1 = points[at - 1, 0], points[at - 1, 1], points[at, 0], points[at, 1]
            faults[at] = legs[at] <= WALK and not is_free(
                walls, x0, y0, x1, y1, radius, loose, False
            )


@kernel
def find_room(walls: Walls, points: Floats2, radius: float, fits: Flags) -> None:
    """Mark each point at which a disc fits."""
    for at in range(len(points)):
        x, y = points[at, 0], points[at, 1]
        fits[at] = level_at(walls, x, y) == OPEN and is_free(walls, x, y, x, y, radius, 0, True)


@kernel
def can_see(walls: Walls, x0: float, y0: float, x1: float, y1: float) -> bool:
    """Whether a line between two points of the map enters no wall. It may touch a corner."""
    if level_at(walls, x0, y0) >= WALL or level_at(walls, x1, y1) >= WALL:
        return False
    column, row = (x0 - walls.left) / walls.cell_width, (y0 - walls.top) / walls.cell_height
    to_column, to_row = (x1 - walls.left) / walls.cell_width, (y1 - walls.top) / walls.cell_height
    columns, rows = abs(int(to_column) - int(column)), abs(int(to_row) - int(row))
    across, down = abs(to_column - column), abs(to_row - row)
    column_step = 1 if to_column > column else -1
    row_step = walls.stride if to_row > row else -walls.stride
    # How far it is, along each axis, to the next border: Amanatides and Woo's traversal.
    next_column = abs(int(column) + (to_column > column) - column)
    next_row = abs(int(row) + (to_row > row) - row)
    cell, squares = (int(row) + 1) * walls.stride + int(column) + 1, walls.squares
    while columns or rows:
        lead = next_column * down - next_row * across
        goes_across = columns > 0 and (rows == 0 or lead <= TOLERANCE * (across + down))
        goes_down = rows > 0 and (columns == 0 or lead >= -TOLERANCE * (across + down))
        is_pinched = min(squares[cell + column_step], squares[cell + row_step]) >= WALL
        if goes_across and goes_down and is_pinched:
            return False
        if goes_across:
            cell, columns, next_column = cell + column_step, columns - 1, next_column + 1
        if goes_down:
            cell, rows, next_row = cell + row_step, rows - 1, next_row + 1
        if squares[cell] >= WALL:
            return False
    return is_free(walls, x0, y0, x1, y1, -walls.clearance, 3, False)
