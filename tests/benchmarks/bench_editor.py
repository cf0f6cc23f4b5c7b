"""How soon an editor has its answer, and how compiling grows with a script.

The scripts are copies of one component of twenty lines. An answer is timed on the clock, from
sending the edit to a real server process until its diagnostics are back, and so is its peer. The
rest is process time. The compiler is already imported, and has not seen the text.
"""

import asyncio
import itertools
import statistics
import tempfile
import time
from pathlib import Path

from ecs_keep import World
from tests.benchmarks.harness import Result
from tests.benchmarks.release import in_release

# Twenty lines, in the language of release 1.0.
SENTRY = """\
/// Keeps to its post, and goes to look at what comes near.
component Sentry# {
    post: Vec2,
    reach: f32 = 48.0,
    alarms: i32,

    fn loop(dt: f32) {
        let thief = nearest("thieves");
        let gap = position_of(thief).distance_to(position());
        if alive(thief) && gap < reach + 1.0 {
            alarms += 1;
            await walk(position_of(thief));
        } else if !is_home() {
            walk_to(post + vec2(random(-4.0, 4.0), 0.0).rotated(dt));
        }
    }

    fn is_home() -> bool { return position().distance_to(post) < 4.0; }
}

"""


def script(lines):
    return "".join(SENTRY.replace("#", str(number)) for number in range(lines // 20))


def compiling(lines, rounds, clock="process_time"):
    """The median time of compiling, with the compiler loaded and no text seen before."""
    World().compile_script(script(20))
    now, times = getattr(time, clock), []
    for _ in range(rounds):
        text, start = f"{script(lines)}// {time.time_ns()}", now()
        World().compile_script(text)
        times.append(now() - start)
    return statistics.median(times)


async def answering(edits):
    """For each edit, the median time on the clock until its diagnostics have come back."""
    from tests.lsp.editing import editor_in

    with tempfile.TemporaryDirectory() as folder:
        async with editor_in(Path(folder)) as editor:
            times = {name: [] for name in edits}
            for name, (text, mistakes) in itertools.chain(*[edits.items()] * 15):
                assert await editor.type(script(1000)) == []
                start = time.perf_counter()
                found = await editor.type(text)
                times[name].append(time.perf_counter() - start)
                assert len(found) == mistakes
    return {name: statistics.median(each) for name, each in times.items()}


def measure(options):
    before = in_release(compiling, 1000, 3, "perf_counter")
    edits = {
        "a number changed near the top": (script(1000).replace("1.0 {", "10.0 {", 1), 0),
        "a call left half typed": (script(1000).replace("alarms += 1;", "walk_to(post.", 1), 1),
    }
    for name, took in asyncio.run(answering(edits)).items():
        work = f"Diagnostics for a script of 1,000 lines, after {name}"
        yield Result(work, "compiling it in release 1.0", took, before, at_least=10)
    before = in_release(compiling, 1000, 3)
    yield Result(
        "Compiling a script of 1,000 lines", "release 1.0", compiling(1000, 3), before, at_least=2
    )
    lines = 990_000 * 20 // len(SENTRY.replace("#", "1000"))
    small, large = compiling(lines // 10, 3), compiling(lines, 1)
    yield Result("Compiling a script of 990 KB", "one of 99 KB", large, small, at_most=12)
