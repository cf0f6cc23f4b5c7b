"""What the window's extras cost, with no drawing.

Rewind: ten seconds of play through a `Session` that keeps a history, less the same without one,
against a tenth of those seconds. Widgets: the `ui` system alone in a game that has none, against
one step of the smallest demo; and with a menu open, against a tenth of a frame.
"""

from ecs_keep.components import Button, Slider
from ecs_keep.demos import keep_game
from ecs_keep.scenes import find_scene, scene_of
from ecs_keep.systems.ui import ui
from ecs_keep.window.session import Session
from ecs_keep.world import state_in
from tests.benchmarks.harness import Result, race

STEPS = 600


def repeated(work, count):
    return lambda: [work() and None for _ in range(count)]


def rewind_cost(scene):
    """For each step."""
    kept, plain = Session(scene), Session(scene)
    kept.keep_history()
    times = race(repeated(kept.step, STEPS), repeated(plain.step, STEPS), rounds=3)
    return max(times[0] - times[1], 1e-6) / STEPS


def measure(options):
    budget = "a tenth of a frame"
    cost = rewind_cost(scene_of(keep_game.night))
    yield Result("Keeping `keep` for a rewind, each step", budget, cost, 0.1 / 60, at_most=1)

    world = find_scene("rat").new_world()
    idle = repeated(lambda: ui(state_in(world)), 200)
    times = [each / 200 for each in race(idle, repeated(world.step, 200))]
    yield Result("The `ui` system with no widgets", "a step of `rat`", *times, at_most=0.02)

    widgets = [kind(text=f"Item {number}") for number in range(6) for kind in (Button, Slider)]
    world.spawn_menu("menu", *widgets)
    [cost] = race(idle)
    yield Result("The `ui` system with a menu of 12", budget, cost / 200, 0.1 / 60, at_most=1)
