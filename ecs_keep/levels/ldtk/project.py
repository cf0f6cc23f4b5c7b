"""An LDtk project file: its definitions, and its levels by name."""

from pathlib import Path

from msgspec import Raw

from ecs_keep.core import KeepError
from ecs_keep.levels.ldtk import model
from ecs_keep.levels.rules import offer
from ecs_keep.levels.sources import Sources, beside, decode, inside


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
        self._levels: list[tuple[str, model.LevelHeader, Raw]] = []
        for world in (model.World(levels=project.levels), *project.worlds):
            for text in world.levels:
                with inside(f"level {len(self._levels) + 1}"):
                    self._levels.append((world.identifier, decode(text, model.LevelHeader), text))
        self.level_names = {header.iid: header.identifier for _, header, _ in self._levels}

    def level(self, name: str | None) -> model.Level:
        """By its identifier, or by "World/Level"; None for the first."""
        for world, header, text in self._levels:
            if name not in (None, header.identifier, f"{world}/{header.identifier}"):
                continue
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
