"""The demo scenes. Each is a module with a `build(world)`, imported only when it is wanted."""

import importlib
from typing import NamedTuple


class Demo(NamedTuple):
    """One entry of the catalogue."""

    name: str
    caption: str
    keys: str
    module: str = ""
    """That of its scene, if it is not the one of its name."""
    front: str = ""
    """A module that a player meets first, with a title screen."""

    @property
    def scene(self) -> str:
        """The module that its name stands for on the command line."""
        return f"{__name__}.{self.front or self.module or self.name}"

    def build(self, world: object) -> None:
        importlib.import_module(f"{__name__}.{self.module or self.name}").build(world)


_WALK = "Arrows or WASD: walk"
_SNEAK = f"{_WALK}   E: use"
_WATCH = "F2: show the workings"

DEMOS = {
    demo.name: demo
    for demo in (
        Demo("rat", "A rat bolts along rows and columns when you come near.", _WALK),
        Demo("companion", "A friend follows you, and stops when you do.", _WALK),
        Demo("turret", "A turret turns to the nearest target that it can see.", _WALK),
        Demo("ghost", "A ghost drifts after you, straight through the walls.", _WALK),
        Demo("pen", "Sheep wander round each other, and dislike the mud.", _WATCH),
        Demo("yard", "A cart does its round, and a gate opens to let it by.", _WATCH),
        Demo("keep", "Steal the treasure from under the guards' noses.", _SNEAK, front="keep_game"),
        Demo("heist", "The keep's bare simulation: no menus, fog or music.", _SNEAK, "keep"),
        Demo(
            "crowd", "Thousands cross a town, and nobody collides.", "Click: gather   Space: wall"
        ),
        Demo(
            "battle",
            "A thousand a side.",
            "Drag: choose   Right click: send   Space: formation   E: build",
        ),
        Demo("chase", "Only the goblin fits through the gap.", "Click: run   Space: door"),
    )
}
"""Every demo by name, in the order that they are listed."""

GALLERY = ("rat", "companion", "turret", "ghost", "pen", "yard")
"""The small ones, each of which shows one idea."""
