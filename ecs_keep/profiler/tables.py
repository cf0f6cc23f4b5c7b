"""The profiler's figures as plain text."""

from collections.abc import Mapping, Sequence

from ecs_keep.profiler.samples import Timing
from ecs_keep.profiler.tracer import Inside

ROWS_SHOWN = 15


def timing_table(timings: Mapping[str, Timing], earlier: Mapping[str, Timing] | None = None) -> str:
    """A row for each system and hook. `earlier` adds each one's mean then, and the change."""
    rows = [["system", "mean ms", "median", "p95", "worst", "budget", "entities"]]
    now, then = _with_parts(timings), _with_parts(earlier or {})
    for name, timing in now.items():
        times = map(_ms, (timing.mean, timing.p50, timing.p95, timing.max))
        rows.append([name, *times, f"{timing.share:.1%}", f"{timing.entities:,}"])
        if earlier is not None:
            rows[-1] += _change(then.get(name), timing)
    if earlier is not None:
        rows[0] += ["mean was", "change"]
        rows += [
            [name, *[""] * 6, _ms(then[name].mean), "gone"] for name in then if name not in now
        ]
    return _aligned(rows, left=[0])


def inside_tables(inside: Inside) -> str:
    """The costliest lines of the game's own code, and the costliest functions of all."""
    whole = sum(function.own for function in inside.functions) or 1.0
    lines = [["share", "runs", "line", ""]] + [
        [
            f"{line.seconds / whole:.1%}",
            f"{line.runs:,}",
            f"{line.file}:{line.line}",
            line.text[:60],
        ]
        for line in inside.lines[:ROWS_SHOWN]
    ]
    functions = [["own", "in all", "calls", "function", ""]] + [
        [
            f"{function.own / whole:.1%}",
            f"{function.total / whole:.1%}",
            f"{function.calls:,}",
            function.name + (" (kernel)" if function.kernel else ""),
            f"{function.file}:{function.line}",
        ]
        for function in inside.functions[:ROWS_SHOWN]
    ]
    tables = [_aligned(lines, left=[2, 3])] if inside.lines else []
    return "\n\n".join([*tables, _aligned(functions, left=[3, 4])])


def _with_parts(timings: Mapping[str, Timing]) -> dict[str, Timing]:
    rows = {}
    for name, timing in timings.items():
        rows[name] = timing
        rows.update({f"  {hook}": part for hook, part in timing.parts.items()})
    return rows


def _change(then: Timing | None, now: Timing) -> list[str]:
    if then is None:
        return ["", "new"]
    return [_ms(then.mean), f"{now.mean / then.mean - 1:+.0%}" if then.mean else ""]


def _ms(seconds: float) -> str:
    return f"{seconds * 1000:.3f}"


def _aligned(rows: list[list[str]], left: Sequence[int]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    layout = "  ".join(
        f"{{:{'<' if index in left else '>'}{width or ''}}}" for index, width in enumerate(widths)
    )
    return "\n".join(layout.format(*row).rstrip() for row in rows)
