"""The script verbs as Python functions. Each takes the node first, and acts at once."""

from ecs_keep.runtime.verb import for_python as _for_python
from ecs_keep.systems.agents.formations import walk_group
from ecs_keep.systems.agents.verbs import (
    arrived,
    can_reach,
    distance_left,
    is_walking,
    road_distance,
    route_left,
    stop_walking,
    walk_to,
)
from ecs_keep.systems.animation.verbs import in_state, set_param_flag, set_param_number
from ecs_keep.systems.navigation import set_blocked
from ecs_keep.systems.particles import burst_particles
from ecs_keep.systems.physics.areas import overlapping
from ecs_keep.systems.physics.bodies import set_velocity
from ecs_keep.systems.physics.sight import can_see, nearest_seen, ray_end, ray_normal, raycast
from ecs_keep.systems.screen_effects import fade_to, shake
from ecs_keep.systems.scripts.reflection import (
    flag,
    flag_of,
    number,
    number_of,
    set_flag,
    set_number,
)
from ecs_keep.systems.senses.cones import in_sight, seen
from ecs_keep.systems.senses.explored import explored
from ecs_keep.systems.senses.views import visible_polygon
from ecs_keep.systems.signals import emit, emit_to, heard, heard_at, heard_from, heard_value
from ecs_keep.systems.sound import play_music, play_sound, stop_music
from ecs_keep.systems.timers import start_timer, stop_timer, time_left
from ecs_keep.systems.tweens import anneal_position, anneal_rotation, pulse_turn, stop_tweens
from ecs_keep.systems.verbs.blackboard import keep_point, kept_point
from ecs_keep.systems.verbs.input import held, pointer, pressed, released
from ecs_keep.systems.verbs.nodes import (
    add_to_group,
    alive,
    child,
    children,
    despawn,
    find,
    in_group,
    members,
    move_to,
    nearest,
    parent,
    parent_of,
    position,
    position_of,
    remove_from_group,
    rotation,
    rotation_of,
    set_parent,
    set_rotation,
    set_text,
    set_visible,
    spawn,
    this,
    time,
    translate,
    within,
)
from ecs_keep.systems.verbs.random import random
from ecs_keep.systems.verbs.tiles import cell_at, cell_center, get_tile, set_tile

__all__ = [
    "add_to_group",
    "alive",
    "anneal_position",
    "anneal_rotation",
    "arrived",
    "burst_particles",
    "can_reach",
    "can_see",
    "cell_at",
    "cell_center",
    "child",
    "children",
    "despawn",
    "distance_left",
    "emit",
    "emit_to",
    "explored",
    "fade_to",
    "find",
    "flag",
    "flag_of",
    "get_tile",
    "heard",
    "heard_at",
    "heard_from",
    "heard_value",
    "held",
    "in_group",
    "in_sight",
    "in_state",
    "is_walking",
    "keep_point",
    "kept_point",
    "members",
    "move_to",
    "nearest",
    "nearest_seen",
    "number",
    "number_of",
    "overlapping",
    "parent",
    "parent_of",
    "play_music",
    "play_sound",
    "pointer",
    "position",
    "position_of",
    "pressed",
    "pulse_turn",
    "random",
    "ray_end",
    "ray_normal",
    "raycast",
    "released",
    "remove_from_group",
    "road_distance",
    "rotation",
    "rotation_of",
    "route_left",
    "seen",
    "set_blocked",
    "set_flag",
    "set_number",
    "set_param_flag",
    "set_param_number",
    "set_parent",
    "set_rotation",
    "set_text",
    "set_tile",
    "set_velocity",
    "set_visible",
    "shake",
    "spawn",
    "start_timer",
    "stop_music",
    "stop_timer",
    "stop_tweens",
    "stop_walking",
    "this",
    "time",
    "time_left",
    "translate",
    "visible_polygon",
    "walk_group",
    "walk_to",
    "within",
]

globals().update({name: _for_python(globals()[name]) for name in {*__all__} - {"walk_group"}})
