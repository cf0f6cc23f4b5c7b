"""Looks inside one system: its functions, its kernels, and the lines of the game's own code.

It traces every call and does not sample, for Python can be interrupted only at some lines, and
never in a kernel. The tracer's own work is left out of the times.
"""

import linecache
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from time import perf_counter
from types import CodeType, FrameType
from typing import Any

import msgspec

from ecs_keep.native.registry import DEFINITIONS
from ecs_keep.schedule.order import System
from ecs_keep.user_code import is_game_file


class Function(msgspec.Struct):
    name: str
    file: str
    line: int
    kernel: bool
    calls: int = 0
    own: float = 0.0
    """Seconds in its own code, and in the built-in functions that it calls."""
    total: float = 0.0


class Line(msgspec.Struct):
    file: str
    line: int
    text: str
    runs: int = 0
    seconds: float = 0.0
    """With all that it calls, but for other lines of the game's."""


class Inside(msgspec.Struct):
    """Both costliest first."""

    functions: list[Function]
    lines: list[Line]


class Tracer:
    """Stands in for the schedule's stopwatch, and traces the system of one name."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._functions: dict[tuple[str, CodeType], tuple[Function, bool]] = {}
        self._lines: dict[tuple[str, int], Line] = {}
        self._callers: list[tuple[Function | None, Line | None, float]] = []
        self._function: Function | None = None
        self._line: Line | None = None
        self._clock = 0.0  # Runs only while traced code does.
        self._resumed = 0.0

    def __call__(self, systems: Iterable[System]) -> None:
        for system in systems:
            if system.name == self._name:
                self._trace(system.run)
            else:
                system.run()

    def inside(self) -> Inside:
        functions = (function for function, _ in self._functions.values())
        return Inside(
            sorted(functions, key=lambda function: -function.own),
            sorted(self._lines.values(), key=lambda line: -line.seconds),
        )

    def _trace(self, run: Callable[[], object]) -> None:
        tracer, profiler = sys.gettrace(), sys.getprofile()
        sys.setprofile(self._on_profile)
        sys.settrace(self._on_event)
        try:
            run()
        finally:
            sys.settrace(tracer)
            sys.setprofile(profiler)

    def _on_profile(self, frame: FrameType, event: str, called: Any) -> None:
        """A profiler is told of kernels, and a tracer is not."""
        if event.startswith("c_"):
            if called in DEFINITIONS:
                code = DEFINITIONS[called].function.__code__
                self._on_event(frame, "call" if event == "c_call" else "return", None, code)
        elif frame.f_back is None:  # numba's JIT makes up a frame that nothing called.
            self._on_event(frame, event, None, frame.f_code)

    def _on_event(
        self, frame: FrameType, event: str, _: object, kernel: CodeType | None = None
    ) -> Any:
        seconds = perf_counter() - self._resumed
        if self._function is not None:
            self._clock += seconds
            self._function.own += seconds
            if self._line is not None:
                self._line.seconds += seconds
        if event == "call":
            self._enter(frame, kernel)
        elif event == "line":
            self._line = self._line_at(frame.f_code.co_filename, frame.f_lineno)
            self._line.runs += 1
        elif event == "return":
            self._leave()
        self._resumed = perf_counter()
        return self._on_event

    def _enter(self, frame: FrameType, kernel: CodeType | None) -> None:
        code, is_kernel = kernel or frame.f_code, kernel is not None
        key = code.co_filename, code  # Code objects that differ only in their file are equal.
        if key not in self._functions:
            place = _short(code.co_filename), code.co_firstlineno
            function = Function(code.co_qualname, *place, is_kernel)
            is_script = code.co_filename.endswith((".rgs", "<script>"))
            self._functions[key] = function, is_script or is_game_file(code.co_filename)
        self._callers.append((self._function, self._line, self._clock))
        self._function, has_lines = self._functions[key]
        if not is_kernel:
            frame.f_trace_lines = has_lines
        self._function.calls += 1

    def _leave(self) -> None:
        left = self._function
        self._function, self._line, entered = self._callers.pop()
        if left is not None and all(caller is not left for caller, _, _ in self._callers):
            left.total += 0.0 if self._function is left else self._clock - entered

    def _line_at(self, file: str, number: int) -> Line:
        if (file, number) not in self._lines:
            text = linecache.getline(file, number or 0).strip()
            self._lines[file, number] = Line(_short(file), number or 0, text)
        return self._lines[file, number]


def _short(file: str) -> str:
    """From the working folder, or else its last two parts."""
    path = Path(file)
    if path.is_relative_to(Path.cwd()):
        return str(path.relative_to(Path.cwd()))
    return str(Path(*path.parts[-2:])) if path.is_absolute() else file
