"""The `particles` system.

A particle's place and look follow from its age and its seed, so a step only notes who was born.
The renderer works out the rest.
"""

from collections.abc import Iterator
from typing import Annotated, Literal, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from ecs_keep.assets.sprite_sheets import region_of
from ecs_keep.components.particles import MAX_PARTICLES, Particles
from ecs_keep.core import BuiltIn, FileName, KeepError, Node, Vec2, about, checked, checker
from ecs_keep.core.fields import Rgba
from ecs_keep.core.inner import components_of, row_of
from ecs_keep.runtime.problem import Problem, problem
from ecs_keep.runtime.resource import SavedResource
from ecs_keep.runtime.state import State, state_of
from ecs_keep.runtime.verb import verb
from ecs_keep.systems.particle_kernels import (
    COUNT,
    STYLE,
    Emitters,
    births,
    keep_living,
    with_puffs,
)
from ecs_keep.systems.spatial.records import transforms_of

_Finite: TypeAlias = Annotated[float, about("")]
_Count: TypeAlias = Annotated[int, about("", ge=0, le=2**53)]
_SOME = msgspec.Meta(min_length=1)
_check_count = checker(int, about("", ge=0, le=MAX_PARTICLES))


class Style(msgspec.Struct, BuiltIn, frozen=True):
    """The fields of `Particles` that a particle keeps from its birth."""

    lifetime: Annotated[float, about("", gt=0)]
    speed: _Finite
    variation: _Finite
    spread: _Finite
    area: Vec2
    gravity: Vec2
    drag: _Finite
    colors: Annotated[tuple[Rgba, ...], _SOME]
    sizes: Annotated[tuple[_Finite, ...], _SOME]
    texture: FileName | None
    atlas_region: str
    blend: Literal["alpha", "add"]
    sort_layer: int


class PuffsData(msgspec.Struct, BuiltIn):
    total: _Count = 0
    styles: list[Style] = []
    puffs: list[tuple[_Count, _Count, _Count, _Count, float, float, float]] = []


class Puffs(SavedResource[PuffsData], saved_as="particles", data=PuffsData):
    ends_with_scene = True

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.rows: NDArray[np.float64] = np.zeros((0, 7))
        """The living puffs, oldest first."""
        self.styles: dict[Style, int] = {}
        self._lifetimes = np.zeros(0)
        self._total = 0
        self._changed = self.watch(Particles)
        self._table = state.store.table(Particles)
        self._table.add_column("style", np.int64, 0)

    def advance(self) -> None:
        state = self.state
        living = keep_living(self.rows, self._lifetimes, state.step_number, state.dt)
        self.rows, emitters = self.rows[:living], self._table.named[Emitters]
        shown = state.store.transforms["shown"]
        rows, counts = births(self._table.rows(), emitters, shown, state.dt)
        if len(rows):
            self.emit(rows, counts)

    def emit(self, rows: NDArray[np.int64], counts: NDArray[np.float64]) -> None:
        """Add a puff for each of these rows of the `Particles` table."""
        self._refresh_styles()
        state, emitters = self.state, self._table.named[Emitters]
        scene = emitters, self._table["style"], transforms_of(state), state.step_number
        self.rows, self._total = with_puffs(self.rows, self._total, rows, counts, *scene)

    def snapshot(self) -> PuffsData:
        styles, rows = self.in_use()
        puffs = [(int(a), int(b), int(c), int(d), x, y, z) for a, b, c, d, x, y, z in rows.tolist()]
        return PuffsData(self._total, styles, puffs)

    def restore(self, data: PuffsData) -> None:
        rows = np.array(data.puffs, np.float64).reshape(-1, 7)
        if (rows[:, STYLE] >= len(data.styles)).any() or rows[:, COUNT].sum() > MAX_PARTICLES:
            raise KeepError("the particles are damaged. Remove them.")
        numbers = np.array([self._number(style) for style in data.styles], np.float64)
        rows[:, STYLE] = numbers[rows[:, STYLE].astype(int)]
        self.rows, self._total = rows, data.total

    def in_use(self) -> tuple[list[Style], NDArray[np.float64]]:
        """The styles of the living, oldest first, and the puffs with their numbers in that list."""
        known, rows = list(self.styles), self.rows.copy()
        old, numbers = rows[:, STYLE].astype(int), np.zeros(len(known))
        used = old[np.sort(np.unique(old, return_index=True)[1])].tolist()
        numbers[used] = range(len(used))
        rows[:, STYLE] = numbers[old]
        return [known[number] for number in used], rows

    def _refresh_styles(self) -> None:
        # A field that is assigned in every step would pile up styles for ever.
        if len(self.styles) > 2 * (len(self.rows) + self.state.store.count(Particles)) + 64:
            styles, self.rows = self.in_use()
            self.styles = {style: number for number, style in enumerate(styles)}
            self._lifetimes = np.array([style.lifetime for style in styles])
            self._changed.update(node for node, _ in self.state.store.all(Particles))
        for node in self._changed.drain() if self._changed else ():
            if (emitter := components_of(node).get(Particles)) is not None:
                style = Style(*(getattr(emitter, name) for name in Style.__struct_fields__))
                self._table.cells["style"][row_of(emitter)] = self._number(style)

    def _number(self, style: Style) -> int:
        if style not in self.styles:
            self.styles[style] = len(self.styles)
            self._lifetimes = np.append(self._lifetimes, style.lifetime)
        return self.styles[style]


def particles(state: State) -> None:
    puffs = state.resources.get(Puffs)
    if state.store.count(Particles) or (puffs is not None and len(puffs.rows)):
        state.resource(Puffs).advance()


def problems(state: State) -> Iterator[Problem]:
    for node, emitter in state.store.all(Particles):
        try:
            if emitter.texture is not None:
                region_of(state.assets, emitter.texture, emitter.atlas_region)
        except KeepError as error:
            yield problem(node, f"its Particles will be drawn as flat colour: {error}")


@verb
def burst_particles(node: Node, count: int) -> None:
    """Have this node's `Particles` throw out so many at once."""
    count = checked(_check_count, count, "burst_particles: the count", node)
    rows = np.array([row_of(node[Particles])])
    state_of(node).resource(Puffs).emit(rows, np.array([float(count)]))
