"""Finds the art that a scene names and does not have."""

import functools
from collections.abc import Iterable, Iterator

from ecs_keep.assets.cache import Assets
from ecs_keep.assets.sprite_sheets import Picture, region_of
from ecs_keep.components.animation import AnimatedSprite, Animations, StateMachine
from ecs_keep.components.sprites import Sprite, SpriteShape
from ecs_keep.components.tiles import TileMap
from ecs_keep.core import KeepError, Node, suggest
from ecs_keep.runtime.problem import Problem, problem
from ecs_keep.runtime.state import State
from ecs_keep.systems.animation.clips import animations_of, pictures_in
from ecs_keep.systems.animation.graphs import graph_of


def problems(state: State) -> Iterator[Problem]:
    assets, store = state.assets, state.store

    @functools.cache
    def fault_in(picture: Picture) -> str:
        if picture.texture is None:
            named = picture.region or picture.crop
            return f"it names the part {named!r} of no picture. Name the file too." if named else ""
        try:
            region_of(assets, picture.texture, picture.region, picture.crop)
        except KeepError as error:
            return str(error)
        return ""

    def missing(node: Node, holder: str, pictures: Iterable[Picture]) -> Iterator[Problem]:
        for fault in dict.fromkeys(filter(None, map(fault_in, pictures))):
            yield problem(node, f"{holder} will be drawn as flat colour: {fault}")

    for node, sprite in store.all(Sprite):
        picture = Picture(sprite.texture, sprite.atlas_region, sprite.crop)
        yield from missing(node, "its Sprite", [picture])
    for node, shape in store.all(SpriteShape):
        edges = (Picture(edge.texture, edge.atlas_region) for edge in shape.edges)
        yield from missing(node, "an edge of its SpriteShape", edges)
    for node, tile_map in store.all(TileMap):
        tiles = (Picture(tile.texture, tile.atlas_region, tile.crop) for tile in tile_map.tileset)
        yield from missing(node, "some of its tiles", tiles)
    for node, machine in store.all(StateMachine):
        yield from _machine_problems(assets, node, machine)
    for node, animated in store.all(AnimatedSprite):
        try:
            animations = animations_of(assets, animated.animations)
        except KeepError as error:
            yield problem(node, f"its AnimatedSprite will not play: {error}")
        else:
            frames = (picture for _, picture in pictures_in(animations))
            yield from missing(node, "some of its frames", frames)
            yield from _missing_clips(assets, node, animated, animations)


def _machine_problems(assets: Assets, node: Node, machine: StateMachine) -> Iterator[Problem]:
    if machine.graph is None:
        yield problem(node, "its StateMachine will do nothing. Give it a graph.")
        return
    try:
        graph_of(assets, machine.graph)
    except KeepError as error:
        yield problem(node, f"its StateMachine will not run: {error}")


def _missing_clips(
    assets: Assets, node: Node, animated: AnimatedSprite, animations: Animations
) -> Iterator[Problem]:
    wanted = {"its AnimatedSprite": animated.clip}
    machine = node.get(StateMachine)
    if machine is not None and machine.graph is not None:
        try:
            clips = graph_of(assets, machine.graph).clips
        except KeepError:
            return  # Told as the machine's problem, and it leaves the clips unknown.
        wanted = {f'its state "{name}"': clip for name, clip in clips.items()}
    for who, clip in wanted.items():
        if clip not in animations.clips:
            hint = suggest(clip, animations.clips) or " Give the AnimatedSprite its animations."
            yield problem(node, f'{who} will not animate, as there is no clip "{clip}".{hint}')
