"""Three saved games."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeAlias

from ecs_keep import KeepError, LoadError, World, read_note, user_folder
from ecs_keep.demos.keep_game import heist
from ecs_keep.demos.keep_game.look import DARK
from ecs_keep.demos.keep_game.options import GAME
from ecs_keep.verbs import fade_to, play_sound

Scene: TypeAlias = Callable[[World], None]


def file_of(slot: int) -> Path:
    return user_folder(GAME) / f"slot {slot}.json"


def listing() -> Iterator[tuple[int, str, bool]]:
    """Each slot, with what to call it, and whether it holds a game."""
    for slot in (1, 2, 3):
        try:
            file = file_of(slot)
            yield slot, f"Slot {slot}: {read_note(file)[0]['progress']}", True
        except (LoadError, KeyError):
            yield slot, f"Slot {slot}: {'damaged' if file.exists() else 'empty'}", False
        except KeepError:  # The folder cannot be made.
            yield slot, f"Slot {slot}: empty", False


def save(world: World, slot: int, on_failure: Scene) -> None:
    def done(error: KeepError | None) -> None:
        if error:
            on_failure(world)
        else:
            world.emit_to("notices", "saved")
            play_sound(world.find("thief"), "art/treasure.ogg", pitch=0.5)

    try:
        world.save(file_of(slot), {"progress": heist.progress(world)}, done)
    except KeepError as error:  # The folder cannot be made.
        done(error)


def scene_in(slot: int, night: Scene, title: Scene) -> Scene:
    """A save holds nodes and no code, so it is restored over a fresh night."""

    def load(world: World) -> None:
        night(world)
        try:
            world.restore(file_of(slot))
        except LoadError:
            world.change_scene(title)
            world.find("motto")["Label"].text = f"Slot {slot} cannot be loaded."
        else:
            fade_to(world.find("thief"), DARK, 0)
            fade_to(world.find("thief"), (*DARK, 0), 0.4)

    return load
