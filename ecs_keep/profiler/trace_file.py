"""A run in the Trace Event format, which Perfetto opens."""

from collections.abc import Iterator

import msgspec

from ecs_keep.profiler.samples import Columns, Samples

Event = dict[str, object]


def trace_file(samples: Samples, title: str, first_step: int) -> bytes:
    """Steps hold systems, and `scripts` holds a slice for all of each hook's runs."""
    systems = samples.systems()
    origin = min((calls.start[0] for calls in systems.values()), default=0.0)

    def event(name: str, kind: str, start: float, end: float, **details: int) -> Event:
        # In microseconds. Both ends are rounded alike, so that slices still nest.
        begins, ends = (round(float(time - origin) * 1e6, 3) for time in (start, end))
        times = {"ts": begins, "dur": round(ends - begins, 3)}
        return {"name": name, "cat": kind, "ph": "X", "pid": 1, "tid": 1, **times, "args": details}

    def slices(kind: str, named: dict[str, Columns]) -> Iterator[Event]:
        for name, calls in named.items():
            for _, start, seconds, entities, cold in zip(*calls, strict=True):
                label = f"{name} (compiling)" if cold else name
                yield event(label, kind, start, start + seconds, entities=int(entities))

    events: list[Event] = [{"name": "process_name", "ph": "M", "pid": 1, "args": {"name": title}}]
    for step, (start, end) in sorted(_spans(systems).items()):
        events.append(event("step", "step", start, end, number=first_step + step))
    events += [*slices("system", systems), *slices("hook", samples.hooks())]
    return msgspec.json.encode({"traceEvents": events, "displayTimeUnit": "ms"})


def _spans(systems: dict[str, Columns]) -> dict[int, tuple[float, float]]:
    spans: dict[int, tuple[float, float]] = {}
    for calls in systems.values():
        ends = calls.start + calls.seconds
        for step, start, end in zip(calls.step.tolist(), calls.start, ends, strict=True):
            earliest, latest = spans.get(step, (start, end))
            spans[step] = min(earliest, start), max(latest, end)
    return spans
