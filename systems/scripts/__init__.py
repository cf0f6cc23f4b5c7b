"""The `scripts` system, and all that the rest of the framework asks of scripts."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ecs_keep.runtime.state import State
from ecs_keep.systems.scripts.classes import Origin, ScriptComponent, origin_of, within_range
from ecs_keep.systems.scripts.loader import HookTimer, Loader
from ecs_keep.systems.scripts.problems import problems
from ecs_keep.systems.scripts.runner import Runner

__all__ = [
    "Origin",
    "ScriptComponent",
    "add_script_function",
    "compile_script",
    "load_script",
    "origin_of",
    "problems",
    "reload_scripts",
    "script_files",
    "scripted_count",
    "scripts",
    "time_hooks",
    "within_range",
]


def scripts(state: State) -> None:
    state.resource(Runner).step()


def load_script(state: State, path: Path) -> Any:
    return state.resource(Loader).load(Origin.of_file(path))


def compile_script(state: State, source: str, name: str) -> Any:
    return state.resource(Loader).load(Origin.of_text(source, name))


def reload_scripts(state: State) -> None:
    library, runner = state.resource(Loader), state.resource(Runner)
    if changed := library.recompile():
        # Going through a snapshot makes a reload and an old save follow the same rules.
        progress = runner.snapshot()
        for script in changed:
            library.install(script)
        runner.restore(progress)
    runner.start_stopped()


def add_script_function(state: State, function: Callable[..., Any]) -> None:
    state.resource(Loader).add_function(function)


def script_files(state: State) -> list[Path]:
    """The files that `reload_scripts` looks at."""
    return [origin.path for origin in state.resource(Loader).scripts if origin.path]


def scripted_count(state: State) -> int:
    """How many nodes had a script when the system last ran."""
    return len(state.resource(Runner).by_node)


def time_hooks(state: State, timer: HookTimer | None) -> None:
    """Have `timer("Guard.loop", seconds, runs)` told of every run of a hook, or no longer."""
    state.resource(Loader).timer = timer
