"""Reads Tiled maps."""

from ecs_keep.levels.tiled.layers import read_map

__all__ = ["read_map"]
