"""`ecs-keep playtest`"""

import argparse
import contextlib
import functools
import itertools
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cloudpickle
import msgspec

from ecs_keep.assets.cache import existing_file, write_whole
from ecs_keep.cli.reporting import count, output_file, with_progress
from ecs_keep.core import KeepError
from ecs_keep.core.terminal import say
from ecs_keep.demos import DEMOS
from ecs_keep.playtests.dispatch import outcomes
from ecs_keep.playtests.heatmap import Heatmap
from ecs_keep.playtests.parcel import wrap
from ecs_keep.playtests.plan import Plan, Run, make_plan, runs_of, settings_of
from ecs_keep.playtests.rows import PlaytestRow
from ecs_keep.playtests.summary import Summary
from ecs_keep.playtests.table import Cells, Table, as_cell, cells_of, param_column
from ecs_keep.replay import read_recording, write_recording
from ecs_keep.scenes import file_and_function, find_scene, function_in, is_python, python_module

_CONNECT_SECONDS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, function = parser.add_argument, "game.py:NAME"
    add("scene", help="a demo, game.py or game.py:function")
    add("--seeds", type=count, default=100, metavar="N", help="play seeds 0 to N-1 (default: 100)")
    add("--steps", type=count, default=3600, metavar="N", help="in a run, at most (default: 3600)")
    add("--set", action="append", default=[], metavar="NAME=A,B", help="values for a parameter")
    add("--measure", metavar=function, help="a function of the ended world that gives a dict")
    add("--until", metavar=function, help="a function of the world that ends a run")
    add("--bot", default="random", metavar="BOT", help=f"random (the default), none or {function}")
    add("--timeout", type=float, default=30, metavar="S", help="for one step (default: 30)")
    place = parser.add_mutually_exclusive_group().add_argument
    place("--workers", type=count, metavar="N", help="processes (default: one a core; 0: this one)")
    place("--dask", metavar="ADDRESS", help="a Dask scheduler to play on")
    add("--out", type=output_file, metavar="F.csv", help="keep the rows here, and resume from it")
    add("--heatmap", type=output_file, metavar="F.png", help="where nodes went, and got stuck")


def run(arguments: argparse.Namespace) -> int:
    plan, params = _plan(arguments), _params(arguments.set)
    total = arguments.seeds * len(settings_of(plan, params))
    runs = runs_of(plan, range(arguments.seeds), params)
    wrap(plan)  # So that a game that cannot be sent is refused before a cluster is troubled.
    heatmap = Heatmap(plan) if arguments.heatmap else None
    table, summary = (
        arguments.out and Table(arguments.out),
        Summary(list(map(param_column, params))),
    )
    done, last = _resume(table, runs, summary) if table else (0, None)
    with contextlib.ExitStack() as stack:
        executor = stack.enter_context(_cluster(arguments.dask)) if arguments.dask else None
        wanted = itertools.chain([last[0]] if last else [], runs)
        coming = outcomes(plan, wanted, executor, arguments.workers)
        stack.enter_context(contextlib.closing(coming))
        if last:
            _check_same(table, last[1], next(coming).row)
            say(f"Going on from the {done:,} rows in {arguments.out}.", sys.stderr)
        try:
            for number in with_progress(total - done, arguments.scene):
                outcome = next(coming)
                recording = _keep_recording(outcome.row, done + number + 1, plan, arguments.out)
                cells = cells_of(outcome.row, recording)
                if table:
                    table.add(cells)
                if heatmap:
                    heatmap.add(outcome)
                summary.add(cells)
        except KeyboardInterrupt:
            way_on = "Run it again to go on." if table else "With --out it could have gone on."
            say(f"{summary}\nStopped. {way_on}")
            raise
    say(summary)
    if heatmap and heatmap.runs:
        heatmap.save(arguments.heatmap)
    if heatmap and done:
        say(f"The heat map has only the {heatmap.runs:,} runs that were not in the file yet.")
    return int(summary.errors.total() > 0)


def _plan(arguments: argparse.Namespace) -> Plan:
    @functools.cache  # One run of a file, so that its functions share its classes.
    def module_of(file: Path) -> Any:
        module = python_module(existing_file(file))
        if module.__name__ != file.stem:  # Its name was taken, so a worker cannot import it.
            cloudpickle.register_pickle_by_value(module)
        return module

    def function(name: str | None, flag: str) -> Any:
        if name is None:
            return None
        if not is_python(name) or (flag != "The scene" and ".py:" not in name):
            raise KeepError(f'{flag} must be a function, as in game.py:score, not "{name}".')
        file, called = file_and_function(name)
        return function_in(module_of(file), called)

    scene, bot = arguments.scene, arguments.bot
    is_demo = scene in DEMOS or not Path(scene).suffix
    plan = make_plan(
        find_scene(scene).build if is_demo else function(scene, "The scene"),
        arguments.steps,
        function(arguments.measure, "--measure"),
        function(arguments.until, "--until"),
        {"random": bot, "none": None}[bot] if bot in ("random", "none") else function(bot, "--bot"),
        arguments.timeout,
    )
    return plan._replace(heat=bool(arguments.heatmap))


def _params(settings: list[str]) -> dict[str, list[Any]]:
    params: dict[str, list[Any]] = {}
    for setting in settings:
        name, _, given = map(str.strip, setting.partition("="))
        values = [value.strip() for value in given.split(",")]
        if not name.isidentifier() or not all(values):
            raise KeepError(f"--set {setting}: write a name and values, as in --set speed=40,60.")
        if name in params:
            raise KeepError(f"--set {name} is given twice. List its values once, with commas.")
        params[name] = list(map(_value, values))
    return params


def _value(text: str) -> Any:
    """A number, true, false or null as in JSON. Anything else is text."""
    try:
        return msgspec.json.decode(text.lower(), type=int | float | bool | None)
    except msgspec.MsgspecError:
        return text


def _resume(
    table: Table, runs: Iterator[Run], summary: Summary
) -> tuple[int, tuple[Run, Cells] | None]:
    """Use up the runs that the file has. Gives their number, and the last with its row."""
    done, last = 0, None
    for done, cells in enumerate(table.kept(), 1):
        if (wanted := next(runs, None)) is None:
            raise table.refusal("it has more rows than this playtest would")
        names = {"seed": wanted.seed} | {param_column(k): v for k, v in wanted.params.items()}
        if any(cells.get(name) != as_cell(value) for name, value in names.items()):
            raise table.refusal(f"row {done} has another seed or setting than this playtest's")
        summary.add(cells)
        last = wanted, cells
    return done, last


def _check_same(table: Table, kept: Cells, again: PlaytestRow) -> None:
    """Runs are exact, so playing the last one again shows whether this is the same game."""
    cells = cells_of(again, kept["recording"])
    if {k: v for k, v in kept.items() if v} != {k: v for k, v in cells.items() if v}:
        raise table.refusal("its last run ends differently now, so the game or its options changed")
    table.mend()


def _keep_recording(row: PlaytestRow, number: int, plan: Plan, out: Path | None) -> str:
    if row.recording is None or out is None:
        return ""
    folder = out.with_name(f"{out.stem}-recordings")
    folder.mkdir(exist_ok=True)
    path = folder / f"row-{number}.json"
    write_whole(path, row.recording)
    write_recording(path, read_recording(path), plan.folder or Path())
    return f"{folder.name}/{path.name}"


@contextlib.contextmanager
def _cluster(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise KeepError('--dask needs Dask. Install ecs-keep with its extra "dask".') from None
    connect: Any = Client
    try:
        client = connect(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise KeepError(
            f"--dask {address}: no scheduler answers there ({error}). Start one with "
            "`dask scheduler`, and give the address that it prints."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            raise KeepError(
                f"--dask {address}: it has no workers. Start some with `dask worker {address}`."
            ) from None
        yield client
