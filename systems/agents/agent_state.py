"""What the agents of one world are doing."""

from collections.abc import Iterator

import numpy as np

from ecs_keep.components.agents import NavAgent
from ecs_keep.components.bodies import CharacterBody
from ecs_keep.components.sprites import Sprite
from ecs_keep.core import Node, Vec2
from ecs_keep.core.inner import components_of, parent_of, row_of
from ecs_keep.runtime.arrays import Ints
from ecs_keep.runtime.state import Resource, State
from ecs_keep.systems.agents.driven_bodies import DrivenBodies
from ecs_keep.systems.agents.kernels import walk_state
from ecs_keep.systems.agents.query_filters import QueryFilter, QueryFilters
from ecs_keep.systems.agents.records import (
    BY_BODY,
    BY_KEYS,
    BY_US,
    OUTCOMES,
    STOPPED,
    WALK_RECORD,
    Agents,
    Transforms,
    WalkRecords,
)
from ecs_keep.systems.agents.route_pool import RoutePool
from ecs_keep.systems.navigation import SceneMap, maps_of

NOBODY: Ints = np.empty(0, np.int64)
_SIGNALS = [f"nav:{outcome}" for outcome in OUTCOMES]


class Walks(Resource):
    """A `Walk` record for each `NavAgent`, their routes, and the planning that is half done."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.table = state.store.table(NavAgent)
        self.table.add_column("walk", WALK_RECORD, np.zeros((), WALK_RECORD))
        state.store.transforms.add_column("driver", np.int8, BY_US)
        state.store.transforms.add_column("girth", np.float64, 0.0)
        state.store.transforms.add_column("facing", np.int8, 0)
        self.routes = RoutePool()
        self.styles = QueryFilters()
        self.last_number = 0
        self.maps: dict[int, Node] = {}
        """The nodes of the maps that agents have used, by entity."""
        self.floods: dict[tuple[int, QueryFilter], tuple[float, float, int]] = {}
        """By map and style, the goal of a shared search that ran out of budget, and its work."""
        self.driven = DrivenBodies(state.store)
        self.active = NOBODY
        """The rows of those who walk, avoid or have only just stopped, in spawn order."""
        self.awake = False
        """There may be somebody active."""
        self.avoiders = 0
        self._agents = self.watch(NavAgent)
        self._bodies = self.watch(CharacterBody)
        self._sprites = self.watch(Sprite)

    @property
    def records(self) -> WalkRecords:
        records: WalkRecords = self.table.cells["walk"]
        return records

    @property
    def now(self) -> int:
        """The number of the step under way, or else of the next: never 0."""
        return self.state.steps + 1

    def columns(self) -> tuple[Agents, Transforms]:
        return self.table.named[Agents], self.state.store.transforms.named[Transforms]

    def node(self, row: int) -> Node:
        node = self.table.nodes[row]
        assert node is not None
        return node

    def notice_changes(self) -> None:
        """Catch up with what was assigned, where a kernel cannot read it from a column."""
        if self._agents:
            self._notice_styles()
        if self._bodies:
            cells = self.state.store.transforms.cells
            drivers, girths = cells["driver"], cells["girth"]
            for node in _living(self._bodies):
                body = components_of(node).get(CharacterBody)
                by_keys = body is not None and body.driven_by == "keys"
                drivers[row_of(node)] = BY_US if body is None else BY_KEYS if by_keys else BY_BODY
                girths[row_of(node)] = 0.0 if body is None else body.size.length() / 2
        if self._sprites:
            facings = self.state.store.transforms.cells["facing"]
            for node in _living(self._sprites):
                facings[row_of(node)] = 0

    def was_set_off(self, row: int) -> bool:
        """Whether a walk has been stopped through `moving`, and has yet to be ended."""
        return walk_state.was_set_off(row, self.records, self.table.named[Agents])

    def begin(self, row: int, target: Vec2) -> None:
        """Start a walk, in place of any other."""
        if self.was_set_off(row):
            self.end(row, STOPPED)
        self.last_number, self.awake = self.last_number + 1, True
        walk_state.begin(row, self.records, self.table.named[Agents], *target, self.last_number)

    def end(self, row: int, outcome: int) -> None:
        if not walk_state.end(row, self.records, self.table.named[Agents], outcome):
            return
        self.table.cells["outcome"][row], node = outcome, self.node(row)
        self.state.signals.send(node, _SIGNALS[outcome], 0.0, node)
        self.state.signals.send(node, "nav:ended", 0.0, node)

    def signal_link(self, row: int, name: str, link: int) -> None:
        self.state.signals.send(self.node(row), name, 0.0, self.state.store.nodes.get(link))

    def nav_map(self, entity: int) -> SceneMap:
        return maps_of(self.state).of(self.maps[entity])

    def _notice_styles(self) -> None:
        agents = [components_of(node).get(NavAgent) for node in self._agents]
        self._agents.clear()
        rows = [row_of(agent) for agent in agents if agent is not None]
        records, cells = self.records, self.table.cells
        self.styles.forget_unused(records)
        styles = np.array(self.styles.of_rows(cells, rows), np.int64)
        changed = np.array(rows, np.int64)[styles != records["style"][rows]]
        records["style"][rows] = styles
        records["map"][changed] = 0  # So it plans again, as if it had been moved.
        moving, avoidance = cells["moving"], cells["avoidance"]
        self.awake = self.awake or any(
            moving[row] or avoidance[row] or cells["velocity_x"][row] or cells["velocity_y"][row]
            for row in rows
        )


def _living(changes: set[Node]) -> Iterator[Node]:
    while changes:
        if row_of(node := changes.pop()) >= 0:
            yield node


def mover_of(node: Node) -> Node:
    """The node whose place is an agent's place."""
    return (parent_of(node) or node) if node[NavAgent].moves == "parent" else node


def groups(keys: Ints) -> list[Ints]:
    """The indexes of each run of equal keys, in the order in which the keys first come."""
    if len(keys) < 2 or (keys == keys[0]).all():
        return [np.arange(len(keys))] if len(keys) else []
    order = np.argsort(keys, kind="stable")
    found = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
    return sorted(found, key=lambda group: group[0])
