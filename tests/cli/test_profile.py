import json
from pathlib import Path

import pytest
from PIL import Image

from ecs_keep.cli import main
from ecs_keep.profiler.colors import color_of

GAME = """
from ecs_keep import World

def ponder(world):
    quick = 1
    slow = sum(range(TOIL))

def build(world):
    print("building")
    world.spawn("sage", world.load_script("sage.rgs").Sage())
    world.add_system(ponder)
    world.add_system(lambda world: None, "[bold]idle")
"""
SAGE = """component Sage {
    scroll: str = "0123456789",
    fn on_create() { for i in 0..15 { scroll = scroll + scroll; } }
    fn loop() {
        let near = position().length();
        let twice = scroll + scroll;
        let far = near * 2.0;
    }
}
"""


@pytest.fixture(autouse=True)
def game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("sage.rgs").write_text(SAGE)
    Path("game.py").write_text(GAME.replace("TOIL", "300_000"))


@pytest.fixture
def profile(capsys):
    def run(*words):
        assert main(["profile", "game.py", "--steps", "12", *words]) == 0
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in words else printed

    return run


def test_the_table_has_each_system_and_hook_and_no_warm_up(profile):
    names = [line[:17].rstrip() for line in profile().splitlines()]
    assert {"signals", "ponder", "[bold]idle", "  Sage.loop", "whole step"} <= set(names)
    assert "  Sage.on_create" not in names
    assert "Sage.on_create" in profile("--warm-up", "0")


def test_the_json_puts_a_planted_system_on_top(profile):
    found = profile("--json")
    systems = found["systems"]
    assert max(systems, key=lambda name: systems[name]["p50"]) == "ponder"
    assert found["steps"] == systems["ponder"]["calls"] == 12
    assert found["step"]["mean"] == pytest.approx(sum(each["mean"] for each in systems.values()))


def test_a_planted_line_of_python_comes_out_on_top(profile):
    found = profile("--system", "ponder", "--json")
    line, function = found["inside"]["lines"][0], found["inside"]["functions"][0]
    assert list(found["systems"]) == ["ponder"]
    assert (line["file"], line["line"], line["runs"]) == ("game.py", 6, 12)
    assert (function["name"], function["calls"]) == ("ponder", 12)
    assert function["total"] == pytest.approx(function["own"])


def test_a_planted_line_of_a_script_comes_out_on_top(profile):
    slow = "let found = road(2000);"
    road = "fn road(n: i32) -> i32 {\n let sum = 0;\n for i in 0..n { sum += i; }\n return sum;\n}"
    Path("sage.rgs").write_text(SAGE.replace("let twice = scroll + scroll;", slow) + road)
    top = profile("--system", "scripts").partition("line\n")[2].splitlines()[0]
    assert top.endswith("sage.rgs:12  for i in 0..n { sum += i; }")


def test_a_line_is_charged_for_the_verbs_that_it_calls(profile):
    Path("sage.rgs").write_text(SAGE.replace("scroll + scroll;\n", 'within("all", 5.0);\n'))
    crowd = '    for _ in range(2000): world.spawn("n", groups=["all"])\n'
    Path("game.py").write_text(GAME.replace("TOIL", "1") + crowd)
    line = profile("--system", "scripts", "--json")["inside"]["lines"][0]
    assert (line["file"], line["line"]) == ("sage.rgs", 6)


def test_kernels_show_by_name(profile):
    pytest.importorskip("numba")
    kernel = "import numba\n@numba.njit\ndef churn(n):\n    return n + 1\n"
    Path("game.py").write_text(kernel + GAME.replace("sum(range(TOIL))", "churn(churn(1))"))
    functions = profile("--system", "ponder", "--json")["inside"]["functions"]
    kernels = [(each["name"], each["calls"]) for each in functions if each["kernel"]]
    assert kernels == [("churn", 24)]


def test_compare_shows_what_changed_came_and_went(profile):
    earlier = profile("--json")
    earlier["systems"]["lost"] = earlier["systems"].pop("timers")
    earlier["systems"]["ponder"]["mean"] = 1000.0
    Path("before.json").write_text(json.dumps(earlier))
    rows = [line.split() for line in profile("--compare", "before.json").splitlines() if line]
    changes = {row[0]: row[-1] for row in rows}
    assert (changes["ponder"], changes["timers"], changes["lost"]) == ("-100%", "new", "gone")
    both = profile("--compare", "before.json", "--json", "--system", "ponder")
    assert both["earlier"]["ponder"]["mean"] == 1000
    Path("before.json").write_text(json.dumps(both))
    assert "mean was" in profile("--compare", "before.json")


def test_the_trace_nests_hooks_in_scripts_in_steps(profile):
    profile("--trace", "trace.json")
    events = json.loads(Path("trace.json").read_text())["traceEvents"]
    steps, scripts, hooks = (
        [event for event in events if event["name"] == name]
        for name in ("step", "scripts", "Sage.loop")
    )
    assert [step["args"]["number"] for step in steps] == list(range(11, 23))
    for outer, inner in [*zip(steps, scripts, strict=True), *zip(scripts, hooks, strict=True)]:
        assert outer["ts"] <= inner["ts"] < inner["ts"] + inner["dur"] < outer["ts"] + outer["dur"]


@pytest.mark.parametrize("steps", ["1", "12"])
def test_the_plot_is_mostly_the_slowest_system(profile, steps):
    names = list(profile("--json", "--plot", "plot.png", "--steps", steps)["systems"])
    with Image.open("plot.png") as picture:
        areas = {color: area for area, color in picture.getcolors(100_000)}
    assert max(range(14), key=lambda index: areas.get(color_of(index), 0)) == names.index("ponder")


def test_a_game_that_quits_is_timed_until_then(profile):
    quits = "    world.add_system(lambda world: world.steps == 14 and world.quit())\n"
    Path("game.py").write_text(GAME.replace("TOIL", "1") + quits)
    assert profile("--json")["steps"] == 5
    assert main(["profile", "game.py", "--warm-up", "20"]) == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--system", "pondr"], 'no system "pondr". Did you mean "ponder"?'),
        (["--compare", "sage.rgs"], "sage.rgs:1:1: this is not valid JSON"),
        (["--plot", "nowhere/plot.png"], "plot.png: cannot write it"),
    ],
)
def test_a_mistake_is_one_message(capsys, words, message):
    assert main(["profile", "game.py", "--steps", "1", "--warm-up", "0", *words]) == 1
    assert message in capsys.readouterr().err
