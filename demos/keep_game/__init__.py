"""The keep as a finished game. `build` opens its title, and `night` goes straight in."""

from ecs_keep.demos.keep_game.menus import night
from ecs_keep.demos.keep_game.menus import title as build

__all__ = ["build", "night"]
