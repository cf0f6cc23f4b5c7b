"""`ecs-keep pack`: loose pictures become one sheet and one clip."""

import argparse
import io
import json
import re
from pathlib import Path

from PIL import Image

from ecs_keep.assets.cache import read_picture, write_whole
from ecs_keep.components.animation import DEFAULT_FPS
from ecs_keep.core import Crop, KeepError
from ecs_keep.core.terminal import say
from ecs_keep.systems.animation.clips import FASTEST

GAP = 2
MAX_SIDE = 8192


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pictures", metavar="PICTURE", nargs="+", type=Path, help="the frames")
    parser.add_argument(
        "--name", metavar="N", required=True, type=_name, help="write N.png and N.anim"
    )
    parser.add_argument("--fps", type=_rate, default=DEFAULT_FPS, help="frames a second (12)")
    parser.add_argument("--no-loop", action="store_true", help="hold the last frame")
    parser.add_argument("--out", metavar="DIR", type=Path, default=Path(), help="where to write")


def run(arguments: argparse.Namespace) -> int:
    sheet_file, clip_file = (arguments.out / f"{arguments.name}.{end}" for end in ("png", "anim"))
    files = sorted(arguments.pictures, key=_name_order)
    pictures = [read_picture(file) for file in files]
    if sheet_file.resolve() in map(Path.resolve, files):
        raise KeepError(
            f"{sheet_file} is one of the pictures, and the sheet would replace it. "
            "Leave it out, or give another --name or --out."
        )
    places = _lay_out(pictures)
    sheet = _draw(pictures, places)
    try:
        arguments.out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise KeepError(f"{arguments.out}: cannot make the folder: {error.strerror}.") from None
    sheet.save(encoded := io.BytesIO(), "PNG")
    write_whole(sheet_file, encoded.getvalue())
    clip = {"fps": arguments.fps, "loop": not arguments.no_loop}
    write_whole(clip_file, _anim_text(arguments.name, clip, places).encode())
    say(f"Wrote {sheet_file} ({sheet.width} by {sheet.height}) and {clip_file}.")
    return 0


def _name_order(file: Path) -> tuple[list[str | int], Path]:
    """As a person would sort them: walk_2 comes before walk_10."""
    parts = re.split(r"(\d+)", file.stem.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], file


def _lay_out(pictures: list[Image.Image]) -> list[Crop]:
    """Side by side, starting a new row only where the sheet would grow too wide."""
    places, x, y, bottom = [], 0, 0, 0
    for width, height in (picture.size for picture in pictures):
        if x + width > MAX_SIDE:
            x, y = 0, bottom + GAP
        if width > MAX_SIDE or y + height > MAX_SIDE:
            raise KeepError(f"They do not fit the largest sheet, {MAX_SIDE} by {MAX_SIDE} pixels.")
        places.append((x, y, width, height))
        x, bottom = x + width + GAP, max(bottom, y + height)
    return places


def _draw(pictures: list[Image.Image], places: list[Crop]) -> Image.Image:
    right = max(x + width for x, _, width, _ in places)
    bottom = max(y + height for _, y, _, height in places)
    sheet = Image.new("RGBA", (1 << (right - 1).bit_length(), 1 << (bottom - 1).bit_length()))
    for picture, place in zip(pictures, places, strict=True):
        sheet.paste(picture, place[:2])
    return sheet


def _anim_text(name: str, clip: dict[str, object], places: list[Crop]) -> str:
    """JSON with a frame to a line, for people to edit."""
    frames = [{"crop": place} for place in places]
    file = {"version": 1, "sheet": f"{name}.png", "clips": {name: clip | {"frames": frames}}}
    text = json.dumps(file, indent=2, ensure_ascii=False)
    one_line = re.sub(
        r'\{\n +"crop": \[[^]]*\]\s+\}', lambda frame: json.dumps(json.loads(frame[0])), text
    )
    return one_line + "\n"


def _name(text: str) -> str:
    if not text.isprintable() or not text.strip(".") or Path(text).name != text:
        raise argparse.ArgumentTypeError(f"{text!r} is no plain name; a folder goes in --out")
    return text


def _rate(text: str) -> float:
    try:
        if 1 / FASTEST <= float(text) <= FASTEST:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of frames a second, such as 12")
