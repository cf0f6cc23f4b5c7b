"""Plays the demos as a person does: by looking, and by pressing actions."""

from ecs_keep import Vec2, World
from ecs_keep.demos import DEMOS

ARROWS = ("left", "right", "up", "down")


def start(name, seed=0):
    world = World(seed)
    DEMOS[name].build(world)
    return world


def place_of(world, name):
    return world.find(name).global_position


def hold(world, *arrows):
    """Hold these arrows, and let go of the others."""
    for arrow in ARROWS:
        (world.input.press if arrow in arrows else world.input.release)(arrow)


def tap(world, action):
    world.input.press(action)
    world.step()
    world.input.release(action)


def until(world, condition, limit=3600):
    """Step until something is so. Gives the number of steps that it took."""
    for steps in range(limit + 1):
        if condition():
            return steps
        world.step()
    raise AssertionError(f"It was still not so after {limit} steps, at step {world.steps}.")


def walk(world, *points, limit=1200):
    """Steer the thief to each point in turn with the arrows: aslant first, and then straight."""

    def steer_to(point):
        x, y = Vec2(*point) - place_of(world, "thief")
        wanted = zip(ARROWS, (x < -1, x > 1, y < -1, y > 1), strict=True)
        arrows = [arrow for arrow, is_wanted in wanted if is_wanted]
        hold(world, *arrows)
        return not arrows

    for point in points:
        until(world, lambda point=point: steer_to(point), limit)


def mode_of(guard):
    return guard["Guard"].mode.name


def win_keep(world):
    """Tail the corridor guard to the ladder, rob the cellar, and tail him back.

    It goes by where he is and not by the clock, so a small change in his route cannot upset it.
    """
    guard, heist = world.find("guard_corridor"), world.find("thief")["Heist"]

    def passed(x, way):
        return guard["Guard"].facing.x * way > 0 and (guard.position.x - x) * way > 24

    def tail_him(to_x, way):
        def keep_behind():
            x = place_of(world, "thief").x
            hold(world, *(["right" if way > 0 else "left"] if passed(x, way) else []))
            return (x - to_x) * way >= 0

        until(world, keep_behind)
        hold(world)

    walk(world, (496, 312), (496, 278))
    until(world, lambda: passed(496, way=-1))
    tap(world, "use")
    walk(world, (496, 244))
    tail_him(136, way=-1)
    tap(world, "use")
    world.step(2)
    walk(world, (56, 316), (136, 290))
    until(world, lambda: passed(136, way=1))
    tap(world, "use")
    world.step(2)
    tail_him(496, way=1)
    walk(world, (496, 312))
    hold(world, "right")
    until(world, lambda: heist.won, limit=300)
    hold(world)
