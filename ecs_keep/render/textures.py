"""Finds a world's pictures in the atlas."""

import numpy as np

from ecs_keep.assets.cache import Assets
from ecs_keep.assets.sprite_sheets import region_of
from ecs_keep.core import Crop, LoadError
from ecs_keep.render.atlas import ATLAS, FLAT, Patch

ColorKey = tuple[int, int, int] | None


class Textures:
    def __init__(self, assets: Assets) -> None:
        self._assets = assets
        self._sheets: dict[tuple[str, ColorKey], Patch] = {}

    def patch(
        self, texture: str | None, region: str = "", crop: Crop | None = None, key: ColorKey = None
    ) -> Patch:
        """A part of a picture. One that cannot be had is flat, and `problems` tells why."""
        if texture is None:
            return FLAT
        if (texture, key) not in self._sheets:
            self._sheets[texture, key] = self._load(texture, key)
        sheet = self._sheets[texture, key]
        if sheet is FLAT:
            return FLAT
        try:
            return sheet.part(*region_of(self._assets, texture, region, crop))
        except LoadError:
            return FLAT

    def _load(self, texture: str, key: ColorKey) -> Patch:
        try:
            pixels = np.array(self._assets.picture(texture))
        except LoadError:
            return FLAT
        if key is not None:
            pixels[(pixels[..., :3] == key).all(axis=2)] = 0
        return ATLAS.add(pixels)
