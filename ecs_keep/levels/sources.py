"""Reads the files of one level, within the limits."""

import codecs
import colorsys
import contextlib
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, TypeAlias, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from ecs_keep.assets.cache import MAX_FILE_BYTES, existing_file, read_bytes
from ecs_keep.assets.json_locations import not_json, place_of_error
from ecs_keep.components.sprites import WHITE
from ecs_keep.core import KeepError, LoadError
from ecs_keep.core.tile_grid import MAX_CELLS

T = TypeVar("T")

MAX_NESTING = 32
CELL_BYTES = 4
_PIECE_BYTES = 2**20
_OBJECT_BYTES_A_CHARACTER = 8

# Bounded, so that no sum or product of them is infinite or overflows an array's integers.
Number: TypeAlias = Annotated[float, msgspec.Meta(ge=-1e9, le=1e9)]
Length: TypeAlias = Annotated[float, msgspec.Meta(ge=0, le=1e9)]
Fraction: TypeAlias = Annotated[float, msgspec.Meta(ge=0, le=1)]
Whole: TypeAlias = Annotated[int, msgspec.Meta(ge=-(10**9), le=10**9)]
Count: TypeAlias = Annotated[int, msgspec.Meta(ge=0, le=10**9)]
Side: TypeAlias = Annotated[int, msgspec.Meta(ge=1, le=10**6)]
HexColor: TypeAlias = Annotated[str, msgspec.Meta(pattern=r"^#?([0-9a-fA-F]{6}|[0-9a-fA-F]{8})?\Z")]
# Some exporters write a flipped tile's top bit as a sign.
Cell: TypeAlias = Annotated[int, msgspec.Meta(ge=-(2**31), lt=2**32)]


class Sources:
    """A level's files. Everything that they unpack to counts against one allowance."""

    def __init__(self) -> None:
        self._bytes_left = MAX_FILE_BYTES
        self._sizes: dict[Path, tuple[int, int] | None] = {}

    def spend(self, size: int) -> None:
        self._bytes_left -= size
        if self._bytes_left < 0:
            raise KeepError(
                f"the level unpacks to more than the limit of {MAX_FILE_BYTES >> 20} MB. "
                "Split it into smaller ones."
            )

    def spend_on_grid(self, columns: int, rows: int) -> None:
        check_cells(columns, rows)
        self.spend(columns * rows * CELL_BYTES)

    def spend_on_copy(self, value: object) -> None:
        """Pay for something that is written once and handed to many, such as a template."""
        self.spend(len(repr(value)) * _OBJECT_BYTES_A_CHARACTER)

    def read(self, path: Path) -> bytes:
        data = read_bytes(path)
        self.spend(len(data))
        return data.removeprefix(codecs.BOM_UTF8)

    def picture_size(self, path: Path) -> tuple[int, int] | None:
        """From the picture's header; None if it is missing or unreadable."""
        from PIL import Image

        if path not in self._sizes:
            try:
                with Image.open(existing_file(path)) as picture:
                    self._sizes[path] = picture.size
            except (LoadError, OSError, ValueError, Image.DecompressionBombError):
                self._sizes[path] = None
        return self._sizes[path]

    def tint(self, picture: Path | None, key: str) -> tuple[int, ...]:
        """White, or where there is no picture a colour that tells one `key` from the next."""
        if picture is not None and self.picture_size(picture):
            return WHITE
        hue, lightness, *_ = zlib.crc32(key.encode()).to_bytes(4)
        shade = colorsys.hls_to_rgb(hue / 256, 0.3 + 0.4 * lightness / 256, 0.25)
        return tuple(round(255 * channel) for channel in shade)


@contextlib.contextmanager
def inside(place: object) -> Iterator[None]:
    """Start the message of any error with this place. A `LoadError` names its own file."""
    try:
        yield
    except LoadError:
        raise
    except (KeepError, msgspec.MsgspecError, UnicodeDecodeError) as error:
        kind = LoadError if isinstance(place, Path) else KeepError
        raise kind(f"{place}: {error}") from None
    except RecursionError:
        raise KeepError(f"{place}: it is nested too deeply.") from None


def decode(data: bytes | msgspec.Raw, model: type[T]) -> T:
    try:
        return msgspec.json.decode(data, type=model, strict=False)
    except msgspec.ValidationError:
        raise
    except msgspec.DecodeError as error:
        line, column = place_of_error(bytes(data), error)
        raise KeepError(f"line {line}, column {column}: {not_json(error)}") from None


def check_cells(columns: int, rows: int) -> None:
    if max(columns, 1) * max(rows, 1) > MAX_CELLS:
        raise KeepError(
            f"{columns:,} by {rows:,} is more than the limit of {MAX_CELLS:,} cells. "
            "Split the level into smaller ones."
        )


def check_nesting(depth: int) -> None:
    if depth > MAX_NESTING:
        raise KeepError(f"groups and custom fields may be nested {MAX_NESTING} deep at most.")


def check_value(value: Any, depth: int = 0) -> Any:
    """A custom field's value, unless it could not be saved."""
    check_nesting(depth)
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            check_value(item, depth + 1)
    elif value != value:
        raise KeepError("a custom field is not a number (NaN).")
    return value


def cells_from_text(text: bytes, columns: int, rows: int) -> NDArray[np.uint32]:
    """Numbers with commas between them, in brackets or not, as a grid."""
    text = text.strip().removeprefix(b"[").removesuffix(b"]").rstrip(b", \t\r\n")
    check_count(text.count(b",") + 1 if text else 0, columns, rows)
    cells = np.empty(columns * rows, np.uint32)
    start = filled = 0
    # A piece at a time, since a Python list takes ten times the memory of the array.
    while start < len(text):
        comma = text.find(b",", start + _PIECE_BYTES)
        end = len(text) if comma < 0 else comma
        try:
            numbers = msgspec.json.decode(b"[%s]" % text[start:end], type=list[Cell], strict=False)
        except msgspec.MsgspecError as error:
            raise KeepError(f"its cells from number {filled:,} on are not whole: {error}") from None
        cells[filled : filled + len(numbers)] = np.array(numbers, np.int64)
        start, filled = end + 1, filled + len(numbers)
    check_count(filled, columns, rows)
    return cells.reshape(rows, columns)


def check_count(count: float, columns: int, rows: int) -> None:
    if count != columns * rows:
        raise KeepError(f"it is {columns} by {rows}, but holds {count:,.12g} cells.")


def beside(file: Path, name: str) -> Path:
    """A file that another one names."""
    return Path(os.path.normpath(file.parent / name.replace("\\", "/")))


def color_of(text: str) -> tuple[int, ...] | None:
    """RGB from "#RRGGBB", RGBA from "#AARRGGBB", and None from nothing."""
    channels = bytes.fromhex(msgspec.convert(text, HexColor).removeprefix("#"))
    return (*channels[-3:], *channels[:-3]) or None


def multiply(*colors: tuple[int, ...] | None, opacity: float = 1.0) -> tuple[int, ...]:
    """One tint that does the work of several."""
    product = [255.0, 255.0, 255.0, 255.0 * opacity]
    for color in colors:
        for index, channel in enumerate(color or ()):
            product[index] *= channel / 255
    rgba = tuple(map(round, product))
    return rgba[:3] if rgba[3] == 255 else rgba
