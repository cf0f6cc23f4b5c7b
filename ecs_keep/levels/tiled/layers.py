"""Makes the nodes of a Tiled map, a layer at a time."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ecs_keep.components.properties import Properties
from ecs_keep.components.sprites import WHITE, Sprite
from ecs_keep.core import KeepError, Vec2
from ecs_keep.levels.drafts import Draft
from ecs_keep.levels.grids import Lattice, layer_draft, level_draft
from ecs_keep.levels.outlines import Outline, give_ground, hide
from ecs_keep.levels.rules import PLAIN, Ground, Rules
from ecs_keep.levels.sources import beside, check_nesting, color_of, inside, multiply
from ecs_keep.levels.tiled import model
from ecs_keep.levels.tiled.cells import box_of, cells_of, chunks_of
from ecs_keep.levels.tiled.documents import parse
from ecs_keep.levels.tiled.objects import Objects
from ecs_keep.levels.tiled.properties import TiledSources, flag_names, true_names
from ecs_keep.levels.tiled.shapes import TileShape
from ecs_keep.levels.tiled.tiles import TileMaps
from ecs_keep.levels.tiled.tilesets import Tileset, Tilesets


class Layer(NamedTuple):
    """A layer, with all that it inherits from its groups."""

    data: model.Layer
    names: tuple[str, ...] = ()
    """Its groups' and its own."""
    offset: Vec2 = Vec2()
    tint: tuple[int, ...] = WHITE
    visible: bool = True
    values: dict[str, Any] = {}  # noqa: RUF012
    classes: tuple[str, ...] = ()

    @property
    def place(self) -> str:
        return f'layer "{"/".join(self.names)}"'

    @property
    def aliases(self) -> list[str]:
        """What `solid` and `costs` may call it."""
        return [*self.names, *true_names(self.values), *self.classes]

    def properties(self, size: Vec2) -> Properties:
        number = self.data.id
        return Properties(size=size, values=self.values, id="" if number is None else str(number))


def read_map(path: Path, rules: Rules, by_shapes: bool = False) -> Draft:
    sources = TiledSources(path)
    with inside(path):
        return _MapReader(path, _open(path, sources), rules, sources, by_shapes).root()


def _open(path: Path, sources: TiledSources) -> model.Map:
    document = parse(sources.read(path))
    header = document(model.Header)
    if header.type in ("tileset", "template"):
        raise KeepError(f"this is a {header.type}. Load a map that uses it.")
    if not header.orientation:
        raise KeepError("this is not a Tiled map: it has no orientation.")
    if str(header.version).partition(".")[0] not in ("", "0", "1"):
        raise KeepError(f"its format, {header.version}, is too new. Only 1.x is supported.")
    if header.orientation != "orthogonal":
        name = "staggered isometric" if header.orientation == "staggered" else header.orientation
        raise KeepError(f"{name} maps are not supported, only orthogonal ones.")
    return document(model.Map)


def _flattened(
    layers: Iterable[model.Layer], group: Layer, sources: TiledSources
) -> Iterator[Layer]:
    """Every layer and group, from the bottom up."""
    for data in layers:
        check_nesting(len(group.names))
        with inside(f'layer "{data.name}"'):
            sources.spend_on_copy(group.values)
            values = group.values | sources.values_of(data.properties)
        layer = Layer(
            data,
            (*group.names, data.name),
            group.offset + Vec2(data.offsetx, data.offsety),
            multiply(group.tint, color_of(data.tintcolor), opacity=data.opacity),
            group.visible and data.visible,
            values,
            (*group.classes, f"class:{data.class_}"),
        )
        yield layer
        yield from _flattened(data.layers, layer, sources)


class _MapReader:
    def __init__(
        self, path: Path, data: model.Map, rules: Rules, sources: TiledSources, by_shapes: bool
    ) -> None:
        self._path, self._data, self._rules, self._sources = path, data, rules, sources
        self._cell = Vec2(float(data.tilewidth), float(data.tileheight))
        opened: dict[Path, Tileset] = {}
        tilesets = Tilesets(data.tilesets, path, sources, opened)
        self._tile_maps = TileMaps(self._cell, tilesets, rules, sources, by_shapes)
        self._by_shapes = by_shapes
        self._walls: list[Draft] = []
        self._objects = Objects(path, tilesets, sources, opened)
        self._outlines: list[Outline] = []
        self._painted: list[Lattice] = []
        self._names = [
            name for each in tilesets.all for v in each.values.values() for name in flag_names(v)
        ]

    def root(self) -> Draft:
        data, top = self._data, Layer(model.Layer(type="group"))
        layers = list(_flattened(data.layers, top, self._sources))
        for layer in layers:
            self._names += [*flag_names(layer.values), *layer.classes]
            if layer.data.type == "tilelayer":
                with inside(layer.place):
                    self._sources.spend_on_grid(*box_of(chunks_of(layer.data, data))[2:])
        # Pictures come last, since they may repeat over an area that the tiles decide.
        drafts: dict[int, Draft] = {}
        for kind, make in (
            ("tilelayer", self._tile_layer),
            ("objectgroup", self._object_layer),
            ("imagelayer", self._image_layer),
        ):
            for order, layer in enumerate(layers):
                if layer.data.type == kind:
                    with inside(layer.place):
                        drafts[order] = make(layer)
        self._rules.check(
            [*(layer.data.name for layer in layers), *self._names, *self._tile_maps.names]
        )
        area, size = self._area()
        return level_draft(
            self._path.stem,
            Properties(size=size, values=self._sources.values_of(data.properties)),
            area,
            color_of(data.backgroundcolor),
            [*(drafts[order] for order in sorted(drafts)), *self._walls],
            self._outlines,
            self._sources,
        )

    def _area(self) -> tuple[Lattice, Vec2]:
        """An infinite map reaches as far as its tiles."""
        area = Lattice(Vec2(), self._cell, self._data.width, self._data.height)
        if not self._painted:
            return area, area.size
        corners = [each.corner + at for each in self._painted for at in (Vec2(), each.size)]
        first, last = (Vec2(*map(end, zip(*corners, strict=True))) for end in (min, max))
        return area._replace(corner=first), last - first

    def _tile_layer(self, layer: Layer) -> Draft:
        chunks = chunks_of(layer.data, self._data)
        cells, (left, top, _, _) = cells_of(layer.data, chunks), box_of(chunks)
        is_cropped = self._data.infinite and bool(cells.any())
        if is_cropped:
            columns, rows = (np.flatnonzero(cells.any(axis)).tolist() for axis in (0, 1))
            cells = cells[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].copy()
            left, top = left + columns[0], top + rows[0]
        corner = Vec2((left + layer.data.x) * self._cell.x, (top + layer.data.y) * self._cell.y)
        lattice = Lattice(layer.offset + corner, self._cell, cells.shape[1], cells.shape[0])
        if is_cropped:
            self._painted.append(lattice)
        whole, shaped = self._grounds(layer, layer.aliases, self._tile_maps.names)
        made = self._tile_maps.make(layer.data.name, cells, whole, shaped, layer.tint)
        self._add_walls(layer, [(shape.moved(lattice.corner), on) for shape, on in made.walls])
        self._names += [f"shapes:{name}" for name in layer.names if made.has_shapes]
        draft = layer_draft(layer.data.name, lattice, made.tile_map, layer.visible)
        draft.components.append(layer.properties(lattice.size))
        return draft

    def _object_layer(self, layer: Layer) -> Draft:
        draft = Draft(layer.data.name, [layer.properties(Vec2())])
        walls: list[tuple[TileShape, Ground]] = []
        for number, data in enumerate(layer.data.objects, 1):
            with inside(f"object {data.id or number}"):
                made = self._objects.make(data, layer.offset, layer.tint)
                thing, properties, points, names, shapes = made
                self._names += [*flag_names(properties.values), *names]
                self._names += [f"shapes:{name}" for name in layer.names if shapes]
                ground = self._rules.of([*layer.aliases, *names])
                if properties.shape == "tile" and (shapes or self._rules.of(names) == PLAIN):
                    ground, shaped = self._grounds(layer, [*layer.aliases, *names])
                    walls += [(each, shaped) for each in shapes if thing.visible]
                self._outlines += give_ground(thing, properties, points, layer.data.name, ground)
            thing.depth = data.y if layer.data.draworder == "topdown" else 0.0
            draft.children.append(thing)
        self._add_walls(layer, walls)
        if not layer.visible:
            hide(draft)
        return draft

    def _grounds(
        self, layer: Layer, names: list[str], parts: Iterable[str] = ()
    ) -> tuple[Ground, Ground]:
        """The ground of a tile's whole box, and that of its collision shapes."""
        shapes = [f"shapes:{name}" for name in layer.names]
        if self._by_shapes:
            return PLAIN, self._rules.of([*names, *shapes], parts)
        return self._rules.of(names, parts), self._rules.of(shapes)

    def _add_walls(self, layer: Layer, walls: list[tuple[TileShape, Ground]]) -> None:
        """They have a node of their own, which is neither hidden nor stretched with the layer."""
        holder = Draft(f"{layer.data.name} shapes", [])
        for shape, ground in walls:
            wall, properties, points = shape.wall()
            self._outlines += give_ground(wall, properties, points, layer.data.name, ground)
            holder.children += [wall] * ground.solid
        self._walls += [holder] * bool(holder.children)

    def _image_layer(self, layer: Layer) -> Draft:
        data = layer.data
        draft = Draft(data.name, [], layer.offset + Vec2(data.x, data.y), visible=layer.visible)
        size = Vec2()
        if data.image:
            picture = beside(self._path, data.image)
            stated = data.imagewidth or self._cell.x, data.imageheight or self._cell.y
            size = Vec2(*map(float, self._sources.picture_size(picture) or stated))
            key = color_of(data.transparentcolor)
            sprite = Sprite(
                texture=picture,
                size=size,
                anchor=(0, 0),
                color=multiply(self._sources.tint(picture, data.name), layer.tint),
                color_key=key and key[:3],
            )
            if data.repeatx or data.repeaty:
                self._repeat(sprite, draft.position, size, (data.repeatx, data.repeaty))
            draft.components.append(sprite)
        draft.components.append(layer.properties(size))
        return draft

    def _repeat(self, sprite: Sprite, at: Vec2, step: Vec2, axes: tuple[bool, bool]) -> None:
        """Grow a sprite by whole pictures until it spans the level along those axes."""
        area, extent = self._area()
        size, anchor = list(step), [0.0, 0.0]
        for axis in (0, 1):
            if axes[axis]:
                before = math.ceil((at[axis] - area.corner[axis]) / step[axis])
                after = math.ceil((area.corner[axis] + extent[axis] - at[axis]) / step[axis])
                count = max(before + after, 1)
                size[axis], anchor[axis] = count * step[axis], before / count
        sprite.draw_mode, sprite.size, sprite.anchor = "tiled", size, anchor
