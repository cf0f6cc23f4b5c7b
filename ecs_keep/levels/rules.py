"""Which parts of a level block, and which are priced."""

import math
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, NamedTuple

import msgspec

from ecs_keep.core import KeepError, checked, checker, suggest

_check_name = checker(str | int)
_check_costs = checker(Mapping[str | int, Annotated[float, msgspec.Meta(gt=0)]])
_KINDS = {"shapes": 1, "class": 2, "tag": 3, "name": 4}
"""What a name may start with, before a colon, in the order that they are offered."""
_MOST_LISTED = 100


class Ground(NamedTuple):
    """What standing somewhere means: the same-named fields of a `TileLayer`."""

    solid: bool = False
    blocks_nav: bool = False
    cost: float = 1.0


PLAIN = Ground()


class Rules:
    """The `solid` and `costs` arguments of a loader."""

    def __init__(self, solid: Iterable[str | int], costs: Mapping[Any, float] | None) -> None:
        several = isinstance(solid, Iterable) and not isinstance(solid, str)
        names = [checked(_check_name, name, "solid") for name in (solid if several else [solid])]
        prices = checked(_check_costs, {} if costs is None else costs, "costs")
        self._solid = sorted(map(str, names))
        self._costs: dict[str, float] = {str(name): cost for name, cost in prices.items()}
        self.choices: list[str] = []
        """All that the level could be asked for, once it has been read."""
        self._given = {*self._solid, *self._costs}

    def check(self, choices: Iterable[str]) -> None:
        """Refuse a name that is none of the level's."""
        names = [name for name in dict.fromkeys(choices) if name and not name.endswith(":")]
        self.choices = sorted(names, key=lambda name: _KINDS.get(name.partition(":")[0], 0))
        known = {_folded(name) for name in names}
        for argument, given in ("solid", self._solid), ("costs", self._costs):
            for name in given:
                if _folded(name) not in known:
                    hint = offer(name, self.choices)
                    raise KeepError(f'{argument}: nothing is called "{name}".{hint}')

    def of(self, names: Iterable[str], parts: Iterable[str] = ()) -> Ground:
        """The ground of something that goes by all these names.

        `parts` names what lies on it. A layer "Walls" may hold both walls and floors, so "walls"
        then means that part alone.
        """
        names = list(names)
        folded = {_folded(name) for name in names} - {_folded(part) for part in parts}
        meant = {name for name in self._given if _folded(name) in folded or name in names}
        solid = any(name in meant for name in self._solid)
        cost = max((self._costs[name] for name in meant if name in self._costs), default=1.0)
        if solid or cost == math.inf:
            return Ground(solid=solid, blocks_nav=True)
        return Ground(cost=cost)


def offer(name: str, choices: list[str]) -> str:
    """The end of an error message: any near name, and the choices."""
    if not choices:
        return " There is nothing to choose from."
    qualified = [each for each in choices if _folded(each).partition(":")[2] == _folded(name)]
    near = f' Did you mean "{qualified[0]}"?' if qualified else suggest(name, choices)
    return f"{near if near.endswith('?') else ''} Choose from: {listed(choices)}"


def listed(choices: list[str]) -> str:
    return ", ".join(choices[:_MOST_LISTED]) + (", ..." if choices[_MOST_LISTED:] else ".")


def _folded(name: str) -> str:
    """An accent may be typed as one character or as two."""
    return unicodedata.normalize("NFD", name.casefold())
