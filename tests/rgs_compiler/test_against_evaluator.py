"""Generated scripts give the same results compiled as in a plain evaluator."""

import enum
import random

import pytest

from ecs_keep import ScriptError
from ecs_keep.systems.scripts.runner import Runner
from tests.effort import ROUNDS
from tests.rgs_compiler.evaluator import FAULTS, Author
from tests.rgs_compiler.running import start


def comparable(value):
    """Exact to the last bit and the type, but for the sign of zero."""
    if isinstance(value, tuple | list):
        return [comparable(item) for item in value]
    if isinstance(value, enum.Enum):
        return comparable(value.name)
    return repr(value + 0.0 if isinstance(value, float) else value)


def step_of_evaluator(run):
    try:
        return "ended" if next(run, "end") else "waits"
    except FAULTS:
        return "fault"


def step_of_world(world):
    try:
        world.step()
    except ScriptError:
        return "fault"
    # Every waiting run goes through its saved form.
    runner = world._state.resource(Runner)
    runner.restore(saved := runner.snapshot())
    return "waits" if saved.actors[0].runs else "ended"


@pytest.mark.parametrize("seed", range(20 * ROUNDS))
def test_compiled_code_does_what_the_evaluator_does(seed):
    author = Author(random.Random(seed))
    print(author.text)
    world, shown = start(author.text)
    probe, run, outcome = world.find("probe")["Probe"], author.hook.run(author.values), "waits"
    while outcome == "waits":
        outcome = step_of_evaluator(run)
        assert step_of_world(world) == outcome
        assert comparable(shown) == comparable(author.shown)
        for name in probe.__struct_fields__:
            assert comparable(getattr(probe, name)) == comparable(author.values[name])
