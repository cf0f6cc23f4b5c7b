import os
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from ecs_keep.demos import DEMOS, GALLERY

HEAD = "from ecs_keep.components import *\ndef build(world):\n"
CART = """
    track = world.spawn("track", Path(points=[(0, 0), (1000, 0)]))
    world.spawn("cart", PathFollow(speed=60), Sprite(), parent=track)
"""


def scene(body, name="game.py", prefix=""):
    Path(name).write_bytes((prefix + HEAD + body.lstrip("\n")).encode())
    return name


def test_list_names_every_demo(command):
    assert [line.split()[0] for line in command("list").out.splitlines()] == list(DEMOS)


def test_with_no_opengl_the_gallery_runs_headless(tmp_path):
    (tmp_path / "pyglet.py").write_text('raise ImportError("Library GL not found")')
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    environment.pop("DISPLAY", None)
    run = subprocess.run(
        [sys.executable, "-m", "ecs_keep"], env=environment, capture_output=True, text=True
    )
    titles = [line.partition(":")[0] for line in run.stdout.splitlines() if line[0] != " "]
    assert (run.returncode, titles) == (0, list(GALLERY))
    assert "headless instead" in run.stderr and "Traceback" not in run.stderr


def test_headless_tells_where_the_movers_ended(command):
    assert command("run", scene(CART), "--headless") == (
        0,
        "after 600 steps (10.0 s):\ncart is at (600.00, 0.00)\n",
        "",
    )


def test_a_scene_saved_by_a_windows_editor(command):
    Path("ma scène.py").write_bytes(("\ufeff" + HEAD + CART[1:]).replace("\n", "\r\n").encode())
    assert "(5.00, 0.00)" in command("run", "ma scène.py", "--headless", "--steps", 5).out


def test_another_function_and_files_beside_the_scene(command):
    Path("deep").mkdir()
    Path("deep/neighbour_of_scene.py").write_text("STEP = 2")
    Path("deep/a.rgs").write_text("component A { by: f32, fn loop() { translate(vec2(by, 0)); } }")
    body = """
    pass
def cellar(world):
    from neighbour_of_scene import STEP
    world.spawn("a", world.load_script("a.rgs").A(by=STEP))
"""
    name = scene(body, "deep/game.py")
    assert "(6.00, 0.00)" in command("run", f"{name}:cellar", "--headless", "--steps", 3).out


def test_the_seed_decides_the_run(command):
    first, again, other = (command("run", "pen", "--headless", "--seed", n).out for n in (1, 1, 2))
    assert first == again != other


def test_quit_ends_the_run(command):
    name = scene("    world.add_system(lambda world: world.steps == 6 and world.quit())")
    assert command("run", name, "--headless").out.startswith("after 7 steps")


def test_a_save_runs_on_as_a_scene(command):
    command("run", "yard", "--headless", "--steps", 400, "--save", "half.json")
    command("run", "half.json", "--headless", "--steps", 200, "--save", "rest.json")
    command("run", "yard", "--headless", "--steps", 600, "--save", "whole.json")
    assert Path("rest.json").read_text("utf-8") == Path("whole.json").read_text("utf-8")


def test_problems_are_warnings(command):
    name = scene('    world.spawn("ghost", Sprite(texture="gost.png"))')
    status, _, err = command("run", name, "--headless", "--steps", 1)
    assert status == 0 and 'warning: node "ghost"' in err and "gost.png" in err


def test_pictures_need_no_window(command, opengl):
    command("run", "yard", "--steps", 12, "--screenshot", "a.png", "--gif", "a.gif")
    command("run", "yard", "--steps", 12, "--screenshot", "b.png", "--overlay")
    with Image.open("a.png") as plain, Image.open("b.png") as marked, Image.open("a.gif") as film:
        assert plain.size == marked.size == (1280, 720)
        assert plain.tobytes() != marked.tobytes()
        assert film.n_frames > 1


def scripted(source):
    return f'    world.spawn("owl", world.compile_script({source!r}, "owl.rgs").Owl())'


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('    world.spawn("a", Timer(wait_tim=1))', ["game.py:3: ", '"wait_tim"', '"wait_time"']),
        ('    world.spawn("a", Timer(wait_time=-1))', ["game.py:3: ", '"a"', "Timer.wait_time"]),
        ('    world.load_script("no.rgs")', ["game.py:3: ", "no.rgs: there is no such file"]),
        (scripted("component Owl { fn loop() { transalte(); } }"), ["owl.rgs:1:29", "translate"]),
        (scripted("component Owl { n: i32 = true }"), ["owl.rgs:1:26", "i32", "bool"]),
        (scripted("component Owl { fn loop() { while true {} } }"), ["owl.rgs:1", '"owl"', "loop"]),
        (scripted("component Owl { fn loop() { print" + "(" * 99), ["owl.rgs:1:", "24"]),
    ],
)
def test_a_mistake_is_one_message_with_its_place(command, body, expected):
    status, out, err = command("run", scene(body), "--headless")
    assert (status, out) == (1, "")
    assert [part for part in expected if part not in err] == [], err


@pytest.mark.parametrize(
    ("words", "status", "expected"),
    [
        (["run", "ratt"], 1, '"rat"'),
        (["run", "gaem.py"], 1, '"game.py"'),
        (["run", "game.py:biuld"], 1, '"build"'),
        (["run", "game.py", "--save", "no/where.json"], 1, "a folder that exists"),
        (["run", "game.py", "--watch", "--headless"], 1, "needs a window"),
        (["run", "game.py", "--solid", "walls", "--headless"], 1, "--solid"),
        (["run", "game.py", "--steps", "-1"], 2, "whole number"),
        (["run"], 2, "scene"),
        (["fly"], 2, "invalid choice"),
    ],
)
def test_a_wrong_call(command, words, status, expected):
    scene(CART)
    outcome = command(*words)
    assert outcome.status == status and expected in outcome.err, outcome


def test_an_exception_in_the_users_python_keeps_its_traceback(command):
    with pytest.raises(ZeroDivisionError):
        command("run", scene("    1 / 0"), "--headless")


def test_a_scene_that_ends_in_a_bare_play_still_runs_headless(command):
    name = scene(CART + "from ecs_keep import play\nplay(build)")
    assert "(5.00, 0.00)" in command("run", name, "--headless", "--steps", 5).out
