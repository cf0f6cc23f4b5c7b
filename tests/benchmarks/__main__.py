"""Runs the benchmarks: python -m tests.benchmarks [NAME ...] [--maps FOLDER]. See --help."""

import argparse
import importlib
import json
import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.benchmarks.harness import results_of

NAMES = sorted(
    file.stem.removeprefix("bench_") for file in Path(__file__).parent.glob("bench_*.py")
)
HEADING = "| Work | Takes | Against | Takes | Ratio |"


def amount(value, unit):
    if unit != "s":
        return f"{value:,.3g} {unit}" if value < 1000 else f"{value:,.0f} {unit}"
    scale, name = (1, "s") if value >= 1 else (1e3, "ms") if value >= 1e-3 else (1e6, "µs")
    return f"{value * scale:.3g} {name}"


def goal(result):
    if not (result.at_least or result.at_most):
        return ""
    wanted = f"at most {result.at_most:g}x" if result.at_most else f"{result.at_least:g}x"
    return wanted if result.met else f"{wanted}, MISSED"


def row(result):
    ratio = f"{result.ratio:.3g}x as {'much' if result.at_most else 'fast'}"
    figures = [amount(value, result.unit) for value in (result.ours, result.theirs)]
    return f"| {result.work} | {figures[0]} | {result.against} | {figures[1]} | {ratio} |"


def write_table(page, name, results):
    """Renew the table that follows `<!-- NAME -->`."""
    table = "\n".join([HEADING, "|---" * 5 + "|", *map(row, results), ""])
    old = re.compile(rf"(<!-- {name} -->\n)\n?(\|.*\n)*")
    text, count = old.subn(lambda found: f"{found[1]}\n{table}", page.read_text("utf-8"))
    if count != 1:
        raise SystemExit(f"{page} needs one line <!-- {name} -->, where that table is to go.")
    page.write_text(text, "utf-8")


def main():
    parser = argparse.ArgumentParser(description="Measure ecs-keep against its peers.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(NAMES)}")
    parser.add_argument("--maps", type=Path, help="a folder of Moving AI maps; else generated ones")
    parser.add_argument("--json", type=Path, help="also write the figures here")
    parser.add_argument("--chart", type=Path, help="also draw the races with peers, as a PNG")
    parser.add_argument("--page", type=Path, help="also renew the tables of this page")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"no benchmark {', '.join(sorted(unknown))}; choose from {', '.join(NAMES)}")
    print(f"{HEADING} Goal |", "|---" * 6 + "|", sep="\n")
    results = []
    # A process each, or one benchmark's heap would weigh on the next.
    with ProcessPoolExecutor(max_workers=1, max_tasks_per_child=1) as pool:
        for name in options.names or NAMES:
            measured = pool.submit(results_of, name, options).result()
            print(*(f"{row(each)} {goal(each)} |" for each in measured), sep="\n", flush=True)
            if options.page:
                write_table(options.page, name, measured)
            results += measured
    if options.json:
        options.json.write_text(json.dumps([result._asdict() for result in results], indent=1))
    if options.chart:
        importlib.import_module(f"{__package__}.chart").draw(results, options.chart)


if __name__ == "__main__":
    main()
