"""Unpacks a Tiled layer's cells."""

import base64
import binascii
import io
import zlib

import numpy as np
import zstandard
from numpy.typing import NDArray

from ecs_keep.core import KeepError
from ecs_keep.levels.sources import CELL_BYTES, cells_from_text, check_cells, check_count, decode
from ecs_keep.levels.tiled import model

_ZLIB_OR_GZIP = zlib.MAX_WBITS | 32


def chunks_of(layer: model.Layer, tiled_map: model.Map) -> tuple[model.Chunk, ...]:
    """A layer of a finite map is a single chunk."""
    if layer.chunks or (tiled_map.infinite and not bytes(layer.data).strip()):
        return layer.chunks
    width = tiled_map.width if layer.width is None else layer.width
    height = tiled_map.height if layer.height is None else layer.height
    return (model.Chunk(width=width, height=height, data=layer.data),)


def box_of(chunks: tuple[model.Chunk, ...]) -> tuple[int, int, int, int]:
    """The first column and row, and how many there are of each."""
    left = min((chunk.x for chunk in chunks), default=0)
    top = min((chunk.y for chunk in chunks), default=0)
    right = max((chunk.x + chunk.width for chunk in chunks), default=0)
    bottom = max((chunk.y + chunk.height for chunk in chunks), default=0)
    return left, top, right - left, bottom - top


def cells_of(layer: model.Layer, chunks: tuple[model.Chunk, ...]) -> NDArray[np.uint32]:
    """The global tile ids in the chunks' box, with their flip bits."""
    left, top, columns, rows = box_of(chunks)
    check_cells(sum(chunk.width * chunk.height for chunk in chunks), 1)
    cells = np.zeros((rows, columns), np.uint32)
    for chunk in chunks:
        x, y = chunk.x - left, chunk.y - top
        cells[y : y + chunk.height, x : x + chunk.width] = _unpack(layer, chunk)
    return cells


def _unpack(layer: model.Layer, chunk: model.Chunk) -> NDArray[np.uint32]:
    text = bytes(chunk.data)
    if layer.encoding == "csv":
        return cells_from_text(text, chunk.width, chunk.height)
    size = chunk.width * chunk.height * CELL_BYTES
    try:
        data = base64.b64decode(decode(text, str).encode() if text.startswith(b'"') else text)
        data = _decompress(data, layer.compression, size + 1)
    except (binascii.Error, zlib.error, zstandard.ZstdError) as error:
        raise KeepError(f"its {layer.compression or 'base64'} data is damaged: {error}.") from None
    if len(data) > size:
        raise KeepError(
            f"its data unpacks past the limit of {size:,} bytes "
            f"that {chunk.width} by {chunk.height} cells take."
        )
    check_count(len(data) / CELL_BYTES, chunk.width, chunk.height)
    return np.frombuffer(data, "<u4").reshape(chunk.height, chunk.width)


def _decompress(data: bytes, compression: str | None, most: int) -> bytes:
    if not compression:
        return data
    if compression == "zstd":
        return zstandard.ZstdDecompressor().stream_reader(io.BytesIO(data)).read(most)
    return zlib.decompressobj(_ZLIB_OR_GZIP).decompress(data, most)
