"""How many nodes have had each name, which gives each node a random stream of its own."""

from collections import OrderedDict
from collections.abc import Iterable

DEAD_NAMES_KEPT = 1000
"""So that a game whose bullets are numbered does not grow for ever."""


class NameCounts(dict[str, int]):
    def __init__(self) -> None:
        self.dead: OrderedDict[str, None] = OrderedDict()
        """The names that no node has now, the longest unused first."""

    def take(self, name: str, count: int = 1) -> int:
        """Count new nodes of a name, and give the number of the first."""
        first = self.get(name, 0)
        self[name] = first + count
        self.dead.pop(name, None)
        return first

    def retire(self, name: str) -> None:
        self.dead[name] = None
        while len(self.dead) > DEAD_NAMES_KEPT:
            del self[self.dead.popitem(last=False)[0]]

    def set_dead(self, names: Iterable[str]) -> None:
        self.dead = OrderedDict.fromkeys(names)
