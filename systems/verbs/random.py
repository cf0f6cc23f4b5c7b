"""Each node's own stream of random numbers."""

# ruff: noqa: SLF001 (scripts draw so often that one more call shows)

import hashlib

from ecs_keep.core import Node
from ecs_keep.runtime.state import state_of
from ecs_keep.runtime.verb import verb

_BLANK = hashlib.blake2b(digest_size=8)


@verb
def random(node: Node, lo: float, hi: float) -> float:
    """A number from `lo` up to `hi`, from this node's own stream of the world's seed."""
    # Hashing a counter leaves the stream no state to save but that counter.
    key = f"{state_of(node).seed} {node._ordinal} {node._draws} {node._name}"
    node._draws += 1
    hasher = _BLANK.copy()
    hasher.update(key.encode("utf-8", "replace"))
    return lo + (hi - lo) * (int.from_bytes(hasher.digest()) >> 11) / 2.0**53
