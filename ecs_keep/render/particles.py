"""The quads of the living particles."""

import numpy as np

from ecs_keep.render import quads
from ecs_keep.render.particle_kernel import fly
from ecs_keep.render.quads import Four, Quads
from ecs_keep.render.textures import Textures
from ecs_keep.render.view import Lens
from ecs_keep.runtime.state import State
from ecs_keep.systems.particle_kernels import BORN, COUNT, STYLE
from ecs_keep.systems.particles import Puffs


def particle_layers(state: State, textures: Textures, lens: Lens, lag: float) -> dict[int, Quads]:
    """By sort layer, in screen pixels, as they were `lag` steps ago."""
    if (puffs := state.resources.get(Puffs)) is None or not len(puffs.rows):
        return {}
    styles, rows = puffs.in_use()
    table, blanks = [], []
    stops: list[Four] = []
    for style in styles:
        patch = textures.patch(style.texture, style.atlas_region)
        blanks.append(quads.box((-1, -1, 1, 1), (0, 0, 0, 0), patch))
        row = [style.lifetime, style.speed, style.variation, style.spread, style.drag]
        row += [*style.area, *style.gravity, patch.height / patch.width if patch.width else 1]
        inks = [quads.ink(color, 1, style.blend == "add") for color in style.colors]
        for ramp in (inks, [(size, 0, 0, 0) for size in style.sizes]):
            row += [len(stops), len(stops) + len(ramp) - 1]
            stops += ramp
        table.append(row)
    looks = np.array(table, np.float64), np.array(stops, np.float64), quads.batch(blanks)
    layers = np.array([style.sort_layer for style in styles])[rows[:, STYLE].astype(int)]
    batches = {}
    for layer in {style.sort_layer for style in styles}:
        own = rows.compress(layers == layer, axis=0)
        ages = (state.steps - lag - own[:, BORN]) * state.dt
        batch = np.empty((int(own[:, COUNT].sum()), quads.WIDTH), np.float32)
        batches[layer] = batch[: fly(own, ages, *looks, (lens.x, lens.y, lens.scale), batch)]
    return batches
