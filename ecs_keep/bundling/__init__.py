"""Turns a game into a folder that plays with no Python installed, for `ecs-keep bundle`."""

from pathlib import Path


def hook_folders() -> list[str]:
    """PyInstaller finds our hook through this entry point."""
    return [str(Path(__file__).parent)]
