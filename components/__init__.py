"""Every built-in component, and the data types of their fields."""

from ecs_keep.components.agents import NavAgent
from ecs_keep.components.animation import (
    AnimatedSprite,
    Animations,
    Clip,
    Frame,
    StateGraph,
    StateMachine,
    Transition,
)
from ecs_keep.components.bodies import CharacterBody, Collider
from ecs_keep.components.cameras import Camera, Confiner
from ecs_keep.components.labels import Label
from ecs_keep.components.navigation import NavCost, NavLink, NavObstacle, NavRegion
from ecs_keep.components.particles import Particles
from ecs_keep.components.paths import Path, PathFollow
from ecs_keep.components.properties import Properties
from ecs_keep.components.senses import Fog, Sight
from ecs_keep.components.sound import Sound
from ecs_keep.components.sprites import Edge, Sprite, SpriteShape
from ecs_keep.components.tiles import Tile, TileLayer, TileMap
from ecs_keep.components.timers import Timer
from ecs_keep.components.tweens import Ease
from ecs_keep.components.ui import Button, Panel, Slider
from ecs_keep.core import Vec2
from ecs_keep.core.columns import ColumnComponent
from ecs_keep.core.tile_grid import TileGrid
from ecs_keep.core.transform import Transform

__all__ = [
    "AnimatedSprite",
    "Animations",
    "Button",
    "Camera",
    "CharacterBody",
    "Clip",
    "Collider",
    "ColumnComponent",
    "Confiner",
    "Ease",
    "Edge",
    "Fog",
    "Frame",
    "Label",
    "NavAgent",
    "NavCost",
    "NavLink",
    "NavObstacle",
    "NavRegion",
    "Panel",
    "Particles",
    "Path",
    "PathFollow",
    "Properties",
    "Sight",
    "Slider",
    "Sound",
    "Sprite",
    "SpriteShape",
    "StateGraph",
    "StateMachine",
    "Tile",
    "TileGrid",
    "TileLayer",
    "TileMap",
    "Timer",
    "Transform",
    "Transition",
    "Vec2",
]
