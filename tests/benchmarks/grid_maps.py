"""Maps to search on: Moving AI's benchmark files, or generated ones of the same kinds and sizes."""

from typing import NamedTuple

import numpy as np

from ecs_keep import NavMap


class GridMap(NamedTuple):
    name: str
    blocked: np.ndarray
    scenarios: list
    """Each is a start cell, a goal cell, and the shortest length if it is known."""


def read_maps(folder):
    """Each `NAME.map` of a folder that has a `NAME.map.scen` beside it."""
    for file in sorted(folder.glob("*.map.scen")):
        rows = file.with_suffix("").read_text().splitlines()[4:]
        blocked = np.array([[sign not in ".GS" for sign in row] for row in rows if row])
        lines = [line.split()[-5:] for line in file.read_text().splitlines()[1:] if line]
        scenarios = [
            ((int(a), int(b)), (int(c), int(d)), float(best)) for a, b, c, d, best in lines
        ]
        yield GridMap(file.name.removesuffix(".map.scen"), blocked, scenarios)


def generated_maps():
    rng = np.random.default_rng(0)
    for draw, size in [(_rooms, 512), (_caves, 512), (_town, 512), (_caves, 256), (_town, 256)]:
        blocked = draw(rng, size)
        yield GridMap(f"{draw.__name__[1:]} {size}", blocked, _joined_pairs(rng, blocked, 500))


def _rooms(rng, size):
    blocked = np.zeros((size, size), bool)
    blocked[::16] = blocked[:, ::16] = True
    for side in (blocked, blocked.T):
        for wall in range(16, size, 16):
            doors = np.arange(0, size, 16) + rng.integers(1, 16, size // 16)
            side[wall, doors[rng.random(len(doors)) < 0.8]] = False
    return blocked


def _caves(rng, size):
    frequencies = np.hypot(np.fft.fftfreq(size)[:, None], np.fft.rfftfreq(size))
    spectrum = np.fft.rfft2(rng.normal(size=(size, size))) * np.exp(-((frequencies * 32) ** 2))
    heights = np.fft.irfft2(spectrum)
    return heights > np.quantile(heights, 0.6)


def _town(rng, size):
    blocked = np.zeros((size, size), bool)
    for _ in range(size * size // 450):
        (top, left), (height, width) = rng.integers(size, size=2), rng.integers(4, 24, 2)
        blocked[top : top + height, left : left + width] = True
    return blocked


def _joined_pairs(rng, blocked, count):
    nav_map, cells, pairs = NavMap.from_array(blocked), np.argwhere(~blocked)[:, ::-1], []
    while len(pairs) < count:
        start, goal = map(tuple, cells[rng.integers(len(cells), size=2)].tolist())
        if nav_map.find_path(start, goal):
            pairs.append((start, goal, None))
    return pairs
