"""A binary heap of cells, in which each node knows its place, so that its key can be lowered."""

from ecs_keep.runtime.arithmetic import lesser, uint
from ecs_keep.runtime.jit import inlined, subkernel
from ecs_keep.systems.navigation.grid import EXPANDED, Heap, Nodes


@subkernel
def lift(heap: Heap, nodes: Nodes, place: int, key: float, cell: int) -> None:
    """Put a cell at `place`, which is the heap's end or its own place, and sift it up."""
    while place > 0:
        parent = (place - 1) >> 1
        above = heap[uint(parent)]
        if above["key"] <= key:
            break
        _put(heap, nodes, place, above["key"], above["cell"])
        place = parent
    _put(heap, nodes, place, key, cell)


@subkernel
def pop(heap: Heap, nodes: Nodes, size: int) -> int:
    """Take out the cell with the least key, leaving `size` cells."""
    least: int = heap[0]["cell"]
    key, cell = heap[uint(size)]["key"], heap[uint(size)]["cell"]
    place, child = 0, 1
    while child < size:
        # The entry at `size` is the one being sifted, so looking at it does no harm.
        left, right = heap[uint(child)]["key"], heap[uint(child + 1)]["key"]
        child, below = child + (right < left), lesser(right, left)
        if below >= key:
            break
        _put(heap, nodes, place, below, heap[uint(child)]["cell"])
        place, child = child, 2 * child + 1
    _put(heap, nodes, place, key, cell)
    nodes[uint(least)]["place"] = EXPANDED
    return least


@inlined
def _put(heap: Heap, nodes: Nodes, place: int, key: float, cell: int) -> None:
    heap[uint(place)]["key"], heap[uint(place)]["cell"] = key, cell
    nodes[uint(cell)]["place"] = place
