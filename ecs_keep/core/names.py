"""A game's own name wins over any built-in one that was added since release 1.0."""

from collections.abc import Iterable

from ecs_keep.core.fields import is_built_in

PREFIX = "ecs_keep:"
"""Before such a component's or system's name, it always means ours."""

_COMPONENTS_OF_1_0 = frozenset(
    (
        *("AnimatedSprite", "Camera", "CharacterBody", "Collider", "Confiner", "Label"),
        *("NavAgent", "NavCost", "NavLink", "NavObstacle", "NavRegion", "Path", "PathFollow"),
        *("Properties", "Slide", "Sprite", "SpriteShape", "StateMachine", "TileMap", "Timer"),
        *("Transform", "Turn"),
    )
)


def yields_name(cls: type) -> bool:
    """Is this a built-in component whose name a game may have taken first?"""
    return is_built_in(cls) and cls.__name__ not in _COMPONENTS_OF_1_0


def class_named(name: str, classes: Iterable[type]) -> type | None:
    """The first of that name, with those that yield theirs coming last."""
    bare, ours = name.removeprefix(PREFIX), None
    for cls in classes:
        if cls.__name__ == bare:
            if yields_name(cls):
                ours = cls
            elif bare == name:
                return cls
    return ours
