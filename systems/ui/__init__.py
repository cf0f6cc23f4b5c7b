"""The `ui` system: laying out panels, the focus, and what the player does to widgets."""

from ecs_keep.systems.ui.building import MenuItem, spawn_menu
from ecs_keep.systems.ui.menus import focus_of, pressable, set_focus, ui
from ecs_keep.systems.ui.problems import problems

__all__ = [
    "MenuItem",
    "focus_of",
    "pressable",
    "problems",
    "set_focus",
    "spawn_menu",
    "ui",
]
