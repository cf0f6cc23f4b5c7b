"""Three saved games."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeAlias

from ecs_keep import LoadError, World, read_note, user_folder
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
            yield slot, f"Slot {slot}: {read_note(file_of(slot))[0]['progress']}", True
        except (LoadError, KeyError):
            yield slot, f"Slot {slot}: {'damaged' if file_of(slot).exists() else 'empty'}", False


def save(world: World, slot: int) -> None:
    world.emit_to("notices", "saved")
    world.save(file_of(slot), note={"progress": heist.progress(world)})
    play_sound(world.find("thief"), "art/treasure.ogg", pitch=0.5)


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
