"""Finds the picture and properties of each of a map's tiles."""

import bisect
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from ecs_keep.core import Crop, KeepError, Vec2
from ecs_keep.levels.sources import beside, color_of, inside
from ecs_keep.levels.tiled import model
from ecs_keep.levels.tiled.documents import parse
from ecs_keep.levels.tiled.properties import TiledSources, true_names

FLIP_X, FLIP_Y, TRANSPOSE = 1 << 31, 1 << 30, 1 << 29
ID_BITS = (1 << 28) - 1

_BUILT_IN = (":/", "qrc:")
"""Where Tiled's own tilesets are, which only its automapping rules use."""
_HELD = 1e9
"""Seconds: longer than any game is played."""
_NO_INFO = model.TileInfo()


class Art(NamedTuple):
    """The picture of one tile."""

    texture: Path | None
    crop: Crop
    color: tuple[int, ...]
    color_key: tuple[int, ...] | None

    @property
    def size(self) -> Vec2:
        return Vec2(float(self.crop[2]), float(self.crop[3]))


class Tileset:
    """A sheet cut into a grid, or a collection of pictures."""

    def __init__(self, data: model.Tileset, file: Path, sources: TiledSources) -> None:
        self.data, self._file, self._sources = data, file, sources
        tiles = data.tiles
        self._infos = tiles if isinstance(tiles, dict) else {tile.id: tile for tile in tiles}
        properties = {number: info.properties for number, info in self._infos.items()}
        self.values: dict[int, dict[str, Any]] = {}
        for number, given in (properties | data.tileproperties).items():
            with inside(f"tile {number}"):
                self.values[number] = sources.values_of(given)
        self._arts: dict[int, Art] = {}
        self._columns, self._count = self._measure() if data.image else (0, 0)

    def info(self, number: int) -> model.TileInfo:
        return self._infos.get(number, _NO_INFO)

    def frames(self, number: int) -> list[tuple[int, float]]:
        """The tile numbers of an animation, each with its seconds. One with none ends it."""
        frames = self.info(number).animation
        self._sources.spend_on_copy(frames)
        last = next((at for at, frame in enumerate(frames) if not frame.duration), len(frames))
        return [(frame.tileid, frame.duration / 1000 or _HELD) for frame in frames[: last + 1]]

    def names(self, number: int) -> list[str]:
        """What `solid` and `costs` may call a tile."""
        kind = self.info(number).type or self.info(number).class_
        return [*true_names(self.values.get(number, {})), *[f"class:{kind}"] * bool(kind)]

    def art(self, number: int) -> Art:
        if number not in self._arts:
            self._arts[number] = self._cut(number)
        return self._arts[number]

    def _cut(self, number: int) -> Art:
        data, info = self.data, self.info(number)
        owner: model.Picture = data
        if info.image:
            owner, crop = info, self._part_of_picture(info)
        elif number < self._count:
            row, column = divmod(number, self._columns)
            x = data.margin + column * (data.tilewidth + data.spacing)
            y = data.margin + row * (data.tileheight + data.spacing)
            crop = x, y, data.tilewidth, data.tileheight
        else:
            raise KeepError(f'tileset "{data.name}" has no tile {number}. Erase it in Tiled.')
        picture = beside(self._file, owner.image)
        tint = self._sources.tint(picture, f"{data.name}{number}")
        key = color_of(owner.transparentcolor)
        return Art(picture, crop, tint, key and key[:3])

    def _part_of_picture(self, info: model.TileInfo) -> Crop:
        """A tile that was the whole of its picture still is, if that has been resized since."""
        then = self._size(info) or (self.data.tilewidth, self.data.tileheight)
        crop = info.x, info.y, max(info.width or then[0], 1), max(info.height or then[1], 1)
        now = self._sources.picture_size(beside(self._file, info.image))
        return (0, 0, *now) if now and crop == (0, 0, *then) else crop

    def fit(self, art: Art, box: Vec2) -> tuple[Vec2, Vec2]:
        """The size at which a picture is drawn in a box, and how far it is off centre."""
        x, y = box.x / art.size.x, box.y / art.size.y
        size = box
        if self.data.fillmode == "preserve-aspect-fit":
            x = y = min(x, y)
            size = art.size * x
        return size, Vec2(self.data.tileoffset.x * x, self.data.tileoffset.y * y)

    def _size(self, owner: model.Picture) -> tuple[int, int] | None:
        if owner.imagewidth and owner.imageheight:
            return owner.imagewidth, owner.imageheight
        return self._sources.picture_size(beside(self._file, owner.image))

    def _measure(self) -> tuple[int, int]:
        """A sheet's columns and tiles, which older files do not give."""
        data = self.data
        if not (data.tilewidth and data.tileheight):
            raise KeepError("it has a picture, but no tilewidth or no tileheight.")
        size = self._size(data)
        if size is None:
            return max(data.columns, 1), data.tilecount or ID_BITS
        columns, rows = (
            max((length - data.margin + data.spacing) // (side + data.spacing), 1)
            for length, side in zip(size, (data.tilewidth, data.tileheight), strict=True)
        )
        return data.columns or columns, max(data.tilecount, columns * rows)


class Tilesets:
    """The tilesets of one map or template, by global tile id."""

    def __init__(
        self,
        entries: Iterable[model.Tileset],
        file: Path,
        sources: TiledSources,
        opened: dict[Path, Tileset],
    ) -> None:
        self.all: list[Tileset] = []
        self._firsts: list[int] = []
        for entry in sorted(entries, key=lambda entry: entry.firstgid):
            if entry.source.startswith(_BUILT_IN):
                continue
            if entry.source:
                path = beside(file, entry.source)
                opened[path] = tileset = opened.get(path) or _open(path, sources)
            else:
                with inside(f'tileset "{entry.name}"'):
                    tileset = Tileset(entry, file, sources)
            self.all.append(tileset)
            self._firsts.append(entry.firstgid)

    def find(self, gid: int) -> tuple[Tileset, int]:
        """The tileset of a global id, and the tile's number in it."""
        index = bisect.bisect_right(self._firsts, gid & ID_BITS) - 1
        if index < 0:
            raise KeepError(f"tile {gid & ID_BITS} is in no tileset.")
        return self.all[index], (gid & ID_BITS) - self._firsts[index]


def _open(path: Path, sources: TiledSources) -> Tileset:
    with inside(path):
        document = parse(sources.read(path))
        if document(model.Header).type not in ("", "tileset"):
            raise KeepError("it is used as a tileset, but is not one.")
        data = document(model.Tileset)
        if data.source:
            raise KeepError(f'a tileset file cannot stand for another, "{data.source}".')
        return Tileset(data, path, sources)
