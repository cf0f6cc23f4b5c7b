"""Each node's own stream of random numbers."""

import hashlib

from ecs_keep.components.node import Node
from ecs_keep.systems.state import state_of
from ecs_keep.systems.verb import verb


@verb
def random(node: Node, lo: float, hi: float) -> float:
    """A number from `lo` up to `hi`, from this node's own stream of the world's seed."""
    # Hashing a counter leaves the stream no state to save but that counter.
    key = f"{state_of(node).seed} {node._ordinal} {node._draws} {node._name}"
    node._draws += 1
    digest = hashlib.blake2b(key.encode(errors="replace"), digest_size=8).digest()
    return lo + (hi - lo) * (int.from_bytes(digest) >> 11) / 2**53
