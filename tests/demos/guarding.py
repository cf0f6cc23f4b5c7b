"""Puts the keep's guards into each of their modes."""

from ecs_keep import Vec2
from ecs_keep.components import NavAgent
from ecs_keep.verbs import keep_point
from tests.demos.playing import mode_of, until

HOME = Vec2(600, 312)
ALERT = ("Chase", "Search")


def show_her(guard, distance, angle=0.0):
    ahead = guard["Guard"].facing.rotated(angle)
    guard.world.find("thief").position = guard.position + ahead * distance


def hide_her(world):
    world.find("thief").position = HOME


def make_noise(guard, place):
    keep_point(guard, "noise", place)
    guard.world.emit_to("ears", "noise")
    guard.world.step()


def await_mode(guard, mode, limit=900):
    return until(guard.world, lambda: mode_of(guard) == mode, limit)


def put_in(guard, mode):
    """By what would do it in play. Except in Chase, she is then out of sight."""
    world = guard.world
    if mode in ALERT:
        show_her(guard, 60)
        await_mode(guard, "Chase", limit=2)
    elif mode != "Patrol":
        make_noise(guard, guard.position + (20 if mode == "Return" else 100, 0))
    if mode != "Chase":
        hide_her(world)
        await_mode(guard, mode)


def goal_of(guard):
    return guard[NavAgent].target
