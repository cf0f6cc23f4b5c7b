"""Moves character bodies, sliding them along whatever they meet."""

from ecs_keep.components.bodies import CharacterBody
from ecs_keep.core import Node, Pair, Vec2, hierarchy, write
from ecs_keep.runtime.state import State
from ecs_keep.runtime.verb import verb
from ecs_keep.systems.physics.geometry import SKIN
from ecs_keep.systems.physics.shape_index import Bodies, Colliders
from ecs_keep.systems.physics.sweep import Sweep, Touch
from ecs_keep.systems.physics.tile_walls import TileWalls

_STILL = Vec2()
_MOST_SLIDES = 4
_FLAT_ENOUGH = 0.7  # A normal this upright, about 45 degrees, is floor or ceiling.


class _Walls:
    """All that can stop a body."""

    def __init__(self, state: State) -> None:
        self._tiles = state.resource(TileWalls)
        self._indexes = state.resource(Colliders), state.resource(Bodies)

    def first_touch(self, node: Node, mask: int, sweep: Sweep) -> Touch | None:
        reach, found = sweep.bounds(), list[Touch | None]()
        for lattice in self._tiles.lattices(mask):
            found += map(sweep.against_box, lattice.boxes(reach))
        for index in self._indexes:
            for other in index.near(reach, mask):
                if (
                    other.solid
                    and other.node is not node
                    and node not in hierarchy.ancestors(other.node)
                ):
                    found += sweep.against(other.outline, other.box)
        touches = list(filter(None, found))
        if len(touches) < 2:
            return touches[0] if touches else None
        soonest = min(touches).t
        together = soonest + SKIN / sweep.motion.length()
        first = min((touch for touch in touches if touch.t <= together), key=lambda t: t.on_corner)
        return first._replace(t=soonest)


def move_bodies(state: State) -> None:
    if not (bodies := state.store.all(CharacterBody)):
        return
    walls, dt = _Walls(state), state.dt
    for node, body in bodies:
        if body.motion_mode == "floating":
            if body.driven_by == "keys":
                write(body, "velocity", state.input.direction() * body.speed)
            if body.velocity == _STILL:
                write(body, "moved", _STILL)
                continue
            start = node.global_position
            end, _ = _slide(walls, node, body, start, body.velocity * dt)
        else:
            start = node.global_position
            end = _run_and_fall(state, walls, node, body, start)
        write(body, "moved", (end - start) * state.steps_per_second)
        if end != start:
            node.global_position = end


def _run_and_fall(
    state: State, walls: _Walls, node: Node, body: CharacterBody, start: Vec2
) -> Vec2:
    across, down = body.velocity
    if body.driven_by == "keys":
        across = (state.input.held("right") - state.input.held("left")) * body.speed
        if body.grounded and state.input.pressed("jump"):
            down = -body.jump_speed
    # The mean speed over the step, so that a jump is as high at any step rate.
    fall = (down + body.gravity * state.dt / 2) * state.dt
    ran, _ = _slide(walls, node, body, start, Vec2(across * state.dt, 0.0))
    end, stopped = _slide(walls, node, body, ran, Vec2(0.0, fall), lands=True)
    write(body, "velocity", Vec2(across, 0.0 if stopped else down + body.gravity * state.dt))
    write(body, "grounded", stopped and fall > 0)
    return end


def _slide(
    walls: _Walls, node: Node, body: CharacterBody, at: Vec2, motion: Vec2, lands: bool = False
) -> tuple[Vec2, bool]:
    """Where the body ends up; and with `lands`, whether a floor or a ceiling stopped it."""
    rest, half = motion, body.size / 2
    for _ in range(_MOST_SLIDES):
        touch = walls.first_touch(node, body.mask, Sweep(at, half, rest))
        if touch is None:
            return at + rest, False
        at, rest = at + rest * touch.t, rest * (1 - touch.t)
        if lands and abs(touch.normal.y) > _FLAT_ENOUGH:
            return at, True
        rest -= touch.normal * rest.dot(touch.normal)
        if rest.dot(motion) <= 0 or rest.length() <= SKIN:
            break
    return at, False


@verb
def set_velocity(node: Node, velocity: Pair) -> None:
    """Set how this node's body moves, if it is driven by script."""
    node[CharacterBody].velocity = velocity
