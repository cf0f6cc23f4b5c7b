"""Plays one run, in this process."""

import copy
import os
import traceback
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import msgspec
import numpy as np

from ecs_keep.core import KeepError
from ecs_keep.playtests.bot import RandomBot
from ecs_keep.playtests.heat import Heat
from ecs_keep.playtests.plan import Plan, Run
from ecs_keep.playtests.rows import PlaytestRow
from ecs_keep.replay import VERSION, Recording, recording_text
from ecs_keep.runtime.input import InputFrame
from ecs_keep.saves.scratch import saving_to_scratch
from ecs_keep.user_code import explain, game_line
from ecs_keep.world import World, state_in, stepper_in


class Outcome(NamedTuple):
    row: PlaytestRow
    heat: Heat | None = None


class Fatal(NamedTuple):
    """A step that an earlier try did not survive. The run is played up to it, for its recording."""

    step: int
    error: str


class Match:
    def __init__(self, plan: Plan, run: Run) -> None:
        self.world = World(run.seed, assets=plan.folder)
        self.steps, self._stepper = 0, stepper_in(self.world)
        self.input: list[tuple[int, InputFrame]] = []
        self._plan, self._run = plan, run
        self._bot: Any = RandomBot(run.seed) if plan.bot == "random" else plan.bot
        self._frame = InputFrame()

    def build(self) -> None:
        self._plan.build(self.world, **copy.deepcopy(self._run.params))

    def is_over(self) -> bool:
        until = self._plan.until
        return (
            self.steps == self._plan.steps
            or self.world.has_quit
            or bool(until and until(self.world))
        )

    def take_input(self) -> None:
        if self._bot is not None:
            self._bot(self.world)
            if (frame := state_in(self.world).input.frame()) != self._frame:
                self.input.append((self.steps, frame))
                self._frame = frame

    def step(self) -> None:
        self.steps += 1
        self._stepper.step()  # `world.step` would spend a few percent of a small game on Ctrl-C.


@saving_to_scratch()
def play(
    plan: Plan, run: Run, on_step: Callable[[int], object], fatal: Fatal | None = None
) -> Outcome:
    """`on_step` is told the number of each step that is about to begin."""
    match, row = Match(plan, run), PlaytestRow(seed=run.seed, params=run.params)
    heat = Heat() if plan.heat else None
    is_built = False
    try:
        match.build()
        is_built = True
        while not match.is_over():
            match.take_input()
            if fatal and match.steps + 1 == fatal.step:
                match.steps, row.error = fatal
                break
            on_step(match.steps + 1)
            match.step()
            if heat:
                heat.note(match.world, match.steps)
        else:
            on_step(0)
            row.measures = _measures(plan.measure(match.world)) if plan.measure else {}
    except (Exception, SystemExit) as error:
        row.error = _described(error, plan)
    row.steps = match.steps
    try:
        row.hash = match.world.state_hash() if is_built else ""
        if row.error and is_built:
            row.recording = _recording(plan, match, row)
    except KeepError as error:
        row.error = row.error or _described(error, plan)
    return Outcome(row, heat)


def _measures(given: object) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise KeepError(f'measure must give a dict, such as {{"score": 3}}, not {given!r}.')
    measures = {}
    for name, value in given.items():
        measures[str(name)] = value.item() if isinstance(value, np.generic) else value
        try:
            msgspec.to_builtins(value, enc_hook=_from_numpy)
        except (TypeError, AttributeError):
            raise KeepError(f'measure gave "{name}" as {value!r}. Give numbers or text.') from None
    return measures


def _from_numpy(value: Any) -> Any:
    return value.tolist()


def _recording(plan: Plan, match: Match, row: PlaytestRow) -> bytes | None:
    """It has the last hash alone, for hashes along the way would slow every run."""
    try:
        params = msgspec.json.decode(msgspec.json.encode(row.params))
    except (TypeError, ValueError):
        return None
    if repr(params) != repr(row.params):  # Such as an enum, which would replay as its value.
        return None
    recording = Recording(
        version=VERSION,
        scene=plan.scene,
        seed=row.seed,
        params=params,
        steps=row.steps,
        input=match.input,
        hashes=[(row.steps, row.hash)],
    )
    return recording_text(recording)


def _described(error: BaseException, plan: Plan) -> str:
    """With the game's line, and without its folder, which differs from one machine to the next."""
    if isinstance(error, KeepError):
        text = explain(error)
    else:
        text = "".join([game_line(error), *traceback.format_exception_only(error)]).strip()
    for folder in filter(None, (plan.folder, *plan.other_folders)):
        text = text.replace(f"{folder}{os.sep}", "")
    return text
