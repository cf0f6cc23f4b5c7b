"""What one actor does in a step: its own hooks, and then its state's."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from time import perf_counter
from typing import TypeAlias

from ecs_keep.core import Signal, write
from ecs_keep.rgs_compiler.runtime import Goto
from ecs_keep.runtime.state import State
from ecs_keep.systems.scripts.actors import Actor, Frame, Transition
from ecs_keep.systems.scripts.behaviours import Code, Stage
from ecs_keep.systems.scripts.coroutines import Coroutines, place_of
from ecs_keep.systems.scripts.errors import PlacedError
from ecs_keep.systems.scripts.orders import Orders
from ecs_keep.systems.scripts.waits import Wait

MAX_WAITING_RUNS = 1000
MAX_GOTOS = 16

HookTimer: TypeAlias = Callable[[str, float, int], object]


class Turns:
    def __init__(self, state: State, orders: Orders) -> None:
        self._state, self._coroutines = state, partial(Coroutines, state, orders)
        self.timer: HookTimer | None = None
        self._gotos = 0

    def take(self, actor: Actor) -> None:
        self._gotos, behaviour = 0, actor.behaviour
        due = actor.runs.copy()
        if not actor.created:
            self._run(actor, behaviour.hooks.get("on_create"))
            actor.created = True
            # A bare wait in `on_create` hears the signals of the step in which it starts.
            due += (run for run in actor.runs if _is_bare(run) and not run.code.in_state)
        self._usual_hooks(actor, behaviour.hooks, due, in_state=False)
        if behaviour.current_state and not actor.stage:
            name = getattr(actor.component, behaviour.current_state.slot).name
            actor.stage = behaviour.stages[name]
            self._run(actor, actor.stage.hooks.get("on_enter"))
        self._try(actor, behaviour.whens)
        if actor.stage and not self._gotos:
            self._try(actor, actor.stage.whens)
            self._usual_hooks(actor, actor.stage.hooks, due, in_state=True)

    def take_up(self, actor: Actor, code: Code, met: Goto | tuple[object, ...]) -> None:
        """Finish a turn that was only to run the routine, in which `code` came to more."""
        self._gotos = 0
        try:
            if isinstance(met, Goto):
                raise met
            self._keep(actor, self._coroutines(actor).suspend(code, met))
        except Goto as goto:
            self._go(actor, goto)
        if code.hook == "loop" and not code.in_state:
            self._try(actor, actor.behaviour.whens)
            if actor.stage and not self._gotos:
                self._try(actor, actor.stage.whens)
                self._usual_hooks(actor, actor.stage.hooks, [], in_state=True)

    def _try(self, actor: Actor, whens: Iterable[Code]) -> None:
        gotos = self._gotos
        for when in whens:
            self._run(actor, when)
            if self._gotos != gotos:
                return

    def _usual_hooks(
        self, actor: Actor, hooks: dict[str, Code], due: list[Frame], *, in_state: bool
    ) -> None:
        """Waits, `on_signal` and `loop`. A state's end with the first `goto`."""
        for code in actor.restarts:
            if code.in_state == in_state and code in actor.restarts:
                actor.restarts = tuple(other for other in actor.restarts if other is not code)
                self._run(actor, code)
        for run in due:
            if run.code.in_state == in_state and run in actor.runs:
                self._resume(actor, run)
        if "on_signal" in hooks and actor.node in self._state.signals.heard:
            self._hear(actor, hooks["on_signal"])
        if (loop := hooks.get("loop")) and all(run.code is not loop for run in actor.runs):
            self._run(actor, loop, unless_left=True)

    def _hear(self, actor: Actor, on_signal: Code) -> None:
        """Run it with the first signal of each name, then the second, and so on."""
        heard, node = self._state.signals.heard, actor.node
        everything = heard[node]
        rounds: dict[int, list[Signal]] = {}
        repeats: Counter[str] = Counter()
        for signal in everything:
            repeats[signal.name] += 1
            rounds.setdefault(repeats[signal.name], []).append(signal)
        try:
            for signals in rounds.values():
                heard[node] = signals
                self._run(actor, on_signal, unless_left=True)
        finally:
            heard[node] = everything

    def _run(self, actor: Actor, code: Code | None, *, unless_left: bool = False) -> None:
        if code and not (unless_left and code.in_state and self._gotos):
            try:
                self._start(actor, code)
            except Goto as goto:
                self._go(actor, goto)

    def _start(self, actor: Actor, code: Code) -> None:
        start = perf_counter() if self.timer else 0.0
        try:
            if suspended := code.function(actor.node, actor.component, self._state.dt):
                self._keep(actor, self._coroutines(actor).suspend(code, suspended))
        except Exception:
            _restart_later(actor, code)
            raise
        finally:
            if self.timer:
                self.timer(code.name, perf_counter() - start, 1)

    def _resume(self, actor: Actor, run: Frame) -> None:
        start = perf_counter() if self.timer else 0.0
        index, later = actor.runs.index(run), None
        del actor.runs[index]
        try:
            later = self._coroutines(actor).resume(run)
        except Goto as goto:
            self._time(run.code, start)
            self._go(actor, goto)
            return
        except Exception:
            _restart_later(actor, run.code)
            raise
        if later is run:
            actor.runs.insert(index, run)
            if _is_bare(run):
                return
        else:
            self._keep(actor, later)
        self._time(run.code, start)

    def _time(self, code: Code, start: float) -> None:
        if self.timer:
            self.timer(code.name, perf_counter() - start, 1)

    def _keep(self, actor: Actor, run: Frame | None) -> None:
        if run and len(actor.runs) >= MAX_WAITING_RUNS:
            raise PlacedError(
                f"more than {MAX_WAITING_RUNS:,} runs are waiting; "
                "give the `await` a timeout, or keep new runs from reaching it",
                place_of(run, run.awaited),
            )
        if run:
            actor.runs.append(run)

    def _go(self, actor: Actor, goto: Goto) -> None:
        while True:
            name, arguments, place = goto.args
            left = actor.stage.declared.name if actor.stage else ""
            self._gotos += 1
            if self._gotos > MAX_GOTOS:
                raise PlacedError(_cycle(actor, name), place)
            self._leave(actor)
            actor.note(Transition(self._state.step_number, left, name, *place))
            stage = self._enter(actor, actor.behaviour.stages[name], arguments)
            try:
                if on_enter := stage.hooks.get("on_enter"):
                    self._start(actor, on_enter)
            except Goto as onward:
                goto = onward
            else:
                return

    def _leave(self, actor: Actor) -> None:
        for run in [run for run in actor.runs if run.code.in_state]:
            self._coroutines(actor).cancel(run)
            actor.runs.remove(run)
        if actor.stage and (on_exit := actor.stage.hooks.get("on_exit")):
            self._start(actor, on_exit)
        if actor.restarts:
            actor.restarts = tuple(code for code in actor.restarts if not code.in_state)

    def _enter(self, actor: Actor, stage: Stage, arguments: tuple[object, ...]) -> Stage:
        component, current_state = actor.component, actor.behaviour.current_state
        assert current_state
        if actor.stage:  # So that a save holds nothing of a state that is over.
            for field in actor.stage.declared.fields:
                write(component, field.name, field.default)
        for index, field in enumerate(stage.declared.fields):
            write(
                component, field.name, arguments[index] if index < len(arguments) else field.default
            )
        write(component, current_state.name, stage.value)
        actor.stage = stage
        return stage


def _is_bare(run: Frame) -> bool:
    return isinstance(run.waiting, Wait) and not run.awaited.test


def _restart_later(actor: Actor, code: Code) -> None:
    """After a fault and a reload, nothing else would set the state going again."""
    if code.hook == "on_enter":
        actor.restarts += (code,)


def _cycle(actor: Actor, last: str) -> str:
    names = [one.entered for one in actor.transitions or ()][-MAX_GOTOS:]
    start = len(names) - 1 - names[::-1].index(last) if last in names else 0
    return (
        f"more than {MAX_GOTOS} `goto`s in one step: {' -> '.join([*names[start:], last])}; "
        "`await wait(0)` before one of them"
    )
