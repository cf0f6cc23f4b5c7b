"""The parts of a picture: its `.meta` file, and grids of cells."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, TypeAlias

import msgspec

from ecs_keep.assets.cache import Assets, read_picture
from ecs_keep.assets.json_reader import json_file, misfit
from ecs_keep.core import Crop, LoadError, suggest

MAX_CELLS = 100_000
"""The regions that one `.meta` file names, or the frames of one `.anim` file."""

Count: TypeAlias = Annotated[int, msgspec.Meta(ge=0)]
Length: TypeAlias = Annotated[int, msgspec.Meta(ge=1)]
Size: TypeAlias = tuple[int, int]
Rect: TypeAlias = tuple[Count, Count, Length, Length]
Cell: TypeAlias = Count | tuple[Count, Count]
"""Its number in reading order from 0, or its column and row."""


class Picture(NamedTuple):
    """How a component names a picture, or a part of one."""

    texture: str | None
    region: str = ""
    crop: Crop | None = None


class Run(msgspec.defstruct("Ends", [("from", Cell), ("to", Cell)])):  # type: ignore[misc]
    """A class body cannot declare "from", which Python keeps for itself."""


class Grid(msgspec.Struct):
    cell: tuple[Length, Length]
    margin: Count = 0
    spacing: Count = 0


class MetaFile(msgspec.Struct):
    version: Literal[1] = 1
    regions: Mapping[str, Rect] = {}
    grid: Grid | None = None
    cells: Mapping[str, Cell | Run] = {}


class Atlas(NamedTuple):
    regions: dict[str, Crop]
    runs: dict[str, list[str]]
    """For each run of cells, the names of its regions."""


def region_of(
    assets: Assets, texture: str, atlas_region: str = "", crop: Crop | None = None
) -> Crop:
    """The pixels that a component names: its crop, else its region, else the whole picture."""
    size = assets.picture(texture).size
    if crop is not None:
        if complaint := _overhang(crop, size):
            raise LoadError(f"{assets.path(texture)}: the crop {complaint}")
        return crop
    if not atlas_region:
        return 0, 0, *size
    regions = assets.load(texture, read_atlas).regions
    if atlas_region not in regions:
        hint = suggest(atlas_region, regions)
        meta = meta_path(assets.path(texture))
        raise LoadError(f'{meta}: there is no region "{atlas_region}".{hint}')
    return regions[atlas_region]


def meta_path(picture: Path) -> Path:
    return Path(f"{picture}.meta")


def read_atlas(picture: Path) -> Atlas:
    """The named regions of a picture, from the `.meta` file beside it."""
    with json_file(meta_path(picture), MetaFile) as meta:
        size = read_picture(picture).size
        for name, rect in meta.regions.items():
            if complaint := _overhang(rect, size):
                raise misfit(f".regions[{name!r}]", complaint)
        atlas = Atlas(dict(meta.regions), {})
        for name, cells in meta.cells.items():
            if meta.grid is None:
                raise misfit(".cells", 'needs a grid, as in "grid": {"cell": [16, 16]}.')
            room = MAX_CELLS - len(atlas.regions)
            _name_cells(atlas, name, cells, cut(meta.grid, size, cells, f".cells[{name!r}]", room))
        return atlas


def cut(grid: Grid, size: Size, cells: Cell | Run, place: str, room: int) -> list[Crop]:
    """The rectangles of a cell or a run, which may count downwards. `room` is the most to give."""
    width, height = grid.cell
    across, down = width + grid.spacing, height + grid.spacing
    columns = max(0, (size[0] - grid.margin + grid.spacing) // across)
    rows = max(0, (size[1] - grid.margin + grid.spacing) // down)

    def number_of(cell: Cell) -> int:
        row, column = divmod(cell, columns or 1) if isinstance(cell, int) else cell[::-1]
        if column >= columns or row >= rows:
            extent = f"{columns} columns and {rows} rows, counted from 0"
            raise misfit(place, f"is off the grid, which has {extent}.")
        return row * columns + column

    ends = msgspec.structs.astuple(cells) if isinstance(cells, Run) else (cells, cells)
    first, last = map(number_of, ends)
    if abs(last - first) >= room:
        raise misfit(place, f"takes the file past the limit of {MAX_CELLS:,} cells.")
    step = 1 if last >= first else -1
    places = (divmod(number, columns) for number in range(first, last + step, step))
    return [
        (grid.margin + column * across, grid.margin + row * down, width, height)
        for row, column in places
    ]


def _name_cells(atlas: Atlas, name: str, cells: Cell | Run, rects: list[Crop]) -> None:
    names = [name]
    if isinstance(cells, Run):
        names = atlas.runs[name] = [f"{name}_{number}" for number in range(len(rects))]
    for region, rect in zip(names, rects, strict=True):
        if region in atlas.regions:
            raise misfit(f".cells[{name!r}]", f'makes a second region "{region}". Rename one.')
        atlas.regions[region] = rect


def _overhang(rect: Crop, size: Size) -> str:
    """What is wrong with a rectangle as a part of a picture, if anything."""
    x, y, width, height = rect
    if x + width <= size[0] and y + height <= size[1]:
        return ""
    return (
        f"{list(rect)} reaches outside the picture, which is {size[0]} by {size[1]}. "
        "The numbers are x, y, width and height."
    )
