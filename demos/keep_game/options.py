"""The player's volumes, keys and fullscreen, which are remembered from one game to the next."""

import contextlib
import json

from ecs_keep import KeepError, Signal, World, user_folder
from ecs_keep.verbs import play_sound

GAME = "The Keep"
ACTIONS = ("up", "down", "left", "right", "use")


def take_up(world: World) -> None:
    """Once for a world, as a change of scene leaves all these as they are."""
    if "pause" in world.input.bindings:
        return
    world.input.bind("pause", "escape", "pad_start")
    # With no file, or a spoilt one, the usual options serve.
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, KeepError):
        options = json.loads((user_folder(GAME) / "options.json").read_bytes())
        world.volumes, world.fullscreen = options["volumes"], options["fullscreen"]
        world.input.bindings = options["keys"]


def remember(world: World) -> None:
    keys = {action: world.input.bindings[action] for action in ACTIONS}
    options = {"volumes": dict(world.volumes), "fullscreen": world.fullscreen, "keys": keys}
    with contextlib.suppress(OSError, KeepError):  # On a full disk they last until the game ends.
        (user_folder(GAME) / "options.json").write_text(json.dumps(options, indent=2), "utf-8")


def set_volume(signal: Signal) -> None:
    world = signal.node.world
    world.volumes[signal.node.name.lower()] = signal.value
    play_sound(signal.node, "art/click.wav")
    remember(world)


def flip_fullscreen(world: World) -> None:
    world.fullscreen = not world.fullscreen
    remember(world)
