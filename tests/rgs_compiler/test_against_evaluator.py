"""Generated scripts give the same results compiled as in a plain evaluator."""

import enum
import random

import msgspec
import pytest

from ecs_keep import ScriptError
from ecs_keep.systems.scripts.runner import Runner
from tests.effort import ROUNDS
from tests.rgs_compiler.evaluator import FAULTS, Author
from tests.rgs_compiler.mind_evaluator import Mind, MindAuthor
from tests.rgs_compiler.running import start


def comparable(value):
    """Exact to the last bit and the type, but for the sign of zero."""
    if isinstance(value, tuple | list):
        return [comparable(item) for item in value]
    if isinstance(value, msgspec.Struct):
        return comparable(msgspec.structs.astuple(value))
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


def faults(step):
    try:
        step()
    except (ScriptError, *FAULTS):
        return True
    return False


@pytest.mark.parametrize("seed", range(16 * ROUNDS))
def test_a_mind_does_what_the_evaluator_does_and_the_same_when_saved_at_every_step(seed, tmp_path):
    chance = random.Random(seed)
    author = MindAuthor(chance)
    print(author.text)
    (steady, shown), (restored, shown_too) = start(author.text), start(author.text)
    mind, has_stopped = Mind(author), False
    for step in range(16):
        author.hears = step > 0 and chance.random() < 0.3
        for world in (steady, restored) if author.hears else ():
            world.find("probe").emit("ping")
        has_stopped = faults(mind.step)
        assert faults(steady.step) == faults(restored.step) == has_stopped
        assert comparable(shown) == comparable(shown_too) == comparable(author.shown)
        probe = steady.find("probe")["Probe"]
        for name in (name for name in author.values if str(name).startswith("field")):
            assert comparable(getattr(probe, name)) == comparable(author.values[name])
        assert probe.current_state.name == (mind.state or "S0")
        if has_stopped or "nan" in repr(restored._state.resource(Runner).snapshot()) + repr(probe):
            break  # No file holds a NaN.
        if step % 2:
            restored.restore(restored.snapshot())
        else:
            restored.save(tmp_path / "now.json")
            restored.restore(tmp_path / "now.json")
        assert (restored.state_hash(), restored.problems()) == (steady.state_hash(), [])
