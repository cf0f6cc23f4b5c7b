"""Shows the workings of a scene: maps, routes, obstacles, links, paths, colliders and states."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecs_keep.components import (
    CharacterBody,
    Collider,
    NavAgent,
    NavLink,
    NavObstacle,
    Path,
    SpriteShape,
)
from ecs_keep.core import Node, Vec2, fields_of
from ecs_keep.core.curves import curve_through
from ecs_keep.core.inner import entity_of, is_shown, parent_of
from ecs_keep.devtools import theme
from ecs_keep.devtools.nav_debug_draw import draw_cells, draw_counts, maps_in_use
from ecs_keep.devtools.widgets import ROW, SMALL, Color, Ui
from ecs_keep.render.draw_list import DrawList
from ecs_keep.render.interpolation import Poses
from ecs_keep.render.view import Area, View
from ecs_keep.rgs_compiler.types import CURRENT_STATE
from ecs_keep.runtime.state import State
from ecs_keep.systems.agents.verbs import route_left
from ecs_keep.systems.physics.shapes import Circle, box_polygon, centered_box, collider_shape
from ecs_keep.systems.scripts import state_names
from ecs_keep.systems.scripts.classes import ScriptComponent

ROUTE = (255, 232, 96)
AGENT = (255, 255, 255, 190)
OBSTACLE = (255, 150, 60)
LINK = (232, 120, 255)
PATH = (90, 226, 255)
WALL = (110, 255, 140)
AREA = (60, 200, 190)
BODY = (150, 180, 255)
_SHADOW = (16, 10, 20, 150)

_TAG_DROP = 14
_MOST_TAGS = _MOST_ROUTES = 200
"""Of the agents in view. More would hide the scene, and slow it."""


def draw_overlay(state: State, marks: DrawList, view: View, poses: Poses, scale: float = 1) -> None:
    overlay = _Overlay(state, marks, view, poses)
    maps = maps_in_use(state)
    for nav_map in maps:
        draw_cells(nav_map, marks, view)
    overlay.shapes()
    overlay.paths()
    overlay.obstacles()
    overlay.links()
    overlay.agents()
    ui = Ui(marks=marks, scale=scale)
    overlay.states(ui)
    draw_counts(maps, ui, ui.in_points(view.area))


class _Overlay:
    def __init__(self, state: State, marks: DrawList, view: View, poses: Poses) -> None:
        self._store, self._marks, self._view, self._poses = state.store, marks, view, poses
        self._width = 2 if view.world.scale >= 2 else 1

    def shapes(self) -> None:
        outlines: dict[Color, list[Sequence[Vec2]]] = {WALL: [], AREA: [], BODY: []}
        for node, collider in self._store.all(Collider):
            if is_shown(node):
                shape, color = collider_shape(node, collider), WALL if collider.solid else AREA
                if isinstance(shape, Circle):
                    self._rings([shape.center], [shape.radius], color)
                else:
                    outlines[color].append(shape.corners)
        for node, outline in self._store.all(SpriteShape):
            if is_shown(node) and outline.collide:
                outlines[WALL].append(self._curve(node, outline))
        for node, body in self._store.all(CharacterBody):
            outlines[BODY].append(box_polygon(centered_box(self._at(node), body.size)).corners)
        for ink, chains in outlines.items():
            self._chains(chains, ink)

    def paths(self) -> None:
        for node, path in self._store.all(Path):
            self._chains([self._curve(node, path)], PATH)
            self._dots([*map(self._poses.of(node).to_world, path.points)], PATH)

    def obstacles(self) -> None:
        for enabled, color in ((False, (*OBSTACLE, 90)), (True, OBSTACLE)):
            found = [pair for pair in self._store.all(NavObstacle) if pair[1].enabled == enabled]
            radii = [obstacle.radius for _, obstacle in found]
            self._rings([self._at(node) for node, _ in found], radii, color)

    def links(self) -> None:
        for node, link in self._store.all(NavLink):
            start, end = map(self._poses.of(node).to_world, (link.start, link.end))
            chains = [[start, end], self._arrowhead(start, end)]
            if link.two_way:
                chains.append(self._arrowhead(end, start))
            self._chains(chains, LINK if link.enabled else (*LINK, 90))

    def agents(self) -> None:
        table = self._store.table(NavAgent)
        rows = table.rows()
        centers, radii = self._poses.of_rows(table["transform"][rows])[:2].T, table["radius"][rows]
        left, top, right, bottom = self._view.seen()
        reach = radii[:, None]
        seen = ((centers + reach >= (left, top)) & (centers - reach <= (right, bottom))).all(axis=1)
        self._rings(centers[seen & (radii > 0)], radii[seen & (radii > 0)], AGENT, width=1)
        # Those out of view come last, since their routes may still cross it.
        walking = np.flatnonzero(table["moving"][rows])
        walking = walking[np.argsort(~seen[walking], kind="stable")][:_MOST_ROUTES]
        routes, crosses = [], []
        for index in walking.tolist():
            node = table.nodes[rows[index]]
            assert node is not None
            walker = parent_of(node) if node[NavAgent].moves == "parent" else node
            routes.append([self._at(walker or node), *route_left(node)])
            crosses += self._cross(routes[-1][-1] if routes[-1][1:] else node[NavAgent].target)
        self._chains(routes + crosses, ROUTE)

    def states(self, ui: Ui) -> None:
        """A tag under each node whose script has states."""
        scripted = (
            cls
            for cls in self._store.indexes
            if issubclass(cls, ScriptComponent) and CURRENT_STATE in fields_of(cls)
        )
        nodes = {node for cls in scripted for node, _ in self._store.all(cls)}
        tags = (
            (at / ui.scale, " ".join(names))
            for node in sorted(nodes, key=entity_of)
            if (names := state_names(node)) and is_shown(node)
            if self._view.area.holds(at := self._view.world.to_pixels(self._at(node)))
        )
        for (x, y), text in itertools.islice(tags, _MOST_TAGS):
            width = round(SMALL.width(text)) + 8
            tag = Area(round(x - width / 2), round(y) + _TAG_DROP, width, ROW)
            ui.fill(tag, theme.PANEL)
            ui.text(text, tag, theme.ACCENT, SMALL, align=0.5)

    def _at(self, node: Node) -> Vec2:
        return self._poses.of(node).to_world((0, 0))

    def _curve(self, node: Node, line: Path | SpriteShape) -> list[Vec2]:
        corners = curve_through(line.points, line.closed, line.smooth).corners
        return [*map(self._poses.of(node).to_world, corners)]

    def _arrowhead(self, start: Vec2, end: Vec2) -> list[Vec2]:
        back = (start - end).normalized() * (12 / self._view.world.scale)
        return [end + back.rotated(0.5), end, end + back.rotated(-0.5)]

    def _cross(self, at: Vec2) -> list[list[Vec2]]:
        arm = 3.5 * self._width / self._view.world.scale
        return [[at - slant, at + slant] for slant in (Vec2(arm, arm), Vec2(arm, -arm))]

    def _chains(self, chains: Iterable[Sequence[Vec2]], color: Color) -> None:
        legs = [(*start, *end) for chain in chains for start, end in itertools.pairwise(chain)]
        starts, ends = self._pixels(legs).reshape(-1, 2, 2).swapaxes(0, 1)
        if self._width > 1:  # A dark edge, to stand out on any art.
            self._marks.lines(starts, ends, _SHADOW, self._width + 2)
        self._marks.lines(starts, ends, color, self._width)

    def _rings(self, centers: ArrayLike, radii: ArrayLike, color: Color, width: int = 0) -> None:
        reach = np.multiply(radii, self._view.world.scale)
        self._marks.rings(self._pixels(centers), reach, color, width or self._width)

    def _dots(self, centers: Sequence[Vec2], color: Color) -> None:
        radius = 2.5 * self._width
        self._marks.rings(self._pixels(centers), np.full(len(centers), radius), color, radius)

    def _pixels(self, points: ArrayLike) -> NDArray[np.float64]:
        x, y, scale = self._view.world
        pixels: NDArray[np.float64] = np.reshape(points, (-1, 2)) * scale + np.array([x, y])
        return pixels
