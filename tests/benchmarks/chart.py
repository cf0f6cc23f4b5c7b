"""Draws how many times as fast as its peer each piece of work ran."""

from matplotlib.figure import Figure

PEERS = ("esper", "pyrvo", "w9-pathfinding", "arcade", "plain Python")
FASTER, SLOWER, INK = "#3b7ea1", "#c4553b", "#333333"


def draw(results, path):
    races = [
        result
        for result in results
        if not result.at_most
        and any(peer in result.against for peer in PEERS)
        and not result.work.startswith("A route on ")  # Their mean stands for them.
    ]
    races.sort(key=lambda result: result.ratio)
    figure = Figure(figsize=(11, 0.42 * len(races) + 1), dpi=90, layout="constrained")
    axes = figure.subplots()
    ratios = [race.ratio for race in races]
    bars = axes.barh(
        [
            f"{race.work.replace('`', '')}\nagainst {race.against.replace('`', '')}"
            for race in races
        ],
        [ratio - 1 for ratio in ratios],
        left=1,
        color=[FASTER if ratio >= 1 else SLOWER for ratio in ratios],
    )
    axes.bar_label(bars, [f"{ratio:.3g}x" for ratio in ratios], padding=3, color=INK)
    axes.set(xscale="log", xlim=(0.25, 2.5 * max(ratios)), xlabel="Times as fast as the peer")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.axvline(1, color=INK, linewidth=1)
    axes.tick_params(axis="y", labelsize=8.5, length=0)
    axes.margins(y=0.01)
    axes.spines[["top", "right", "left"]].set_visible(False)
    figure.savefig(path)
