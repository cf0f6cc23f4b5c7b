"""Draws one frame of a world: the scene, its drawers, the overlay and the HUD."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from ecs_keep.components.navigation import NavRegion
from ecs_keep.core import Node
from ecs_keep.render.canvas import ViewCanvas
from ecs_keep.render.draw_list import DrawList
from ecs_keep.render.interpolation import Poses
from ecs_keep.render.node_quads import DRAWN
from ecs_keep.render.panels import Panels
from ecs_keep.render.sprite_batch import SpriteBatch
from ecs_keep.render.textures import Textures
from ecs_keep.render.tile_maps import TileMaps
from ecs_keep.render.view import Area, View, camera_view, framing_view
from ecs_keep.runtime.state import Resource, State
from ecs_keep.systems.cameras import active_camera
from ecs_keep.systems.physics.shapes import Box, centered_box

if TYPE_CHECKING:
    from ecs_keep.render.gpu import Gpu

Overlay = Callable[[State, DrawList, View, Poses], object]


class Renderer(Resource):
    """As a resource, it starts afresh when the scene is changed or restored."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        pictures = Textures(state.assets)
        self._textures, changes = pictures, self.watch(*DRAWN)
        self._sprites = SpriteBatch(state, pictures, changes)
        self._panels = Panels(state, pictures, changes)
        self._tile_maps = TileMaps(state, pictures)
        self._framed: Box | None = None
        self.nodes_drawn = 0

    def view(self, screen: Area, poses: Poses) -> View:
        if (found := active_camera(self.state)) is None:
            # Framed once, or the view would lurch whenever something moved.
            self._framed = self._framed or self._bounds(poses)
            return framing_view(self._framed or (0, 0, 0, 0), screen)
        node, camera = found
        return camera_view(self.state, camera, poses.of(node).to_world((0, 0)), screen)

    @np.errstate(over="ignore", invalid="ignore")  # What is absurdly far or large is not drawn.
    def paint(
        self,
        gpu: "Gpu",
        screen: Area,
        poses: Poses,
        overlay: Overlay | None = None,
        scene_only: bool = False,
        followed: Node | None = None,
    ) -> View:
        self._sprites.refresh()
        view = self.view(screen, poses)
        if followed is not None:
            view = view.centered_on(poses.of(followed).to_world((0, 0)))
        self._panels.prepare(view)
        self._sprites.refresh()
        gpu.clear(screen, view.background)
        self._paint_scene(gpu, view, poses)
        if scene_only:
            return view
        marks = DrawList()
        canvas = ViewCanvas(self.state, self._textures, marks, view, poses)
        canvas.call_drawers(over_hud=False)
        if overlay:
            overlay(self.state, marks, view, poses)
        marks.add(self._sprites.in_view(poses, view.hud, view.area, on_hud=True).quads)
        self._panels.draw(marks, view)
        canvas.call_drawers(over_hud=True)
        gpu.draw(marks.finish(), view.area)
        return view

    def _paint_scene(self, gpu: "Gpu", view: View, poses: Poses) -> None:
        figures = self._sprites.in_view(poses, view.world, view.area, on_hud=False)
        done = 0
        for rank, tiles in self._tile_maps.in_view(poses, view):
            under = figures.count_under(rank)
            gpu.draw(figures.quads[done:under], view.area)
            gpu.draw(tiles, view.area)
            done = under
        gpu.draw(figures.quads[done:], view.area)
        self.nodes_drawn = int(np.count_nonzero(np.diff(figures.entity, prepend=0)))

    def _bounds(self, poses: Poses) -> Box | None:
        regions = self.state.store.all(NavRegion)
        boxes = [
            *self._sprites.bounds(poses),
            *self._tile_maps.bounds(poses),
            *(centered_box(node.global_position, region.size) for node, region in regions),
        ]
        if not boxes:
            return None
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return min(lefts), min(tops), max(rights), max(bottoms)
