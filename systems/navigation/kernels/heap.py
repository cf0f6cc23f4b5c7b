"""A binary heap of cells, in which each node knows its place, so that its key can be lowered."""

from ecs_keep.runtime.jit import subkernel
from ecs_keep.systems.navigation.grid import EXPANDED, Heap, Nodes


@subkernel
def lift(heap: Heap, nodes: Nodes, place: int, key: float, cell: int) -> None:
    """Put a cell at `place`, which is the heap's end or its own place, and sift it up."""
    while place > 0:
        above = (place - 1) >> 1
        if heap[above]["key"] <= key:
            break
        moved = heap[above]["cell"]
        heap[place]["key"], heap[place]["cell"] = heap[above]["key"], moved
        nodes[moved]["place"] = place
        place = above
    heap[place]["key"], heap[place]["cell"] = key, cell
    nodes[cell]["place"] = place


@subkernel
def pop(heap: Heap, nodes: Nodes, size: int) -> int:
    """Take out the cell with the least key, leaving `size` cells."""
    least: int = heap[0]["cell"]
    key, cell = heap[size]["key"], heap[size]["cell"]
    place, below = 0, 1
    while below < size:
        # The entry at `size` is the one being sifted, so looking at it does no harm.
        below += heap[below + 1]["key"] < heap[below]["key"]
        if heap[below]["key"] >= key:
            break
        moved = heap[below]["cell"]
        heap[place]["key"], heap[place]["cell"] = heap[below]["key"], moved
        nodes[moved]["place"] = place
        place, below = below, 2 * below + 1
    heap[place]["key"], heap[place]["cell"] = key, cell
    nodes[cell]["place"] = place
    nodes[least]["place"] = EXPANDED
    return least
