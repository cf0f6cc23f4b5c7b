"""Builds the pictures, and their .meta and .anim files: python -m ecs_keep.demos.art.build

Each table in source/*.toml is a drawing, a character to a pixel. Its keys are:

pixels    The rows. Drawings side by side become name_1, name_2 and so on.
like      Start from an earlier table's drawings instead; `frame` picks one of them.
swap      Replace colours.
size      Pad it on the right and below to [width, height].
mirror    Flip it left to right.
unfold    It is the left half ("across"), or the top left quarter (true).
outline   Draw a dark line round it.
shadow    Put a patch of shade under it.
"""

import json
import tomllib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from ecs_keep.demos.art.skyline import skyline

HERE = Path(__file__).parent
DRAWINGS = ("floors", "walls", "figures", "props", "town")
CLEAR, INK, SHADE = ".", "k", "x"
SHEET_WIDTH, GAP = 256, 2

Drawing = NDArray[np.str_]
Region = tuple[int, int, int, int]


def read_source(name: str) -> dict[str, Any]:
    return tomllib.loads((HERE / "source" / f"{name}.toml").read_text("utf-8"))


def read_frames(name: str, pixels: str) -> list[Drawing]:
    lines = [line.split() for line in pixels.splitlines()]
    for number, line in enumerate(lines, 1):
        if [len(row) for row in line] != [len(row) for row in lines[0]]:
            raise ValueError(f"[{name}]: row {number} is not as wide as the first.")
    return [np.array([list(row) for row in rows]) for rows in zip(*lines, strict=True)]


def outlined(drawing: Drawing) -> Drawing:
    filled = np.pad(drawing != CLEAR, 1)
    beside = filled[:-2, 1:-1] | filled[2:, 1:-1] | filled[1:-1, :-2] | filled[1:-1, 2:]
    return np.where(beside & (drawing == CLEAR), INK, drawing)


def shadowed(drawing: Drawing) -> Drawing:
    """With an ellipse of shade behind its lowest rows."""
    height, width = drawing.shape
    y, x = np.indices(drawing.shape) + 0.5
    depth = max(width / 8, 2)
    patch = np.hypot((x - width / 2) / (width * 0.42), (y - height + depth) / depth) <= 1
    return np.where(patch & (drawing == CLEAR), SHADE, drawing)


def finished(drawing: Drawing, table: dict[str, Any]) -> Drawing:
    swap = table.get("swap", {})
    drawing = np.array([[swap.get(pixel, pixel) for pixel in row] for row in drawing])
    if "size" in table:
        width, height = table["size"]
        spare = (0, height - drawing.shape[0]), (0, width - drawing.shape[1])
        drawing = np.pad(drawing, spare, constant_values=CLEAR)
    if table.get("mirror"):
        drawing = np.fliplr(drawing)
    if unfold := table.get("unfold"):
        drawing = np.hstack([drawing, np.fliplr(drawing)])
        if unfold != "across":
            drawing = np.vstack([drawing, np.flipud(drawing)])
    if table.get("outline"):
        drawing = outlined(drawing)
    return shadowed(drawing) if table.get("shadow") else drawing


def drawn_pictures() -> dict[str, Image.Image]:
    palette = {key: ImageColor.getcolor(rgb, "RGBA") for key, rgb in read_source("palette").items()}
    palette[CLEAR] = (0, 0, 0, 0)
    frames_of: dict[str, list[Drawing]] = {}
    pictures = {}
    for source in DRAWINGS:
        for name, table in read_source(source).items():
            frames = (
                frames_of[table["like"]] if "like" in table else read_frames(name, table["pixels"])
            )
            if "frame" in table:
                frames = [frames[table["frame"] - 1]]
            frames_of[name] = frames = [finished(frame, table) for frame in frames]
            for number, frame in enumerate(frames, 1):
                colors = np.array([[palette[pixel] for pixel in row] for row in frame], np.uint8)
                pictures[f"{name}_{number}" if len(frames) > 1 else name] = Image.fromarray(colors)
    return pictures


def light(strength: NDArray[np.float64], bands: int) -> Image.Image:
    """White, with `strength` from 0 to 1 as its opacity, in a few flat bands."""
    pixels = np.full((*strength.shape, 4), 255, np.uint8)
    pixels[..., 3] = np.ceil(strength.clip(0, 1) * bands) * (255 // bands)
    return Image.fromarray(pixels)


def wedge() -> Image.Image:
    """What a guard sees, with its tip in the middle of the left side."""
    y, x = np.indices((154, 112)) + 0.5
    distance, angle = np.hypot(x, y - 77), np.arctan2(y - 77, x)
    # The brighter part ends at 64, where a suspicious guard gives chase.
    return light((abs(angle) <= 0.6) * ((distance <= 64) * 0.5 + (distance <= 112) * 0.5), bands=2)


def glow() -> Image.Image:
    y, x = np.indices((48, 48)) + 0.5
    return light(1 - np.hypot(x - 24, y - 24) / 24, bands=3)


def firelight() -> Image.Image:
    """A glow that stops at the top of the wall that its fire is on."""
    return glow().crop((0, 16, 48, 48))


def pack(pictures: dict[str, Image.Image]) -> tuple[Image.Image, dict[str, Region]]:
    """Lay the pictures on shelves, tallest first."""
    regions: dict[str, Region] = {}
    x = y = bottom = 0
    for name, picture in sorted(pictures.items(), key=lambda item: -item[1].height):
        if x + picture.width > SHEET_WIDTH:
            x, y = 0, bottom + GAP
        regions[name] = (x, y, *picture.size)
        x, bottom = x + picture.width + GAP, max(bottom, y + picture.height)
    sheet = Image.new("RGBA", (SHEET_WIDTH, bottom))
    for name, region in regions.items():
        sheet.paste(pictures[name], region[:2])
    return sheet, regions


def write_listing(path: Path, head: dict[str, str], key: str, entries: dict[str, Any]) -> None:
    """JSON with one entry to a line."""
    lines = ",\n".join(f'  "{name}": {json.dumps(entry)}' for name, entry in entries.items())
    start = "".join(f'"{name}": "{value}", ' for name, value in head.items())
    path.write_text(f'{{{start}"{key}": {{\n{lines}\n}}}}\n', "utf-8")


def build(folder: Path) -> None:
    lights = {"wedge": wedge(), "glow": glow(), "firelight": firelight()}
    sheet, regions = pack(drawn_pictures() | lights)
    sheet.save(folder / "sheet.png", optimize=True)
    write_listing(folder / "sheet.png.meta", {}, "regions", dict(sorted(regions.items())))
    for name, table in read_source("clips").items():
        frames_of = table.pop("clips")
        clips = {clip: table | {"frames": frames} for clip, frames in frames_of.items()}
        write_listing(folder / f"{name}.anim", {"sheet": "sheet.png"}, "clips", clips)
    skyline().save(folder / "skyline.png", optimize=True)


if __name__ == "__main__":
    build(HERE)
