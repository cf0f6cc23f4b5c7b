"""Draws one frame of a world: the scene, its drawers, the overlay and the HUD."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from ecs_keep.components.animation import AnimatedSprite
from ecs_keep.components.navigation import NavRegion
from ecs_keep.components.sprites import Sprite
from ecs_keep.core import Node
from ecs_keep.core.hierarchy import ancestors
from ecs_keep.render import quads
from ecs_keep.render.canvas import ViewCanvas
from ecs_keep.render.draw_list import DrawList
from ecs_keep.render.interpolation import Poses
from ecs_keep.render.node_quads import DRAWN
from ecs_keep.render.panels import Panels
from ecs_keep.render.particles import particle_layers
from ecs_keep.render.screen_effects import fade_over, shake_offset
from ecs_keep.render.senses import FogPictures, wedges
from ecs_keep.render.sprite_batch import Riders, SpriteBatch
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
        self._fogs = FogPictures(state)
        self._framed: Box | None = None
        self.nodes_drawn = 0
        self.density = 1
        """Whole pixels in one of the desktop's points."""

    def view(self, screen: Area, poses: Poses) -> View:
        if (found := active_camera(self.state)) is None:
            # Framed once, or the view would lurch whenever something moved.
            self._framed = self._framed or self._bounds(poses)
            return framing_view(self._framed or (0, 0, 0, 0), screen, self.density)
        node, camera = found
        if camera.focus is None:
            return camera_view(
                self.state, camera, poses.of(node).to_world((0, 0)), screen, self.density
            )
        at = camera.focus - camera.last_move * self._lag(poses)
        return camera_view(self.state, camera, at, screen, self.density)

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
        if self._panels.prepare(view):
            self._sprites.refresh()
        gpu.clear(screen, view.background)
        steady, view = view, view.shifted(shake_offset(self.state))
        self._paint_scene(gpu, view, poses)
        if scene_only:
            return steady
        marks = DrawList()
        canvas = ViewCanvas(self.state, self._textures, marks, view, poses)
        canvas.call_drawers(over_hud=False)
        if overlay:
            overlay(self.state, marks, view, poses)
        marks.add(self._sprites.in_view(poses, view.hud, view.area, on_hud=True).quads)
        self._panels.draw(marks, view)
        canvas.call_drawers(over_hud=True)
        gpu.draw(marks.finish(), view.area)
        gpu.draw(fade_over(self.state, screen), screen)
        return steady  # A shake does not move the pointer.

    def _paint_scene(self, gpu: "Gpu", view: View, poses: Poses) -> None:
        riders = _riders(self.state, view, poses)
        figures = self._sprites.in_view(poses, view.world, view.area, False, riders)
        specks = particle_layers(self.state, self._textures, view.world, self._lag(poses))
        others = self._tile_maps.in_view(poses, view)
        others += [((layer, math.inf, 0), batch) for layer, batch in specks.items()]
        cones = wedges(self.state, poses, view)
        others += [((layer, -math.inf, 0), batch) for layer, batch in cones.items()]
        batches, done = [], 0
        for rank, batch in sorted(others, key=lambda pair: pair[0]):
            under = figures.count_under(rank)
            batches += [figures.quads[done:under], batch]
            done = under
        gpu.draw(quads.joined([*batches, figures.quads[done:]]), view.area)
        gpu.draw(self._fogs.in_view(poses, view), view.area)
        self.nodes_drawn = int(np.count_nonzero(np.diff(figures.entity, prepend=0)))

    def _lag(self, poses: Poses) -> float:
        return 0 if self.state.paused else poses.lag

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


def _riders(state: State, view: View, poses: Poses) -> Riders | None:
    """A camera follows the nearest node at or above it that has a sprite."""
    if (found := active_camera(state)) is None:
        return None
    node = found[0]
    drawn = (
        each for each in (node, *ancestors(node)) if each.get(Sprite) or each.get(AnimatedSprite)
    )
    rig = next(drawn, node if any(node.position) else node.parent or node)
    return Riders(rig, poses.of(node).to_world((0, 0)), view.rounding)
