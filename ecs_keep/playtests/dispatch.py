"""Deals runs out in batches, and gives their outcomes back in order."""

import contextlib
import itertools
import os
import pickle
import secrets
from collections.abc import Generator, Iterator
from concurrent import futures
from typing import Any

from ecs_keep.core import KeepError, as_whole
from ecs_keep.playtests import worker
from ecs_keep.playtests.match import Outcome, play
from ecs_keep.playtests.parcel import archive, packed, wrap
from ecs_keep.playtests.plan import Plan, Run

_BATCH_SECONDS = 0.25
"""Long enough to hide an executor's cost for a task, and short enough for all to end together."""
_MOST_IN_A_BATCH = 200
_BATCHES_OUT = 512
"""For an executor of unknown size."""
_LOCAL = futures.ThreadPoolExecutor, futures.ProcessPoolExecutor


def outcomes(
    plan: Plan, runs: Iterator[Run], executor: Any = None, workers: int | None = None
) -> Generator[Outcome, None, None]:
    if executor is not None and workers is not None:
        raise KeepError("playtest: give workers or an executor, not both.")
    if workers is not None and as_whole(workers, "playtest: workers") < 0:
        raise KeepError(f"playtest: workers must be 0 or more, not {workers}.")
    if workers == 0:
        yield from (play(plan, run, lambda _: None) for run in runs)
        return
    with contextlib.ExitStack() as stack:
        most_out = _BATCHES_OUT
        if executor is None:
            workers = workers or _cores()
            # Each thread only waits for a player process.
            executor, most_out = (
                stack.enter_context(futures.ThreadPoolExecutor(workers)),
                2 * workers,
            )
        elif hasattr(executor, "get_executor"):  # A Dask client.
            executor = executor.get_executor(pure=False)
        if not isinstance(executor, futures.Executor):
            raise KeepError(f"playtest: {executor!r} is not a concurrent.futures.Executor.")
        dealer = stack.enter_context(contextlib.closing(_Dealer(plan, runs, executor, most_out)))
        yield from dealer.in_order()


def _cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1


class _Dealer:
    def __init__(
        self, plan: Plan, runs: Iterator[Run], executor: futures.Executor, most_out: int
    ) -> None:
        self._runs, self._executor, self._most_out = runs, executor, most_out
        self._parcel, self._files = wrap(plan), b""
        if self._parcel.roots and not isinstance(executor, _LOCAL):
            self._files = archive(self._parcel.roots)
            self._parcel = self._parcel._replace(is_copied=True)
        self._ticket = secrets.token_hex(8)
        self._size, self._dealt, self._answered = 1, 0, 0
        self._out: dict[futures.Future[worker.Answer | None], tuple[int, list[Run]]] = {}
        self._ready: dict[int, Outcome] = {}

    def in_order(self) -> Iterator[Outcome]:
        for wanted in itertools.count():
            while wanted not in self._ready:
                self._deal()
                if not self._out:
                    return
                for future in futures.wait(self._out, return_when=futures.FIRST_COMPLETED).done:
                    self._collect(future)
            yield self._ready.pop(wanted)

    def close(self) -> None:
        for future in self._out:
            future.cancel()
        worker.forget(self._ticket)

    def _deal(self) -> None:
        # Few at first, or every worker would be sent the files many times over.
        room = min(self._most_out, max(2 * _cores(), 2 * self._answered))
        while len(self._out) < (room if self._files else self._most_out):
            if not (runs := list(itertools.islice(self._runs, self._size))):
                return
            self._submit(self._dealt, runs, with_files=bool(self._files) and not self._answered)
            self._dealt += len(runs)

    def _submit(self, first: int, runs: list[Run], with_files: bool) -> None:
        sent = [packed(run, "a value in params") for run in runs]
        batch = worker.Batch(self._ticket, self._parcel, sent, self._files if with_files else None)
        self._out[self._executor.submit(worker.run_batch, batch)] = first, runs

    def _collect(self, future: "futures.Future[worker.Answer | None]") -> None:
        first, runs = self._out.pop(future)
        try:
            answer = future.result()
        except KeepError:
            raise
        except Exception as error:
            raise KeepError(
                f"playtest: the executor lost seed {runs[0].seed}: {error!r}. "
                "Is it still up, and does every worker have ecs-keep?"
            ) from error
        if answer is None:
            self._submit(first, runs, with_files=True)
            return
        self._answered += 1
        fitting = int(_BATCH_SECONDS * len(runs) / max(answer.seconds, 1e-6))
        self._size = max(1, min(fitting, 2 * len(runs), _MOST_IN_A_BATCH))
        for index, (run, data) in enumerate(zip(runs, answer.outcomes, strict=True), first):
            outcome = self._ready[index] = pickle.loads(data)
            outcome.row.seed, outcome.row.params = run
