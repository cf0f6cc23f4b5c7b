"""Sending agents on walks, and asking about them."""

from ecs_keep.components.agents import NavAgent
from ecs_keep.core import Node, Pair, Vec2, as_point
from ecs_keep.core.inner import components_of, row_of
from ecs_keep.runtime.state import state_of
from ecs_keep.runtime.verb import verb
from ecs_keep.systems.agents.agent_state import Walks, mover_of
from ecs_keep.systems.agents.kernels import walk_state
from ecs_keep.systems.agents.query_filters import named_map, style_fields
from ecs_keep.systems.agents.records import STOPPED, Agents
from ecs_keep.systems.navigation import Options, SceneMap, maps_of


@verb
def walk_to(node: Node, point: Pair) -> None:
    """Send this node's agent to a point, in place of any walk that it is on."""
    walks, row = _walks_and_row(node)
    walks.begin(row, as_point(point, "walk_to: the point", node))


@verb
def stop_walking(node: Node) -> None:
    """End the walk as `stopped`. It does nothing to an agent that stands."""
    walks, row = _walks_and_row(node)
    if walks.table.cells["moving"][row] or walks.was_set_off(row):
        walks.end(row, STOPPED)


@verb
def is_walking(node: Node) -> bool:
    """Whether this node's agent is on a walk."""
    agent: NavAgent = components_of(node).get(NavAgent) or node[NavAgent]
    return agent.moving


@verb
def arrived(node: Node) -> bool:
    """Whether the last walk to end did so by arriving."""
    agent = node[NavAgent]
    if agent.outcome != "arrived":
        return False
    walks, row = _walks_and_row(node)
    return not walks.was_set_off(row)


@verb
def distance_left(node: Node) -> float:
    """The length of the route still to go: the straight distance until it has one, 0 at rest."""
    walks, row = _walks_and_row(node)
    if not walks.table.cells["moving"][row]:
        return 0.0
    position = mover_of(node).global_position
    if _has_route(walks, row):
        return walks.routes.length_ahead(walks.records[row], position)
    return position.distance_to(node[NavAgent].target)


def route_left(node: Node) -> list[Vec2]:
    """The points still to go, in the world. There are none at rest, or until it has planned."""
    walks, row = _walks_and_row(node)
    return walks.routes.ahead(walks.records[row]) if _has_route(walks, row) else []


@verb
def can_reach(node: Node, point: Pair) -> bool:
    """Whether this node's agent has a full route to a point."""
    goal = as_point(point, "can_reach: the point", node)
    nav_map, start, options = question_of(node)
    return nav_map is not None and nav_map.reaches(*start, *goal, options)


@verb
def road_distance(node: Node, point: Pair) -> float:
    """The length of this agent's full route to a point, or -1 if it has none."""
    goal = as_point(point, "road_distance: the point", node)
    nav_map, start, options = question_of(node)
    found = None if nav_map is None else nav_map.find(*start, *goal, options)
    return -1.0 if found is None else found.length


def walk_number(node: Node) -> int:
    """Names the walk that `walk_to` has just begun."""
    walks, row = _walks_and_row(node)
    return int(walks.records[row]["number"])


def walk_result(node: Node, number: int) -> bool | None:
    """None while that walk goes on, and then whether it arrived."""
    if (agent := node.get(NavAgent)) is None:
        return False
    walks = state_of(node).resource(Walks)
    progress = walk_state.progress(row_of(agent), walks.records, walks.table.named[Agents], number)
    return None if progress == walk_state.GOES_ON else progress == walk_state.HAS_ARRIVED


def whereabouts(node: Node) -> tuple[SceneMap | None, Vec2]:
    """The map that an agent would walk on now, and from where."""
    state, start, named = state_of(node), mover_of(node).global_position, node[NavAgent].nav_map
    return (maps_of(state).at(*start) if named is None else named_map(state, named)), start


def question_of(node: Node) -> tuple[SceneMap | None, Vec2, Options]:
    """Its whereabouts, and its options for a full route."""
    walks, row = _walks_and_row(node)
    ((radius, smooth, use_links, _, _, costs),) = style_fields(walks.table.cells, [row])
    return *whereabouts(node), Options(radius, smooth, use_links, False, costs)


def _walks_and_row(node: Node) -> tuple[Walks, int]:
    return state_of(node).resource(Walks), row_of(node[NavAgent])


def _has_route(walks: Walks, row: int) -> bool:
    cells, walk = walks.table.cells, walks.records[row]
    if not cells["moving"][row] or walk["next"] >= walk["end"] or walk["new_goal"]:
        return False
    return (cells["target_x"][row], cells["target_y"][row]) == (walk["goal_x"], walk["goal_y"])
