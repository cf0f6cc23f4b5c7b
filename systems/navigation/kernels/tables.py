"""The tables of moves and jumps, which are rewritten only where cells changed."""

from ecs_keep.runtime.arrays import Bytes, Ints
from ecs_keep.runtime.jit import inlined, kernel, subkernel
from ecs_keep.systems.navigation.grid import EAST, NORTH, OPEN, SOUTH, WEST, Jumps

LONGEST_JUMP = 32_000  # It must fit the table. A needless jump point does no harm.


@kernel
def write_moves(
    cells: Bytes, moves: Bytes, stride: int, left: int, top: int, right: int, bottom: int
) -> None:
    """Note the moves out of each cell of a box. A diagonal needs both cells beside it open."""
    for row in range(top, bottom):
        for cell in range(row * stride + left, row * stride + right):
            east, south = cells[cell + 1] == OPEN, cells[cell + stride] == OPEN
            west, north = cells[cell - 1] == OPEN, cells[cell - stride] == OPEN
            moves[cell] = (cells[cell] == OPEN) * (
                east
                | south << 1
                | west << 2
                | north << 3
                | (south & east & (cells[cell + stride + 1] == OPEN)) << 4
                | (south & west & (cells[cell + stride - 1] == OPEN)) << 5
                | (north & west & (cells[cell - stride - 1] == OPEN)) << 6
                | (north & east & (cells[cell - stride + 1] == OPEN)) << 7
            )


@kernel
def write_jumps(
    moves: Bytes,
    cells: Bytes,
    jumps: Jumps,
    stride: int,
    rows: Ints,
    columns: Ints,
) -> None:
    """Rewrite the jumps along some rows and some columns, each from its far end."""
    for row in rows:
        _write_row(moves, cells, jumps, row * stride, stride)
    height = len(cells) // stride
    for row in range(1, height - 1):
        for column in columns:
            _write(moves, cells, jumps, row * stride + column, NORTH, -stride)
            _write(moves, cells, jumps, (height - 1 - row) * stride + column, SOUTH, stride)


@subkernel
def _write_row(moves: Bytes, cells: Bytes, jumps: Jumps, first: int, stride: int) -> None:
    for column in range(1, stride - 1):
        _write(moves, cells, jumps, first + column, WEST, -1)
        _write(moves, cells, jumps, first + stride - 1 - column, EAST, 1)


@inlined
def _write(moves: Bytes, cells: Bytes, jumps: Jumps, cell: int, direction: int, step: int) -> None:
    """A jump point is where a side opens that was shut one cell before."""
    sides = 0b0101 if direction & 1 else 0b1010
    onward = jumps[cell + step, direction]
    if cells[cell] != OPEN:
        jumps[cell, direction] = 0
    elif moves[cell + step] & ~moves[cell] & sides or abs(onward) == LONGEST_JUMP:
        jumps[cell, direction] = 1
    else:
        jumps[cell, direction] = onward + 1 if onward > 0 else onward - 1
