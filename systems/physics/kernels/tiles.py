"""Solid tiles as walls: those in a box, and the first one on a line."""

import math

from ecs_keep.runtime.arrays import Bytes
from ecs_keep.runtime.jit import inlined, subkernel
from ecs_keep.systems.physics.kernels.geometry import NO_CONTACT, Contact, Line
from ecs_keep.systems.physics.records import Sheet, Tiles
from ecs_keep.systems.spatial.kernels.arithmetic import normalized
from ecs_keep.systems.spatial.kernels.tree import Box

_ON_LINE = 1e-9  # In tiles.


@inlined
def is_solid(sheet: Sheet, cells: Bytes, column: int, row: int) -> bool:
    if 0 <= column < sheet["columns"] and 0 <= row < sheet["rows"]:
        return bool(cells[sheet["first"] + row * sheet["columns"] + column])
    return False


@inlined
def tile_box(sheet: Sheet, column: int, row: int) -> Box:
    x, y, width, height = sheet["left"], sheet["top"], sheet["width"], sheet["height"]
    return x + column * width, y + row * height, x + (column + 1) * width, y + (row + 1) * height


@subkernel
def cells_in(sheet: Sheet, box: Box) -> tuple[int, int, int, int]:
    """The first column and row that overlap a box, and those after the last."""
    x, y, width, height = sheet["left"], sheet["top"], sheet["width"], sheet["height"]
    left, right = max((box[0] - x) / width, 0.0), min((box[2] - x) / width, sheet["columns"])
    top, bottom = max((box[1] - y) / height, 0.0), min((box[3] - y) / height, sheet["rows"])
    if left <= right and top <= bottom:
        return math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)
    return 0, 0, 0, 0


@subkernel
def first_tile(tiles: Tiles, index: int, mask: int, line: Line) -> tuple[Contact, int]:
    """Where a line meets a sheet's tiles, and whose they are.

    It is Amanatides and Woo's walk through the cells. Where the line runs on a border or through
    a corner, the sheets that line up with this one count too, so that it slips between none.
    """
    sheet = tiles.sheets[index]
    (x, y), (end_x, end_y) = _in_cells(sheet, line[0], line[1]), _in_cells(sheet, line[2], line[3])
    dx, dy = end_x - x, end_y - y
    t, last = _clip(x, dx, sheet["columns"], 0.0, 1.0)
    t, last = _clip(y, dy, sheet["rows"], t, last)
    if not (t < last and (dx or dy)):
        return NO_CONTACT, -1
    step_x, step_y = int(dx > 0) - int(dx < 0), int(dy > 0) - int(dy < 0)
    column, row = _first_cell(x + dx * t, step_x), _first_cell(y + dy * t, step_y)
    # Along a border, the cell on its far side is `aside` from the one walked through.
    aside_x, aside_y = int(not dx and not x % 1), int(not dy and not y % 1)
    close, wall = _ON_LINE / max(abs(dx), abs(dy)), -1
    way_x, way_y = line[2] - line[0], line[3] - line[1]
    for _ in range(sheet["columns"] + sheet["rows"] + 8):
        if wall < 0 and (aside_x or aside_y):
            wall = _both(tiles, index, mask, (column - aside_x, row - aside_y), (column, row))
        elif wall < 0 and is_solid(sheet, tiles.cells, column, row):
            wall = index
        if wall >= 0:
            normal_x, normal_y = normalized(0.0 - way_x, 0.0 - way_y)
            return (t, normal_x, normal_y), wall
        next_x = (column + int(dx > 0) - x) / dx if dx else math.inf
        next_y = (row + int(dy > 0) - y) / dy if dy else math.inf
        t = min(next_x, next_y)
        if not t < last - close:
            break
        move_x, move_y = step_x * int(next_x <= t + close), step_y * int(next_y <= t + close)
        here, ahead = (column, row), (column + move_x, row + move_y)
        if move_x and move_y:
            wall = _both(tiles, index, mask, (ahead[0], row), (column, ahead[1]))
        elif aside_x or aside_y:  # The border may lead between two tiles that meet at a corner.
            wall = _both(tiles, index, mask, here, (ahead[0] - aside_x, ahead[1] - aside_y))
            if wall < 0:
                wall = _both(tiles, index, mask, (column - aside_x, row - aside_y), ahead)
        (column, row), way_x, way_y = ahead, float(move_x), float(move_y)
    return NO_CONTACT, -1


@subkernel
def _both(tiles: Tiles, index: int, mask: int, one: tuple[int, int], other: tuple[int, int]) -> int:
    """The sheet with a wall in the `other` cell, if `one` has a wall too; or else -1."""
    return _wall_in(tiles, index, mask, other) if _wall_in(tiles, index, mask, one) >= 0 else -1


@subkernel
def _wall_in(tiles: Tiles, index: int, mask: int, cell: tuple[int, int]) -> int:
    own = tiles.sheets[index]
    for other in range(len(tiles.sheets)):
        sheet = tiles.sheets[other]
        is_alike = sheet["width"] == own["width"] and sheet["height"] == own["height"]
        if is_alike and sheet["layer"] & mask:
            x, y = _in_cells(own, sheet["left"], sheet["top"])
            lines_up = not x % 1 and not y % 1 and abs(x) + abs(y) < 1e15
            if lines_up and is_solid(sheet, tiles.cells, cell[0] - int(x), cell[1] - int(y)):
                return other
    return -1


@inlined
def _clip(
    start: float, change: float, cells: int, first: float, last: float
) -> tuple[float, float]:
    """Narrow the fractions to where, along one axis, a line is within a cell of the tiles."""
    if not change:
        return (first, last) if -1 < start < cells + 1 else (1.0, 0.0)
    low, high = (-1 - start) / change, (cells + 1 - start) / change
    return max(first, min(low, high)), min(last, max(low, high))


@inlined
def _in_cells(sheet: Sheet, x: float, y: float) -> tuple[float, float]:
    return _snap((x - sheet["left"]) / sheet["width"]), _snap((y - sheet["top"]) / sheet["height"])


@inlined
def _snap(cells: float) -> float:
    whole = float(math.floor(cells + 0.5)) if abs(cells) < 1e15 else cells
    return whole if abs(cells - whole) < _ON_LINE else cells


@inlined
def _first_cell(at: float, step: int) -> int:
    return math.ceil(at) - 1 if step < 0 else math.floor(at)
