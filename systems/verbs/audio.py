"""Verbs that make a sound."""

from ecs_keep.assets.cache import existing_file
from ecs_keep.core import Node
from ecs_keep.runtime.state import state_of
from ecs_keep.runtime.verb import verb


@verb
def play_sound(node: Node, file: str) -> None:
    """Play a sound file. It is silent with no window or no sound device."""
    state = state_of(node)
    # Looked for even when silent, so that a test finds the mistake before a player does.
    path = state.assets.load(file, existing_file)
    if state.on_sound is not None:
        state.on_sound(path)
