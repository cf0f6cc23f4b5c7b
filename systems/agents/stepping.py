"""What the `navigation` and `movement` systems do when there is somebody to move."""

from ecs_keep.components.sprites import Sprite
from ecs_keep.core import Node
from ecs_keep.core.inner import row_of
from ecs_keep.runtime.arrays import Ints
from ecs_keep.systems.agents import planning, walkable
from ecs_keep.systems.agents.agent_state import Walks, mover_of
from ecs_keep.systems.agents.kernels import path_following, path_queue
from ecs_keep.systems.agents.records import NONE, STOPPED
from ecs_keep.systems.navigation import maps_of


def navigate(walks: Walks) -> None:
    state, records, (agents, transforms) = walks.state, walks.records, walks.columns()
    if has_news := walks.maps and maps_of(state).has_news_for_walkers():
        planning.forget_lost_maps(walks)
    walks.active, upset, strays, walkers, walks.avoiders = path_queue.survey(
        walks.table.rows(), records, agents, transforms, walks.now
    )
    walks.awake = len(walks.active) > 0
    for row in upset.tolist():
        _interrupt(walks, row)
    if walkers:
        if has_news:
            planning.follow_maps(walks)
        if len(strays):
            walkable.rejoin(walks, strays)
        planning.plan(walks)
    points = walks.routes.points
    path_following.stride(
        walks.active, records, points, agents.velocity_x, agents.velocity_y, state.dt
    )


def take_strides(walks: Walks) -> Ints:
    """Move those with no body, and set the velocities of the others. Gives the rows to conclude."""
    records, points = walks.records, walks.routes.points
    moved, drives, rest = path_following.take_strides(
        walks.active, records, points, *walks.columns(), walks.state.dt
    )
    if len(moved):
        walks.state.store.note_moves(moved)
    walks.driven.drive(drives)
    return rest


def conclude(walks: Walks, rows: Ints) -> None:
    """After the bodies have moved: signal links, turn sprites, and end walks."""
    state, records, points = walks.state, walks.records, walks.routes.points
    walks.driven.look_back()
    news: Ints = path_following.conclude(
        rows, records, points, *walks.columns(), walks.now, state.dt
    )
    for row, was_next, was_crossing, face, outcome in news.tolist():
        if records[row]["on_link"]:
            _signal_links(walks, row, was_next, was_crossing)
        if face:
            _face(walks, mover_of(walks.node(row)), face)
        if outcome != NONE:
            walks.end(row, outcome)


def _interrupt(walks: Walks, row: int) -> None:
    """Attend to an agent that was moved off a link, or whose `moving` was set off."""
    walk = walks.records[row]
    if walk["to_crossing"] and not walk["crossing"]:
        walks.signal_link(row, "nav:link_left", int(walks.routes.points[walk["next"]]["leg"]))
    if walks.was_set_off(row):
        walks.end(row, STOPPED)


def _signal_links(walks: Walks, row: int, was_next: int, was_crossing: bool) -> None:
    walk = walks.records[row]
    legs = walks.routes.points["leg"][was_next : walk["next"] + walk["crossing"]].tolist()
    for at, link in enumerate(legs, was_next):
        if link > 0 and not (was_crossing and at == was_next):
            walks.signal_link(row, "nav:link_entered", link)
        if link > 0 and at < walk["next"]:
            walks.signal_link(row, "nav:link_left", link)


def _face(walks: Walks, mover: Node, heading: int) -> None:
    sprite = mover.get(Sprite)
    if sprite is not None and sprite.flip_x != (heading < 0):
        sprite.flip_x = heading < 0
    walks.state.store.transforms.cells["facing"][row_of(mover)] = heading
