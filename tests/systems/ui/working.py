"""Works menus as a player does."""


def tap(world, *keys):
    """Each key for a step, and a step more for its signal to be heard."""
    for key in keys:
        world.input.press_key(key)
        world.step()
        world.input.release_key(key)
        world.step()


def click(world, point):
    world.input.screen_pointer = point
    tap(world, "mouse_left")


def hearing(world):
    """A list that fills with each widget's name and value as it emits."""
    heard = []
    for name in ("ui:pressed", "ui:changed"):
        world.connect(name, lambda signal: heard.append((signal.node.name, signal.value)))
    return heard


def ignore(signal):
    pass
