"""Every menu, and the ways between the title and the night."""

from collections.abc import Callable

from ecs_keep import World
from ecs_keep.components import Label, Panel, Slider
from ecs_keep.demos.keep_game import heist, options, slots
from ecs_keep.demos.keep_game.look import add_skyline, button, leave, show


def title(world: World) -> None:
    options.take_up(world)
    add_skyline(world)
    first_menu(world)


def night(world: World) -> None:
    options.take_up(world)
    heist.build(world)
    world.add_system(pause)
    world.connect("ended", lambda _: last_menu(world))


def pause(world: World) -> None:
    if world.input.pressed("pause"):
        pause_menu(world)


def first_menu(world: World) -> None:
    start = button("New game", leave, night), button("Load", slot_menu, first_menu)
    rest = button("Options", options_menu, first_menu), button("Quit", World.quit)
    show(world, "", *start, *rest, pin=(0.25, 0.69))


def pause_menu(world: World) -> None:
    world.paused = True
    files = button("Save", slot_menu, pause_menu, True), button("Load", slot_menu, pause_menu)
    rest = button("Options", options_menu, pause_menu), button("Leave", leave, title)
    show(world, "Paused", button("Resume", resume, shortcut="pause"), *files, *rest)


def last_menu(world: World) -> None:
    world.paused = True
    heading, story = heist.outcome(world)
    tale = [Panel(padding=3), Label(text=story, width=136)]
    again = button("Another night", leave, night), button("Load", slot_menu, last_menu)
    show(world, heading, tale, *again, button("Leave", leave, title))


def resume(world: World, slot: int | None = None) -> None:
    world.find("menu").despawn()
    world.paused = False
    if slot is not None:
        slots.save(world, slot, on_failure=not_saved)


def not_saved(world: World) -> None:
    world.paused = True
    why = [Panel(padding=3), Label(text="Is the disk full, or the folder read-only?", width=136)]
    show(world, "Not saved", why, button("Back", pause_menu, shortcut="pause"))


def slot_menu(world: World, back: Callable[[World], None], saving: bool = False) -> None:
    rows = [
        button(text, resume, slot)
        if saving
        else button(text, leave, slots.scene_in(slot, night, title), enabled=is_whole)
        for slot, text, is_whole in slots.listing()
    ]
    show(world, "Save" if saving else "Load", *rows, button("Back", back, shortcut="pause"))


def options_menu(world: World, back: Callable[[World], None]) -> None:
    sliders = [
        (Slider(text=bus.title(), value=volume, step=0.1), options.set_volume)
        for bus, volume in world.volumes.items()
    ]
    full = button("Fullscreen", options.flip_fullscreen, toggle=True, on=world.fullscreen)
    rest = button("Keys", keys_menu, back), button("Back", back, shortcut="pause")
    show(world, "Options", *sliders, full, *rest)


def keys_menu(world: World, back: Callable[[World], None]) -> None:
    keys = [button(each.title(), options.remember, rebinds=each) for each in options.ACTIONS]
    show(world, "Keys", *keys, button("Back", options_menu, back, shortcut="pause"))
