"""Entities, their storage, and the schema of their fields. What most modules need is here."""

from ecs_keep.core.arguments import as_number, as_point, as_reach, as_text, as_whole, checked
from ecs_keep.core.component import Component
from ecs_keep.core.errors import CompileError, KeepError, LoadError, ScriptError, suggest
from ecs_keep.core.fields import BuiltIn, Crop, FileName, about, default
from ecs_keep.core.node import Node, Signal
from ecs_keep.core.store import Store
from ecs_keep.core.transform import Transform
from ecs_keep.core.validation import BadValueError, checker, fields_of, write
from ecs_keep.core.vec2 import Pair, Vec2
