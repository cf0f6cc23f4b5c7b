"""What a node with a sprite shows now, for drawing and for picking."""

from typing import NamedTuple

from ecs_keep.assets.sprite_sheets import region_of
from ecs_keep.components.animation import AnimatedSprite, Animations
from ecs_keep.components.sprites import Sprite
from ecs_keep.core import Crop, Node, Vec2
from ecs_keep.core.inner import components_of
from ecs_keep.runtime.state import State
from ecs_keep.systems.animation.art import Art
from ecs_keep.systems.animation.clips import animations_of
from ecs_keep.systems.animation.playback import frame_on_show

BOX_SIZE = Vec2(16.0, 16.0)
"""Of a sprite with neither a size nor a picture."""

_PLAIN = Sprite()


class Appearance(NamedTuple):
    """One picture to draw. Its colour, flips and layer are the `Sprite`'s."""

    texture: str | None
    """None for a box of colour, which also stands in for missing art."""
    rect: Crop | None
    size: Vec2
    anchor: Vec2
    weight: float = 1.0


def looks_of(state: State, node: Node) -> list[Appearance]:
    """One look, or the outgoing and the incoming one of a cross-fade. It never raises."""
    sprite: Sprite | None = components_of(node).get(Sprite)
    animated: AnimatedSprite | None = components_of(node).get(AnimatedSprite)
    art = state.resource(Art)
    if animated is None:
        return [] if sprite is None else [_still(art, sprite)]
    sprite = sprite or _PLAIN
    source = animated.animations
    clips = source if isinstance(source, Animations) else art.attempt(animations_of, source)
    if clips is None or animated.clip not in clips.clips:
        return [_still(art, sprite)]

    def look(clip: str, number: int, weight: float) -> Appearance:
        frames = clips.clips[clip].frames
        frame = frames[min(number, len(frames) - 1)]
        texture = frame.texture or clips.sheet
        rect = art.attempt(region_of, texture, frame.region, frame.crop) if texture else None
        if rect is not None and animated.frame_size:
            return Appearance(texture, rect, _size_of(rect), frame.pivot, weight)
        return _fitted(sprite, texture, rect, weight)

    fading = animated.fade_left and animated.fade_clip in clips.clips
    if not fading or animated.fade_left > animated.fade_time:
        return [look(animated.clip, frame_on_show(animated), 1.0)]
    outgoing = animated.fade_left / animated.fade_time
    return [
        look(animated.fade_clip, animated.fade_frame, outgoing),
        look(animated.clip, frame_on_show(animated), 1 - outgoing),
    ]


class Reaches:
    """How far from its node a sprite can reach, whichever frame it shows. For picking."""

    def __init__(self, state: State) -> None:
        self._art, self.folder = state.resource(Art), state.assets.folder
        self._frames: dict[int, tuple[Animations, Vec2, float]] = {}

    def of(self, node: Node) -> float | None:
        sprite, animated = components_of(node).get(Sprite), components_of(node).get(AnimatedSprite)
        if sprite is None and animated is None:
            return None
        still, source = _still(self._art, sprite or _PLAIN), animated and animated.animations
        clips = self._art.attempt(animations_of, source) if isinstance(source, str) else source
        if clips is None:
            return _reach(still.size, still.anchor)
        if id(clips) not in self._frames:
            self._frames[id(clips)] = clips, *self._largest(clips)
        _, size, by_pivot = self._frames[id(clips)]
        return max(_reach(still.size, still.anchor), _reach(size, still.anchor), by_pivot)

    def _largest(self, clips: Animations) -> tuple[Vec2, float]:
        size, by_pivot = BOX_SIZE, 0.0
        for frame in (frame for clip in clips.clips.values() for frame in clip.frames):
            texture = frame.texture or clips.sheet
            if rect := texture and self._art.attempt(region_of, texture, frame.region, frame.crop):
                size = Vec2(max(size.x, rect[2]), max(size.y, rect[3]))
                by_pivot = max(by_pivot, _reach(_size_of(rect), frame.pivot))
        return size, by_pivot


def _reach(size: Vec2, anchor: Vec2) -> float:
    return Vec2(size.x * (abs(anchor.x - 0.5) + 0.5), size.y * (abs(anchor.y - 0.5) + 0.5)).length()


def _still(art: Art, sprite: Sprite) -> Appearance:
    texture = sprite.texture
    rect = art.attempt(region_of, texture, sprite.atlas_region, sprite.crop) if texture else None
    return _fitted(sprite, texture, rect, 1.0)


def _fitted(sprite: Sprite, texture: str | None, rect: Crop | None, weight: float) -> Appearance:
    size = sprite.size or (BOX_SIZE if rect is None else _size_of(rect))
    return Appearance(None if rect is None else texture, rect, size, sprite.anchor, weight)


def _size_of(rect: Crop) -> Vec2:
    return Vec2(float(rect[2]), float(rect[3]))
