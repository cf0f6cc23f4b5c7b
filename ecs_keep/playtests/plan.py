"""What a playtest is to run, checked before anything does."""

import itertools
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from ecs_keep.core import KeepError, about, as_text, as_whole, checked, checker
from ecs_keep.demos import DEMOS
from ecs_keep.scenes import check_params, scene_of
from ecs_keep.world import World

OfWorld = Callable[[World], Any]

_COUNT = checker(Annotated[int, about("", ge=0)])
_SECONDS = checker(Annotated[float, about("", gt=0, le=1e6)])


class Plan(NamedTuple):
    """What all runs have in common."""

    build: Callable[..., object]
    steps: int
    measure: OfWorld | None
    until: OfWorld | None
    bot: OfWorld | str | None
    timeout: float
    scene: str
    """What a recording calls it."""
    folder: Path | None
    """The assets folder."""
    heat: bool = False
    other_folders: tuple[Path, ...] = ()
    """Where else the game's code is, or was before it was sent here."""


class Run(NamedTuple):
    seed: int
    params: dict[str, Any]


def make_plan(
    build: Callable[..., object],
    steps: int,
    measure: OfWorld | None,
    until: OfWorld | None,
    bot: OfWorld | str | None,
    timeout: float,
) -> Plan:
    file = scene_of(build).file
    for name, given in {"measure": measure, "until": until, "bot": bot}.items():
        if not (given is None or callable(given) or (name, given) == ("bot", "random")):
            others = '"random", None or ' * (name == "bot")
            raise KeepError(
                f"playtest: {name} must be {others}a function of the world, not {given!r}."
            )
    name = getattr(build, "__name__", "build")
    scene = f"./{file.name if file else 'game.py'}" + f":{name}" * (name != "build")
    for demo in DEMOS.values():
        if build is getattr(sys.modules.get(demo.scene), "build", None):
            scene = demo.name
    steps = checked(_COUNT, steps, "playtest: steps")
    timeout = checked(_SECONDS, timeout, "playtest: timeout")
    return Plan(build, steps, measure, until, bot, timeout, scene, file and file.parent)


def runs_of(
    plan: Plan, seeds: Iterable[int], params: Mapping[str, Iterable[Any]] | None
) -> Iterator[Run]:
    settings = settings_of(plan, params)
    if not isinstance(seeds, Iterable):
        raise KeepError(f"playtest: seeds must be several, such as range({seeds!r}).")
    if not isinstance(seeds, range):
        seeds = [as_whole(seed, "playtest: a seed") for seed in seeds]
    return (Run(seed, dict(setting)) for seed in seeds for setting in settings)


def settings_of(plan: Plan, params: Mapping[str, Iterable[Any]] | None) -> list[dict[str, Any]]:
    """Every combination, with the last parameter changing fastest."""
    if not isinstance(params, Mapping | None):
        raise KeepError(f'playtest: params must be like {{"speed": [40, 60]}}, not {params!r}.')
    lists = {}
    for name, values in (params or {}).items():
        is_several = isinstance(values, Iterable) and not isinstance(values, str | bytes)
        lists[as_text(name, "playtest: a parameter's name")] = list(values) if is_several else []
        if not lists[name]:
            raise KeepError(f"playtest: give {name} a list of values to try, not {values!r}.")
    check_params(plan.build, list(lists))
    return [dict(zip(lists, values, strict=True)) for values in itertools.product(*lists.values())]
