"""Draws the time of each step, stacked by system."""

import io
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ecs_keep.profiler.colors import color_of
from ecs_keep.profiler.samples import Floats, Samples

SIZE = 1280, 720
LEFT, TOP, RIGHT, BOTTOM = 80, 100, 980, 640
PAPER, INK, FAINT, RULE = (24, 26, 33), (232, 234, 240), (156, 162, 178), (52, 56, 68)
REST_COLOR, BUDGET_COLOR = (104, 110, 126), (255, 110, 110)
MOST_BANDS = 12
LEAST_SHARE = 0.01


class Band(NamedTuple):
    name: str
    color: tuple[int, int, int]
    milliseconds: Floats


def plot(samples: Samples, title: str, first_step: int) -> bytes:
    """A PNG. `first_step` is the world's number for the first step sampled."""
    bands = _bands(samples.series())
    totals = sum((band.milliseconds for band in bands), np.zeros(samples.steps))
    # A few spikes are cut off and marked, or they would flatten all the rest.
    ticks = _ticks(min(totals.max(), 1.5 * float(np.percentile(totals, 98))) or 1.0)
    chart = _Chart(ticks[-1])
    chart.text((LEFT, 36), title, INK, size=24)
    median, worst, budget = np.median(totals), totals.max(), samples.dt * 1000
    summary = f"median {median:.3f}, worst {worst:.3f}, budget {budget:.1f}"
    chart.text((LEFT, 68), f"Milliseconds a step, by system: {summary}", FAINT)
    chart.axes(ticks, first_step, samples.steps)
    chart.stack(bands, totals)
    chart.budget(budget)
    chart.legend(bands)
    chart.image.save(encoded := io.BytesIO(), "PNG", optimize=True)
    return encoded.getvalue()


def _bands(series: dict[str, Floats]) -> list[Band]:
    """The systems that can be seen, in their order, and then the rest as one."""
    sums = {name: float(seconds.sum()) for name, seconds in series.items()}
    largest = sorted(sums, key=lambda name: -sums[name])[:MOST_BANDS]
    seen = {name for name in largest if sums[name] >= LEAST_SHARE * sum(sums.values())}
    bands = [
        Band(name, color_of(index), seconds * 1000)
        for index, (name, seconds) in enumerate(series.items())
        if name in seen
    ]
    if rest := [seconds for name, seconds in series.items() if name not in seen]:
        bands.append(Band(f"{len(rest)} more", REST_COLOR, np.sum(rest, axis=0) * 1000))
    return bands


def _ticks(highest: float) -> list[float]:
    """Round numbers from 0 to at least `highest`."""
    power = 10.0 ** math.floor(math.log10(highest / 6))
    gap = next(power * times for times in (1, 2, 5, 10) if power * times * 6 >= highest)
    return [gap * number for number in range(math.ceil(highest / gap) + 1)]


class _Chart:
    def __init__(self, ceiling: float) -> None:
        self.image = Image.new("RGB", SIZE, PAPER)
        self._draw = ImageDraw.Draw(self.image)
        self._ceiling = ceiling

    def text(
        self,
        at: Sequence[float],
        words: str,
        color: tuple[int, ...],
        at_its: str = "l",
        size: int = 17,
    ) -> None:
        font = ImageFont.load_default(size)
        self._draw.text((at[0], at[1]), words, color, font, anchor=f"{at_its}m")

    def axes(self, ticks: list[float], first_step: int, steps: int) -> None:
        for tick in ticks:
            self._draw.line((LEFT, self._y(tick), RIGHT, self._y(tick)), RULE)
            self.text((LEFT - 10, self._y(tick)), f"{tick:g}", FAINT, "r")
        for step in _ticks(first_step + max(steps, 6)):
            if first_step <= step < first_step + steps:
                x = LEFT + (step - first_step + 0.5) / steps * (RIGHT - LEFT)
                self._draw.line((x, BOTTOM, x, BOTTOM + 6), FAINT)
                self.text((x, BOTTOM + 22), f"{step:,.0f}", FAINT, "m")
        self.text(((LEFT + RIGHT) / 2, BOTTOM + 52), "step", FAINT, "m")

    def stack(self, bands: list[Band], totals: Floats) -> None:
        """Each column of pixels shows the slowest of the steps that fall in it."""
        edges = np.arange(RIGHT - LEFT + 1) * len(totals) // (RIGHT - LEFT)
        for x, first, last in zip(range(LEFT, RIGHT), edges, edges[1:], strict=False):
            step, height = first + totals[first : max(last, first + 1)].argmax(), 0.0
            for band in bands:
                bottom, height = self._y(height), height + band.milliseconds[step]
                if self._y(height) < bottom:
                    self._draw.line((x, self._y(height), x, bottom - 1), band.color)
            if height > self._ceiling:
                self._draw.polygon([(x - 4, TOP - 3), (x + 4, TOP - 3), (x, TOP - 10)], INK)

    def budget(self, milliseconds: float) -> None:
        if milliseconds <= self._ceiling:
            y = self._y(milliseconds)
            self._draw.line((LEFT, y, RIGHT, y), BUDGET_COLOR, width=2)
            self.text((RIGHT - 6, y - 14), "budget", BUDGET_COLOR, "r")

    def legend(self, bands: list[Band]) -> None:
        left, right = RIGHT + 30, SIZE[0] - 30
        self.text((right, TOP), "mean ms", FAINT, "r")
        for row, band in enumerate(reversed(bands), 1):
            y = TOP + 32 * row
            self._draw.rectangle((left, y - 8, left + 16, y + 8), band.color)
            name = band.name if len(band.name) <= 17 else f"{band.name[:15]}..."
            self.text((left + 26, y), name, INK)
            self.text((right, y), f"{band.milliseconds.mean():.3f}", INK, "r")

    def _y(self, milliseconds: float) -> int:
        return round(BOTTOM - min(milliseconds / self._ceiling, 1.0) * (BOTTOM - TOP))
