"""Reads LDtk projects."""

from ecs_keep.levels.ldtk.level import read_level

__all__ = ["read_level"]
