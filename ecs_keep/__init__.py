"""An entity-component-system framework for top-down 2D games, with navigation and scripted AI."""

from ecs_keep import verbs as verbs  # Importing them offers them to scripts.
from ecs_keep.canvas import Canvas
from ecs_keep.core import Vec2
from ecs_keep.core.errors import CompileError, KeepError, LoadError, ScriptError
from ecs_keep.core.node import Node, Signal
from ecs_keep.levels import load_ldtk, load_tiled
from ecs_keep.playtests import PlaytestRow, playtest
from ecs_keep.profiler import Report, Timing
from ecs_keep.runtime.input import Input
from ecs_keep.runtime.migration import was
from ecs_keep.runtime.problem import Problem
from ecs_keep.saves import read_note, user_folder
from ecs_keep.systems.navigation import FlowField, NavMap, Route
from ecs_keep.systems.physics.sight import Hit
from ecs_keep.window import play, screenshot
from ecs_keep.world import World

__all__ = [
    "Canvas",
    "CompileError",
    "FlowField",
    "Hit",
    "Input",
    "KeepError",
    "LoadError",
    "NavMap",
    "Node",
    "PlaytestRow",
    "Problem",
    "Report",
    "Route",
    "ScriptError",
    "Signal",
    "Timing",
    "Vec2",
    "World",
    "load_ldtk",
    "load_tiled",
    "play",
    "playtest",
    "read_note",
    "screenshot",
    "user_folder",
    "was",
]
