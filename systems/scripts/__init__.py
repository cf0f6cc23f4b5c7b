"""The `scripts` system, and all that the rest of the framework asks of scripts."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ecs_keep.rgs_compiler import Program
from ecs_keep.rgs_compiler.types import Host
from ecs_keep.runtime.state import State
from ecs_keep.systems.scripts.actors import Transition
from ecs_keep.systems.scripts.classes import Origin, ScriptComponent, origin_of
from ecs_keep.systems.scripts.inspection import (
    Mind,
    StackFrame,
    goto_logs,
    minds_of,
    set_goto_logs,
    state_names,
)
from ecs_keep.systems.scripts.loader import Loader
from ecs_keep.systems.scripts.problems import problems
from ecs_keep.systems.scripts.runner import Runner
from ecs_keep.systems.scripts.turns import HookTimer

__all__ = [
    "Mind",
    "Origin",
    "ScriptComponent",
    "StackFrame",
    "Transition",
    "add_script_function",
    "compile_script",
    "goto_logs",
    "host",
    "load_script",
    "minds_of",
    "origin_of",
    "problems",
    "programs",
    "reload_scripts",
    "script_files",
    "scripted_count",
    "scripts",
    "set_goto_logs",
    "state_names",
    "time_hooks",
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
        progress, logs = runner.snapshot(), goto_logs(state)
        for script in changed:
            library.install(script)
        runner.restore(progress)
        set_goto_logs(state, logs)
    runner.start_stopped()


def add_script_function(state: State, function: Callable[..., Any]) -> None:
    state.resource(Loader).add_function(function)


def host(state: State) -> Host:
    """What a script that is compiled in this world can reach."""
    return state.resource(Loader).host()


def programs(state: State) -> list[Program]:
    return [loaded.linked.program for loaded in state.resource(Loader).scripts.values()]


def script_files(state: State) -> list[Path]:
    """The files that `reload_scripts` looks at."""
    return list(
        dict.fromkeys(
            Path(file)
            for origin, loaded in state.resource(Loader).scripts.items()
            for file in loaded.texts
            if origin.path or file != origin.name
        )
    )


def scripted_count(state: State) -> int:
    """How many nodes had a script when the system last ran."""
    return len(state.resource(Runner).by_node)


def time_hooks(state: State, timer: HookTimer | None) -> None:
    """Have `timer("Guard.loop", seconds, runs)` told of every run of a hook, or no longer."""
    state.resource(Loader).timer = timer
