"""The gallery: a list of the demos, with a picture of the chosen one."""

import functools
from typing import TYPE_CHECKING, Literal

from ecs_keep.core import Vec2
from ecs_keep.demos import DEMOS
from ecs_keep.devtools import theme
from ecs_keep.devtools.widgets import Color, Ui
from ecs_keep.render.interpolation import Poses
from ecs_keep.render.renderer import Renderer
from ecs_keep.render.view import Area
from ecs_keep.scenes import find_scene
from ecs_keep.text.blocks import Block
from ecs_keep.text.faces import PIXEL_FACE
from ecs_keep.window.game_screen import GameScreen
from ecs_keep.window.session import Session
from ecs_keep.world import World, state_in

if TYPE_CHECKING:
    from ecs_keep.render.gpu import Gpu
    from ecs_keep.window.audio import Sounds

# The layout, on a page that is scaled to the window.
_PAGE = Vec2(1280, 720)
_FIRST_ENTRY = Area(28, 132, 232, 48)
_PICTURE = Area(288, 32, 960, 540)

_NAMES = tuple(DEMOS)
_MOVES = {"up": -1, "w": -1, "pad_up": -1, "down": 1, "s": 1, "pad_down": 1}
_STARTS = ("enter", "space", "pad_a", "pad_start")
_LEAVES = ("escape", "pad_back")
_HELP = "↑ ↓ choose     Enter: play     Esc: back"
_TOOLS = "F1: inspect     F2: overlay     F3: profile     F5: restart     F6: pause"


class GalleryScreen:
    """A `Screen`, which hands everything on to a demo while one is being played."""

    def __init__(self, sounds: "Sounds | None" = None) -> None:
        self.over = False
        self.game: GameScreen | None = None
        self._sounds = sounds
        self._chosen = 0
        self._starting: Literal["asked", "announced"] | None = None
        self._previews: dict[str, World] = {}
        self._pointer: Vec2 | None = None
        self._ui = Ui()
        self._page, self._scale = Area(0, 0, 0, 0), 1.0

    @property
    def title(self) -> str:
        return "ecs-keep" if self.game is None else self.game.title

    @property
    def fullscreen(self) -> bool:
        return self.game is not None and self.game.fullscreen

    def key(self, name: str, down: bool) -> None:
        if self.game is not None:
            if down and name in _LEAVES and not (self.game.is_typing or self.game.wants(name)):
                self.close()
            else:
                self.game.key(name, down)
        elif down and self._starting is None:
            self._press(name)

    def text(self, typed: str) -> None:
        if self.game is not None:
            self.game.text(typed)

    def point(self, pointer: Vec2) -> None:
        self._pointer = pointer
        if self.game is not None:
            self.game.point(pointer)
        elif self._starting is None:
            under = (index for index in range(len(_NAMES)) if self._entry(index).holds(pointer))
            self._chosen = next(under, self._chosen)

    def wheel(self, notches: float) -> None:
        if self.game is not None:
            self.game.wheel(notches)

    def tilt(self, tilt: Vec2) -> None:
        if self.game is not None:
            self.game.tilt(tilt)

    def update(self, elapsed: float) -> None:
        if self.game is not None:
            self.game.update(elapsed)
            if self.game.over:
                self.close()
        elif self._starting == "announced":
            self._starting = None
            self.game = GameScreen(Session(find_scene(_NAMES[self._chosen]), self._sounds))
            if self._pointer is not None:
                self.game.point(self._pointer)

    def draw(self, gpu: "Gpu", screen: Area, scale: float = 1) -> None:
        if self.game is not None:
            self.game.draw(gpu, screen, scale)
            return
        self._scale = min(screen.width / _PAGE.x, screen.height / _PAGE.y)
        self._page = screen.centered(*map(round, _PAGE * self._scale))
        self._ui = Ui()
        gpu.clear(screen, theme.BACKDROP)
        self._draw_list()
        self._draw_preview(gpu)
        gpu.draw(self._ui.marks.finish(), screen)

    def close(self) -> None:
        """End the demo in play, if there is one."""
        if self.game is not None:
            self.game.close()
        self.game = None

    def _press(self, name: str) -> None:
        if name in _MOVES:
            self._chosen = (self._chosen + _MOVES[name]) % len(_NAMES)
        elif name in _STARTS:
            self._start(self._chosen)
        elif name.isdecimal() and 0 < int(name) <= len(_NAMES):
            self._start(int(name) - 1)
        elif name == "mouse_left" and self._pointer is not None:
            self._ui.click(self._pointer)
        elif name == "escape":
            self.over = True

    def _start(self, index: int) -> None:
        # A first run compiles for some seconds, so a frame that says so is shown before it.
        self._chosen, self._starting = index, "asked"

    def _draw_list(self) -> None:
        ui = self._ui
        self._write("ecs-keep", (30, 34), theme.WELL, 48)
        self._write("ecs-keep", (30, 28), theme.ACCENT, 48)
        self._write("games that find their way", (32, 88), theme.DIM, 16)
        for index, name in enumerate(_NAMES):
            entry, is_chosen = self._entry(index), index == self._chosen
            ui.button(entry, functools.partial(self._start, index))
            if is_chosen:
                ui.fill(entry, theme.CHOSEN)
                ui.fill(entry.cut_left(round(4 * self._scale))[0], theme.ACCENT)
            top = _FIRST_ENTRY.top + index * _FIRST_ENTRY.height
            self._write(str(index + 1), (60, top + 18), theme.FAINT, 16, align=1)
            self._write(name, (72, top + 12), theme.ACCENT if is_chosen else theme.TEXT, 24)
        ui.fill(self._placed(Area(32, 668, 1216, 2)), theme.RAISED)
        self._write(_HELP, (32, 684), theme.DIM, 16)
        self._write(_TOOLS, (1248, 684), theme.FAINT, 16, align=1)

    def _draw_preview(self, gpu: "Gpu") -> None:
        demo, picture = DEMOS[_NAMES[self._chosen]], self._placed(_PICTURE)
        if demo.name not in self._previews:
            world = self._previews[demo.name] = find_scene(demo.name).new_world()
            world.run_system("path_follow")  # To place followers. A whole step might compile.
        state = state_in(self._previews[demo.name])
        if picture.width and picture.height:
            state.resource(Renderer).paint(
                gpu, picture, Poses(state.store.transforms), scene_only=True
            )
        self._ui.button(picture, functools.partial(self._start, self._chosen))
        self._ui.outline(picture.inset(-4, -4), theme.RAISED, 4)
        self._write(demo.caption, (_PICTURE.left, 594), theme.TEXT, 24)
        self._write(demo.keys, (_PICTURE.left, 632), theme.ACCENT, 16)
        if self._starting is not None:
            self._starting = "announced"
            self._ui.fill(picture, (*theme.WELL, 190))
            self._write("Getting ready…", (768, 266), theme.TEXT, 32, align=0.5)
            self._write("A first run may compile for a minute.", (768, 316), theme.DIM, 16, 0.5)

    def _entry(self, index: int) -> Area:
        top = _FIRST_ENTRY.top + index * _FIRST_ENTRY.height
        return self._placed(_FIRST_ENTRY._replace(top=top))

    def _placed(self, area: Area) -> Area:
        left, top, width, height = (round(number * self._scale) for number in area)
        return Area(self._page.left + left, self._page.top + top, width, height)

    def _write(
        self, text: str, at: tuple[int, int], color: Color, size: int, align: float = 0
    ) -> None:
        place = self._placed(Area(*at, 0, 0))[:2]
        self._ui.marks.write(
            Block(PIXEL_FACE, text, size, Vec2(align, 0)), place, color, self._scale
        )
