"""Verbs that ask what the player is doing."""

from ecs_keep.core import Node, Vec2
from ecs_keep.runtime.state import state_of
from ecs_keep.runtime.verb import verb


@verb
def held(node: Node, action: str) -> bool:
    """Is the player holding that action?"""
    return state_of(node).input.held(action)


@verb
def pressed(node: Node, action: str) -> bool:
    """Was that action pressed since the last step?"""
    return state_of(node).input.pressed(action)


@verb
def released(node: Node, action: str) -> bool:
    """Was that action let go since the last step?"""
    return state_of(node).input.released(action)


@verb
def pointer(node: Node) -> Vec2:
    """Where the pointer is in the world."""
    return state_of(node).input.pointer
