"""Plays a game by the thousand, on this machine's cores or on any executor."""

from ecs_keep.playtests.api import playtest
from ecs_keep.playtests.rows import PlaytestRow

__all__ = ["PlaytestRow", "playtest"]
