"""`playtest`, which loads the rest of this package when it is called."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from ecs_keep.core import KeepError
from ecs_keep.playtests.rows import PlaytestRow
from ecs_keep.scenes import being_read
from ecs_keep.world import World

if TYPE_CHECKING:
    from concurrent.futures import Executor


def playtest(
    build: Callable[..., object],
    seeds: Iterable[int] = range(100),
    steps: int = 3600,
    params: Mapping[str, Iterable[Any]] | None = None,
    measure: Callable[[World], Mapping[str, Any]] | None = None,
    until: Callable[[World], object] | None = None,
    bot: Callable[[World], object] | Literal["random"] | None = "random",
    executor: "Executor | None" = None,
    workers: int | None = None,
    timeout: float = 30,
) -> list[PlaytestRow]:
    """Play `build(world, **params)` for each seed, and within it for each combination.

    A run ends after `steps`, when `until(world)` holds, or when the game quits. One that raises,
    kills its process or spends `timeout` seconds on a step is a row with an error. With no
    `executor` the runs are shared among `workers` processes: one a core, or with 0 just this one.
    """
    from ecs_keep.playtests.dispatch import outcomes
    from ecs_keep.playtests.plan import make_plan, runs_of

    if being_read:  # Each worker would start workers of its own.
        raise KeepError('playtest: call it under `if __name__ == "__main__":`.')
    plan = make_plan(build, steps, measure, until, bot, timeout)
    return [
        outcome.row for outcome in outcomes(plan, runs_of(plan, seeds, params), executor, workers)
    ]
