"""What a window shows and sends its events to: a game, or the menu."""

from typing import TYPE_CHECKING, Protocol

from ecs_keep.core import Vec2
from ecs_keep.render.view import Area

if TYPE_CHECKING:
    from ecs_keep.render.gpu import Gpu


class Screen(Protocol):
    @property
    def title(self) -> str: ...

    @property
    def fullscreen(self) -> bool: ...

    @property
    def over(self) -> bool:
        """The window should close."""

    def key(self, name: str, down: bool) -> None:
        """A key, or a button of the mouse or a gamepad, by the name that `bind` takes."""

    def text(self, typed: str) -> None:
        """Typed characters, or a backspace."""

    def point(self, pointer: Vec2) -> None:
        """The pointer moved, to so many pixels from the top left."""

    def wheel(self, notches: float) -> None: ...

    def tilt(self, tilt: Vec2) -> None:
        """The left stick moved. Down is positive."""

    def update(self, elapsed: float) -> None: ...

    def draw(self, gpu: "Gpu", screen: Area, scale: float = 1) -> None:
        """`scale` is the desktop's: 2 on a screen whose pixels are half the usual size."""

    def close(self) -> None: ...
