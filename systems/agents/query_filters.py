"""The settings that decide an agent's route. Agents with the same ones plan together."""

from typing import Any, NamedTuple

import numpy as np

from ecs_keep.core import Node
from ecs_keep.core.inner import store_of
from ecs_keep.runtime.state import State
from ecs_keep.systems.agents.records import WalkRecords
from ecs_keep.systems.navigation import Options, SceneMap, maps_of
from ecs_keep.systems.navigation.scene_grid import is_map


class QueryFilter(NamedTuple):
    """Some fields of `NavAgent`, by the same names."""

    radius: float = 0.0
    smooth: bool = True
    use_links: bool = True
    allow_partial: bool = False
    nav_map: Node | None = None
    costs: tuple[tuple[str, float], ...] = ()

    def options(self) -> Options:
        return Options(self.radius, self.smooth, self.use_links, self.allow_partial, self.costs)


def named_map(state: State, node: Node | None) -> SceneMap | None:
    """The map that an agent's `nav_map` names, if it is one."""
    if node is not None and store_of(node) is state.store and is_map(node):
        return maps_of(state).of(node)
    return None


class QueryFilters:
    """Numbers the styles in use, so that records can hold them. The numbers decide nothing."""

    def __init__(self) -> None:
        self.all = [QueryFilter()]
        self.have_costs = False
        self._numbers: dict[tuple[Any, ...], int] = {QueryFilter(): 0}

    def __getitem__(self, number: int) -> QueryFilter:
        return self.all[number]

    def number(self, fields: tuple[Any, ...]) -> int:
        number = self._numbers.setdefault(fields, len(self.all))
        if number == len(self.all):
            self.all.append(QueryFilter(*fields))
            self.have_costs |= bool(self.all[-1].costs)
        return number

    def of_rows(self, cells: dict[str, Any], rows: list[int]) -> list[int]:
        return list(map(self.number, style_fields(cells, rows)))

    def forget_unused(self, walks: WalkRecords) -> None:
        """Keep a radius that changes on every step from filling memory."""
        if len(self.all) > 2 * len(walks):
            used = np.union1d(walks["style"], 0)
            walks["style"] = np.searchsorted(used, walks["style"])
            self.all = [self.all[number] for number in used]
            self._numbers = {style: number for number, style in enumerate(self.all)}


def style_fields(cells: dict[str, Any], rows: list[int]) -> list[tuple[Any, ...]]:
    """Each agent's style now, as a bare tuple, which is quicker to make."""
    radius, smooth, links, partial, nav_map, costs = (cells[name] for name in QueryFilter._fields)
    return [
        (
            radius[row],
            smooth[row],
            links[row],
            partial[row],
            nav_map[row],
            tuple(sorted(costs[row].items())) if costs[row] else (),
        )
        for row in rows
    ]
