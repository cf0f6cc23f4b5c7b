"""What the `navigation` and `movement` systems do when there is somebody to move."""

from ecs_keep.components.sprites import Sprite
from ecs_keep.core import Node
from ecs_keep.core.inner import row_of
from ecs_keep.systems.agents import planning, walkable
from ecs_keep.systems.agents.agent_state import Walks, mover_of
from ecs_keep.systems.agents.kernels import path_following, path_queue
from ecs_keep.systems.agents.records import NONE, STOPPED
from ecs_keep.systems.navigation import maps_of


def navigate(walks: Walks) -> None:
    state = walks.state
    if has_news := walks.maps and maps_of(state).has_news_for_walkers():
        planning.forget_lost_maps(walks)
    if not walks.awake:
        return
    records, (agents, transforms) = walks.records, walks.columns()
    active, upset, strays, walkers, walks.avoiders, askers = path_queue.survey(
        walks.table.rows(), records, agents, transforms, walks.now
    )
    walks.active, walks.awake = active, len(active) > 0
    for row in upset.tolist():
        _interrupt(walks, row)
    if walkers and (has_news or askers or len(strays) or walks.floods):
        if has_news:
            planning.follow_maps(walks)
        if len(strays):
            walkable.rejoin(walks, strays)
        planning.plan(walks)
    points = walks.routes.points
    path_following.stride(active, records, points, agents.velocity_x, agents.velocity_y, state.dt)


def take_strides(walks: Walks) -> None:
    """Move those with no body, have the bodies carry the others, and see where all got to."""
    state, records, points = walks.state, walks.records, walks.routes.points
    agents, transforms = walks.columns()
    moved, drives, rest = path_following.take_strides(
        walks.active, records, points, agents, transforms, state.dt
    )
    state.store.moves += 1
    if len(moved):
        state.store.note_moves(moved)
    walks.driven.move_all(drives)
    if len(rest):
        news = path_following.conclude(
            rest, records, points, agents, transforms, walks.now, state.dt
        )
        for line in news.tolist():
            _attend(walks, *line)


def _attend(
    walks: Walks, row: int, was_next: int, was_crossing: bool, face: int, outcome: int
) -> None:
    """Signal links, turn the sprite, and end the walk."""
    if walks.records[row]["on_link"]:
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
