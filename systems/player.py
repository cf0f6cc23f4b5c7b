"""Verbs that reach the player: input and sound."""

from ecs_keep.components.node import Node
from ecs_keep.components.vec2 import Vec2
from ecs_keep.systems.assets import existing_file
from ecs_keep.systems.state import state_of
from ecs_keep.systems.verb import verb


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


@verb
def play_sound(node: Node, file: str) -> None:
    """Play a sound file. It is silent with no window or no sound device."""
    state = state_of(node)
    # Looked for even when silent, so that a test finds the mistake before a player does.
    path = state.assets.load(file, existing_file)
    if state.on_sound is not None:
        state.on_sound(path)
