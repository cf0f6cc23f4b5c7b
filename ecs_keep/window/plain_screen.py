"""A game on the screen as its players get it, with none of the tools."""

from typing import TYPE_CHECKING

from ecs_keep.core import Vec2
from ecs_keep.render.renderer import Renderer
from ecs_keep.render.view import Area
from ecs_keep.window.session import Session
from ecs_keep.world import state_in

if TYPE_CHECKING:
    from ecs_keep.render.gpu import Gpu


class PlainScreen:
    """A `Screen`."""

    def __init__(self, session: Session) -> None:
        self.session = session

    @property
    def title(self) -> str:
        return "ecs-keep" if self.session.scene is None else self.session.scene.name

    @property
    def fullscreen(self) -> bool:
        return self.session.world.fullscreen

    @property
    def over(self) -> bool:
        return self.session.over

    def key(self, name: str, down: bool) -> None:
        self.session.controls.key(name, down)

    def text(self, typed: str) -> None:
        pass

    def point(self, pointer: Vec2) -> None:
        self.session.controls.pointer = pointer

    def wheel(self, notches: float) -> None:
        self.session.controls.wheel += notches

    def tilt(self, tilt: Vec2) -> None:
        self.session.controls.tilt = tilt

    def update(self, elapsed: float) -> None:
        self.session.advance(elapsed)

    def draw(self, gpu: "Gpu", screen: Area, scale: float = 1) -> None:
        renderer = self._renderer(scale)
        self.session.controls.view = renderer.paint(gpu, screen, self.session.poses())

    def close(self) -> None:
        self.session.close()

    def _renderer(self, scale: float) -> Renderer:
        renderer = state_in(self.session.world).resource(Renderer)
        renderer.density = max(int(scale), 1)
        return renderer
