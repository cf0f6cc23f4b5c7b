"""Runs a piece of script, and collects what it shows."""

from ecs_keep import Node, World


def start(source, world=None):
    """A world with the script's `Probe` on a node, and the list that `show(value)` adds to."""
    world, shown = world or World(), []

    def show(node: Node, value: object) -> None:
        shown.append(value)

    world.add_script_function(show)
    world.spawn("probe", world.compile_script(source, "probe.rgs").Probe())
    return world, shown


def run(body, items="", fields="", steps=1):
    """What `on_create` shows. The body starts on line 1."""
    world, shown = start(f"component Probe {{ fn on_create() {{ {body}\n}} {fields} }} {items}")
    world.step(steps)
    return shown
