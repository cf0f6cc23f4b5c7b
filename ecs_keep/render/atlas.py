"""Packs pictures onto a few large pages, so that a frame takes a few draw calls."""

import hashlib
import itertools
import weakref
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

PAGE_SIDE = 2048
ANY_PAGE = -1


class Patch(NamedTuple):
    """A rectangle of pixels on a page."""

    x: int
    y: int
    width: int
    height: int
    page: int

    def part(self, x: int, y: int, width: int, height: int) -> "Patch":
        return Patch(self.x + x, self.y + y, width, height, self.page)


FLAT = Patch(0, 0, 0, 0, ANY_PAGE)
"""No picture: plain white."""


class Page:
    """RGBA pixels that become one texture. Its quads can be drawn for as long as it is held."""

    by_number: ClassVar["weakref.WeakValueDictionary[int, Page]"] = weakref.WeakValueDictionary()
    _numbers = itertools.count()

    def __init__(self, pixels: NDArray[np.uint8]) -> None:
        self.pixels = pixels
        self.revision = 0
        self.number = next(self._numbers) % 2**24  # A quad holds it as a 32-bit float.
        self.by_number[self.number] = self

    def whole(self) -> Patch:
        return Patch(0, 0, self.pixels.shape[1], self.pixels.shape[0], self.number)


class Atlas:
    """Lays pictures in shelves. Equal pictures share a place, so a restart takes no more room."""

    def __init__(self) -> None:
        self._patches: dict[tuple[tuple[int, ...], bytes], Patch] = {}
        self._pages: list[Page] = []
        self._open: Page | None = None
        self._x = self._top = self._bottom = 0

    def add(self, pixels: NDArray[np.uint8]) -> Patch:
        key = pixels.shape, hashlib.sha256(pixels.tobytes()).digest()
        if key not in self._patches:
            self._patches[key] = self._place(pixels)
        return self._patches[key]

    def _place(self, pixels: NDArray[np.uint8]) -> Patch:
        height, width = pixels.shape[:2]
        if max(width, height) > PAGE_SIDE:
            self._pages.append(Page(pixels))
            return self._pages[-1].whole()
        if self._x + width > PAGE_SIDE:
            self._x, self._top = 0, self._bottom
        if self._open is None or self._top + height > PAGE_SIDE:
            self._open = Page(np.zeros((PAGE_SIDE, PAGE_SIDE, 4), np.uint8))
            self._pages.append(self._open)
            self._x = self._top = self._bottom = 0
        x, y = self._x, self._top
        self._open.pixels[y : y + height, x : x + width] = pixels
        self._open.revision += 1
        self._x, self._bottom = x + width, max(self._bottom, y + height)
        return self._open.whole().part(x, y, width, height)


ATLAS = Atlas()
