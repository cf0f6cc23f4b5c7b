"""An LDtk project file: its definitions, and its levels by name."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Raw

from ecs_keep.core import KeepError, Vec2
from ecs_keep.levels.ldtk import model
from ecs_keep.levels.rules import offer
from ecs_keep.levels.sources import Sources, beside, decode, inside

# A word of a tile's custom data, unless it is set to nothing, as in `wall=false` or `"wall": 0`.
_TAG = re.compile(
    r"""(?!true\b)\b[^\W\d][\w-]*+(?!["']?\s*[:=]\s*["']?(?:false|null|no|0)\b(?!\.))""", re.I
)
_UNSET = ("false", "null", "no")
Tags = dict[tuple[int, int], list[str]]


class Project:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.sources = Sources()
        data = self.sources.read(path)
        _check_version(decode(data, model.Header))
        project = decode(data, model.Project)
        self.layers = {layer.uid: layer for layer in project.defs.layers}
        self.entities = {entity.uid: entity for entity in project.defs.entities}
        self._tilesets = {tileset.uid: tileset for tileset in project.defs.tilesets}
        self._tags = {tileset.uid: _tags_by_corner(tileset) for tileset in project.defs.tilesets}
        self._levels: list[tuple[str, model.LevelHeader, Raw]] = []
        self._places: list[Vec2] = []
        only = model.World(world_layout=project.world_layout, levels=project.levels)
        for world in (only, *project.worlds):
            headers: list[model.LevelHeader] = []
            for text in world.levels:
                with inside(f"level {len(self._levels) + 1}"):
                    headers.append(decode(text, model.LevelHeader))
                self._levels.append((world.identifier, headers[-1], text))
            self._places += _places(world.world_layout, headers)
        self.level_names = {header.iid: header.identifier for _, header, _ in self._levels}
        self.origin = Vec2()
        """Where the level that is being read will stand."""

    def level(self, name: str | None, in_world: bool) -> model.Level:
        """By its identifier, or by "World/Level"; None for the first."""
        for (world, header, text), place in zip(self._levels, self._places, strict=True):
            if name not in (None, header.identifier, f"{world}/{header.identifier}"):
                continue
            self.origin = place if in_world else Vec2()
            if header.external_rel_path is None:
                with inside(f'level "{header.identifier}"'):
                    return decode(text, model.Level)
            with inside(file := beside(self.path, header.external_rel_path)):
                return decode(self.sources.read(file), model.Level)
        if name is None:
            raise KeepError("the project has no levels.")
        names = [header.identifier for _, header, _ in self._levels]
        raise KeepError(f'there is no level "{name}".{offer(name, names)}')

    def tileset(self, uid: int) -> tuple[Path | None, int]:
        """A tileset's picture and the side of its tiles. LDtk's own icons have no picture."""
        if uid not in self._tilesets:
            raise KeepError(f"it uses tileset {uid}, which the project does not define.")
        tileset = self._tilesets[uid]
        picture = beside(self.path, tileset.rel_path) if tileset.rel_path else None
        return picture, tileset.tile_grid_size

    def picture(self, uid: int | None) -> Path | None:
        """None for a tileset that has been deleted too."""
        return self.tileset(uid)[0] if uid in self._tilesets else None

    def tags(self, uid: int | None) -> Tags:
        """What `solid` and `costs` may call a tileset's tiles, by their corners in its picture."""
        return {} if uid is None else self._tags.get(uid, {})


def _tags_by_corner(tileset: model.TilesetDef) -> Tags:
    tagged = [(tile, tag.enum_value_id) for tag in tileset.enum_tags for tile in tag.tile_ids]
    for each in tileset.custom_data:
        words = _TAG.findall(each.data)
        tagged += [(each.tile_id, word) for word in words if word.lower() not in _UNSET]
    tags: Tags = {}
    pitch = tileset.tile_grid_size + tileset.spacing
    for tile, word in tagged:
        row, column = divmod(tile, max(tileset.columns, 1))
        corner = tileset.padding + column * pitch, tileset.padding + row * pitch
        tags.setdefault(corner, []).append(f"tag:{word}")
    return tags


def _places(layout: str | None, levels: list[model.LevelHeader]) -> Iterator[Vec2]:
    """A linear world gives its levels no places, and they follow each other."""
    is_across, is_down, reached = layout == "LinearHorizontal", layout == "LinearVertical", Vec2()
    for level in levels:
        yield reached if is_across or is_down else Vec2(float(level.world_x), float(level.world_y))
        reached += (level.px_wid * is_across, level.px_hei * is_down)


def _check_version(header: model.Header) -> None:
    version = header.json_version
    if version is None and header.layer_instances:
        raise KeepError("this is one level's file. Load the .ldtk project, and name the level.")
    if version is None:
        raise KeepError("this is not an LDtk project: it has no jsonVersion.")
    if version.startswith("0."):
        raise KeepError(
            f"LDtk before 1.0 is not supported, and this is from {version}. "
            "Open it in a newer LDtk and save it."
        )
    if not version.startswith("1."):
        raise KeepError(f"it is from LDtk {version}, which is too new. Only 1.x is supported.")
