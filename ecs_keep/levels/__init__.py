"""Levels drawn in LDtk and Tiled."""

from ecs_keep.levels.loading import load_ldtk, load_tiled
from ecs_keep.levels.scene import level_scene

__all__ = ["level_scene", "load_ldtk", "load_tiled"]
