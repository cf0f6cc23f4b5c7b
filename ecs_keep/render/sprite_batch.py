"""The quads of every drawn node, kept in arrays so that a frame visits only nodes that changed."""

import bisect
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecs_keep.components.animation import AnimatedSprite
from ecs_keep.components.ui import in_ui
from ecs_keep.core import Node, Vec2
from ecs_keep.core.index import Changes
from ecs_keep.core.inner import entity_of, row_of
from ecs_keep.render import quads
from ecs_keep.render.interpolation import Poses
from ecs_keep.render.node_quads import figures
from ecs_keep.render.quads import Quads
from ecs_keep.render.textures import Textures
from ecs_keep.render.view import Area, Lens
from ecs_keep.runtime.state import State
from ecs_keep.systems.physics.shapes import Box
from ecs_keep.systems.ui.layout import has_ui

Rank = tuple[float, float, int]
"""The order of drawing: sort layer, y and entity."""


class Pieces(NamedTuple):
    """Quads in their nodes' own units, with a column for each fact about them."""

    quads: Quads
    entity: NDArray[np.int64]
    transform: NDArray[np.int64]
    layer: NDArray[np.float64]
    on_hud: NDArray[np.bool_]
    sort_offset: NDArray[np.float64]
    leads: NDArray[np.bool_]
    reach: NDArray[np.float32]
    """How far a quad extends from its node."""


class Sorted(NamedTuple):
    """Quads in screen pixels, in the order of drawing, with the columns of their `Rank`."""

    quads: Quads
    layer: NDArray[np.float64]
    y: NDArray[np.float64]
    entity: NDArray[np.int64]

    def count_under(self, rank: Rank) -> int:
        def rank_at(index: int) -> Rank:
            return self.layer.item(index), self.y.item(index), self.entity.item(index)

        return bisect.bisect_left(range(len(self.quads)), rank, key=rank_at)


class Riders(NamedTuple):
    """What moves with the camera. Drawn through a snapped view, it would jitter."""

    rig: Node
    """This node and all under it."""
    at: Vec2
    """And whatever stands here."""
    rounding: Vec2


class SpriteBatch:
    def __init__(self, state: State, pictures: Textures, changes: Changes) -> None:
        self._state, self._pictures, self._changes = state, pictures, changes
        self._animation_was: list[NDArray[Any]] = []
        self._pieces = self._cut([])

    def refresh(self) -> None:
        self._notice_animation()
        if nodes := self._changes.drain():
            stays = np.flatnonzero(~np.isin(self._pieces.entity, [entity_of(n) for n in nodes]))
            pairs: Iterator[Any] = zip(self._pieces, self._cut(nodes), strict=True)
            self._pieces = Pieces(
                *(np.concatenate([old.take(stays, 0), new]) for old, new in pairs)
            )

    def in_view(
        self, poses: Poses, lens: Lens, area: Area, on_hud: bool, riders: Riders | None = None
    ) -> Sorted:
        pieces, chosen = self._pieces, self._shown(on_hud)
        x, y, rotation, scale_x, scale_y = poses.of_rows(pieces.transform[chosen])
        across, down = lens.x + x * lens.scale, lens.y + y * lens.scale
        reach = pieces.reach[chosen] * np.maximum(abs(scale_x), abs(scale_y)) * lens.scale
        near = np.flatnonzero(
            (abs(across - (area.left + area.right) / 2) <= reach + area.width / 2)
            & (abs(down - (area.top + area.bottom) / 2) <= reach + area.height / 2)
        )
        if riders is not None and any(riders.rounding):
            rides = _tops(poses, pieces.transform[chosen[near]], [row_of(riders.rig)]) >= 0
            rides |= (x[near] == riders.at.x) & (y[near] == riders.at.y)
            across[near[rides]] += riders.rounding.x
            down[near[rides]] += riders.rounding.y
        layer, entity = pieces.layer[chosen], pieces.entity[chosen]
        keys: list[NDArray[Any]] = [entity, y + pieces.sort_offset[chosen], layer]
        if (leaders := np.flatnonzero(pieces.leads[chosen])).size:
            ranked_as = _ranked_as(poses, pieces.transform[chosen], leaders)
            keys = [entity, layer, *(key[ranked_as] for key in keys)]
        order = near[np.lexsort([key[near] for key in keys])]
        columns = across, down, rotation, scale_x * lens.scale, scale_y * lens.scale
        batch = pieces.quads.take(chosen[order], 0)
        quads.placed(batch, *(column[order, None].astype(np.float32) for column in columns))
        return Sorted(batch, keys[-1][order], keys[-2][order], keys[-3][order])

    def bounds(self, poses: Poses) -> list[Box]:
        """The box round all that is shown in the world, if anything is."""
        chosen = self._shown(on_hud=False)
        pose = poses.of_rows(self._pieces.transform[chosen])[..., None]
        batch = quads.placed(self._pieces.quads[chosen], *pose)
        batch = batch[np.isfinite(batch).all(axis=1)]
        xs, ys = batch[:, quads.X], batch[:, quads.Y]
        if not len(batch):
            return []
        return [(float(xs.min()), float(ys.min()), float(xs.max()), float(ys.max()))]

    def _shown(self, on_hud: bool) -> NDArray[np.int64]:
        shown = self._state.store.transforms["shown"][self._pieces.transform]
        return np.flatnonzero(shown & (self._pieces.on_hud == on_hud))

    def _notice_animation(self) -> None:
        """Frames and fades advance with no note of the change, so compare their columns."""
        store = self._state.store
        if not store.count(AnimatedSprite):
            return
        table = store.table(AnimatedSprite)
        now = [table["frame"].copy(), table["fade_left"].copy()]
        for column, was in zip(now, self._animation_was, strict=False):
            # Rows past the end of `was` are new, and so were noted anyway.
            differing = np.flatnonzero(column[: len(was)] != was).tolist()
            self._changes.update(node for row in differing if (node := table.nodes[row]))
        self._animation_was = now

    def _cut(self, nodes: list[Node]) -> Pieces:
        rows: list[quads.Row] = []
        facts: list[tuple[float, ...]] = []
        # `Panels` draws what is under a panel.
        for node in itertools.filterfalse(in_ui, nodes) if has_ui(self._state) else nodes:
            for figure in figures(self._state, node, self._pictures) if node.alive else ():
                rows += figure.rows
                facts += [(entity_of(node), row_of(node), *figure[1:])] * len(figure.rows)
        batch = quads.batch(rows)
        entity, row, layer, on_hud, offset, leads = np.array(facts, np.float64).reshape(-1, 6).T
        reach = np.hypot(batch[:, quads.X], batch[:, quads.Y]).max(axis=1)
        return Pieces(
            batch, entity.astype(int), row.astype(int), layer, on_hud > 0, offset, leads > 0, reach
        )


def _ranked_as(
    poses: Poses, rows: NDArray[np.int64], leaders: NDArray[np.int64]
) -> NDArray[np.int64]:
    """For each piece, the one whose rank it takes: its outermost leader, or else itself."""
    tops = _tops(poses, rows, rows[leaders])
    piece_of = np.zeros(len(poses["parent"]), np.int64)
    piece_of[rows[leaders]] = leaders
    return np.where(tops < 0, np.arange(len(rows)), piece_of[tops])


def _tops(poses: Poses, rows: NDArray[np.int64], among: ArrayLike) -> NDArray[np.int64]:
    """For each transform row, the highest of `among` that it is or is under. -1 for none."""
    parents = poses["parent"]
    counts = np.zeros(len(parents), np.bool_)
    counts[np.asarray(among)] = True
    tops, climbing = np.full(len(rows), -1), np.arange(len(rows))
    while len(rows):
        tops[climbing[counts[rows]]] = rows[counts[rows]]
        rows = parents[rows]
        climbing, rows = climbing[rows >= 0], rows[rows >= 0]
    return tops
