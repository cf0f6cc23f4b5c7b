"""Levels drawn in LDtk and Tiled."""

from ecs_keep.levels.loading import load_ldtk, load_tiled
from ecs_keep.levels.scene import is_level, level_scene

__all__ = ["is_level", "level_scene", "load_ldtk", "load_tiled"]
