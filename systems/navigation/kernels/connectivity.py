"""Connected areas, by union-find in two levels, so that an edit relabels only its own chunk.

Within a chunk, joined cells form a piece, named by its first cell. Pieces that meet across the
chunks' borders form an area. `areas[pieces[cell]]` is then the same for all cells of an area.
"""

import math

from ecs_keep.runtime.arrays import Bytes, Floats
from ecs_keep.runtime.jit import inlined, kernel, subkernel
from ecs_keep.systems.navigation.grid import OPEN, Cells

CHUNK = 64


@kernel
def label_chunk(
    cells: Bytes, costs: Floats, pieces: Cells, areas: Cells, stride: int, left: int, top: int
) -> tuple[int, float, float]:
    """Find a chunk's pieces. Gives the number of its open cells, and their least and most cost."""
    right, bottom = min(left + CHUNK, stride - 1), min(top + CHUNK, len(cells) // stride - 1)
    for row in range(top, bottom):
        for cell in range(row * stride + left, row * stride + right):
            if cells[cell] != OPEN:
                continue
            joins_west = cell > row * stride + left and cells[cell - 1] == OPEN
            pieces[cell] = pieces[cell - 1] if joins_west else cell
            joins_north = row > top and cells[cell - stride] == OPEN
            if joins_north and not (joins_west and cells[cell - stride - 1] == OPEN):
                _unite(pieces, cell, cell - stride)
    count, least, most = 0, math.inf, 0.0
    for row in range(top, bottom):
        for cell in range(row * stride + left, row * stride + right):
            if cells[cell] == OPEN:
                # Each cell points to an earlier one, which by now points to the first.
                first = pieces[cell] = pieces[pieces[cell]]
                areas[first] = first
                count += 1
                least, most = min(least, costs[cell]), max(most, costs[cell])
    return count, least, most


@kernel
def join_chunks(cells: Bytes, pieces: Cells, areas: Cells, stride: int, pairs: Cells) -> None:
    """Work out the areas anew. `pairs` is room for the pieces that meet."""
    height = len(cells) // stride
    count = 0
    for row in range(1 + CHUNK, height - 1, CHUNK):
        count = _note_meetings(cells, pieces, pairs, count, row * stride, 1, stride, stride)
    for column in range(1 + CHUNK, stride - 1, CHUNK):
        count = _note_meetings(cells, pieces, pairs, count, column, stride, height, 1)
    for index in range(count):
        areas[pairs[index]] = pairs[index]
    for index in range(0, count, 2):
        _unite(areas, pairs[index], pairs[index + 1])
    for index in range(count):
        areas[pairs[index]] = _root(areas, pairs[index])


@subkernel
def _note_meetings(
    cells: Bytes,
    pieces: Cells,
    pairs: Cells,
    count: int,
    first: int,
    along: int,
    length: int,
    across: int,
) -> int:
    """Walk one border, and add the pairs of pieces that meet across it."""
    met = False
    for index in range(1, length - 1):
        cell = first + index * along
        meet = cells[cell] == OPEN and cells[cell - across] == OPEN
        if meet and (not met or index % CHUNK == 1):
            pairs[count], pairs[count + 1] = pieces[cell], pieces[cell - across]
            count += 2
        met = meet
    return count


@inlined
def _root(parents: Cells, member: int) -> int:
    while parents[member] != member:
        parents[member] = parents[parents[member]]
        member = parents[member]
    return member


@subkernel
def _unite(parents: Cells, one: int, other: int) -> None:
    one, other = _root(parents, one), _root(parents, other)
    parents[max(one, other)] = min(one, other)
