"""Each setting's means, with their confidence intervals, in constant memory."""

import contextlib
import dataclasses
import math
from collections import Counter

from ecs_keep.playtests.table import OWN_COLUMNS, Cells

_ERRORS_SHOWN = 5
# Student's t for 95%, by degrees of freedom. From the next on, its series is good to 3 decimals.
_T = (math.nan, 12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228)


@dataclasses.dataclass
class Mean:
    """Welford's running mean and variance."""

    count: int = 0
    mean: float = 0.0
    squares: float = 0.0

    def add(self, value: float) -> None:
        self.count += 1
        off = value - self.mean
        self.mean += off / self.count
        self.squares += off * (value - self.mean)

    def __str__(self) -> str:
        if (freedom := self.count - 1) == 0:
            return f"{self.mean:.6g}"
        series = 1.95996 + 2.37227 / freedom + 2.8225 / freedom**2 + 2.556 / freedom**3
        t = _T[freedom] if freedom < len(_T) else series
        return f"{self.mean:.6g} ± {t * math.sqrt(self.squares / freedom / self.count):.3g}"


class Summary:
    def __init__(self, params: list[str]) -> None:
        self.errors: Counter[str] = Counter()
        self._params = params
        self._runs: Counter[str] = Counter()
        self._means: dict[str, dict[str, Mean]] = {}
        self._first_errors: list[str] = []

    def add(self, cells: Cells) -> None:
        setting = " ".join(f"{name}={cells[name]}" for name in self._params)
        self._runs[setting] += 1
        means = self._means.setdefault(setting, {})
        if cells["error"]:
            self.errors[setting] += 1
            if len(self._first_errors) < _ERRORS_SHOWN:
                kept = f"\n  Recorded in {cells['recording']}" * bool(cells["recording"])
                where = f"Seed {cells['seed']} {setting}".strip()
                self._first_errors.append(f"{where}: {cells['error']}{kept}")
            return
        for name, cell in cells.items():
            if name == "steps" or name not in (*OWN_COLUMNS, *self._params):
                with contextlib.suppress(ValueError):
                    if math.isfinite(value := float(cell)):
                        means.setdefault(name, Mean()).add(value)

    def __str__(self) -> str:
        lines = ["Means of the runs that had no error, with 95% confidence intervals:"]
        for setting, means in self._means.items():
            counts = f"{self._runs[setting]:,} runs, {self.errors[setting]:,} with errors"
            lines.append(f"{setting}: {counts}" if setting else counts)
            width = max(map(len, means), default=0)
            lines += [f"  {name:{width}}  {mean}" for name, mean in means.items()]
        if (more := self.errors.total() - len(self._first_errors)) > 0:
            return "\n".join([*lines, *self._first_errors, f"And {more:,} more errors."])
        return "\n".join([*lines, *self._first_errors])
