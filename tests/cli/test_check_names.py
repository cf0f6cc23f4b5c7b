"""What `check` finds that would otherwise fail only in play, or never."""

import re
import wave
from pathlib import Path

import pytest

from ecs_keep import systems
from ecs_keep.checking.listeners import BUILT_IN_SIGNALS
from ecs_keep.cli import main

SCENE = """\
import msgspec
from ecs_keep import verbs
from ecs_keep.components import *
class Belly(msgspec.Struct):
    mice: int = 0
def build(world):
    owl = world.spawn("owl", world.load_script("owl.rgs").Owl(), Belly())
"""


def owl(code):
    fields = 'age: f32, awake: bool, roost: Vec2, call: str = "hoot",'
    return f"component Owl {{ {fields}\nfn loop() {{\n{code}\n}} }}"


def game(script="", python=""):
    lines = "".join(f"    {line}\n" for line in python.splitlines())
    return {"owl.rgs": owl(script), "game.py": SCENE + lines}


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ('set_number("Owl", "aeg", 1);', '3:19: Owl has no number "aeg"'),
        ('number_of(this(), "Owl", "roost.z");', '3:26: Owl has no number "roost.z"'),
        ('flag("Owl", "age");', '3:13: Owl has no flag "age"'),
        ('number("Belly", "mouse");', '3:17: Belly has no number "mouse"'),
        ('spawn("pelet", roost);', '3:7: there is no prefab "pelet"'),
        ('play_sound("hoot.wav");', "3:12: this sound cannot play: hoot.wav: there is no such"),
        ('play_music("game.py");', "3:12: this sound cannot play: game.py: cannot play"),
    ],
)
def test_a_string_that_names_nothing_is_a_mistake(check, code, told):
    (mistake,) = check(game(code, 'world.add_prefab("pellet", print)'), ".")
    assert mistake.startswith(f"owl.rgs:{told}")


def test_strings_that_name_something_pass(check):
    with wave.open("hoot.wav", "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(80))
    code = """set_number("Owl", "roost.x", number("Belly", "mice")); flag("Owl", "awake");
        flag("Owl", call); spawn("pellet", roost); spawn("egg", roost); spawn(call, roost);
        play_sound("hoot.wav"); play_music("");"""
    python = 'world.add_prefab("pel" + "let", print)\ndef spring(): world.add_prefab("egg", print)'
    assert check(game(code, python), ".") == []


def test_a_field_is_checked_against_the_scripts_beside_it_with_no_scene(check):
    mouse = 'component Mouse { fn loop() { flag_of(nearest("owls"), "Owl", "awak"); } }'
    (mistake,) = check({"owl.rgs": owl('spawn("any", roost);'), "mouse.rgs": mouse})
    assert mistake == 'mouse.rgs:1:63: Owl has no flag "awak"'


def test_a_games_own_function_is_not_taken_for_the_verb_that_it_hides(check):
    files = game('play_sound("C sharp"); heard("bell");')
    files["owl.rgs"] += "fn play_sound(file: str) { } fn heard(name: str) { }"
    assert check(files, ".") == []


@pytest.mark.parametrize(
    ("script", "python", "told"),
    [
        ('heard("dusk");', "", 'owl.rgs:3:7: warning: nothing seems to send the signal "dusk".'),
        ('await signal("dsuk");', 'owl.emit("dusk")', 'Did you mean "dusk"?'),
        ('heard_value("timer:fire");', "", 'Did you mean "timer:fired"?'),
        ('heard("owl");', "", 'the signal "owl"'),
        ('pressed("jmup");', "", 'no key is bound to the action "jmup"'),
        ("", 'owl.connect("area:enter", print)', "game.py:8:17: warning: "),
        ("", 'world.add_system(lambda w: w.input.held("dive"))', 'the action "dive"'),
        ("", 'verbs.heard(owl, "dusk")', 'the signal "dusk"'),
    ],
)
def test_what_is_listened_for_and_never_sent_is_a_warning(check, script, python, told):
    (warning,) = check(game(script, python), ".")
    assert ": warning: " in warning
    assert told in warning


def test_warnings_are_counted_and_leave_the_status_at_zero(check, capsys):
    check(game('heard("dusk"); held("dive");'))
    assert main(["check", "."]) == 0
    assert capsys.readouterr().out.endswith("No problems in 2 files, and 2 warnings.\n")


@pytest.mark.parametrize(
    ("script", "python"),
    [
        ('heard("nav:stuck"); pressed("jump");', ""),
        ('heard("dusk"); emit_to("owls", "dusk");', ""),
        ('heard("hoot"); emit(this(), call);', ""),
        ('heard("perch_2"); emit(this(), "perch_" + text(age));', ""),
        ('heard("dusk");', 'world.emit_to("owls", signal="dusk")'),
        ('heard("dusk");', 'verbs.emit(owl, owl, "dusk")'),
        ('heard("dusk");', 'for name in ("dawn", "dusk"): owl.emit(name)'),
        ('heard("hour:9");', 'owl.emit(f"hour:{world.steps}")'),
        ('heard("flap");', 'later = "owl.anim"'),
        ('heard("squeak");', 'later = lambda: world.load_script("mouse.rgs")'),
        ('held("dive");', 'world.input.bind("dive", "q")'),
        ('held("dive");', 'later = lambda: world.input.press("dive")'),
        ("", 'import sqlite3\nsqlite3.connect(":memory:", timeout=1).close()'),
    ],
)
def test_any_way_of_sending_it_silences_the_warning(check, script, python):
    others = {
        "owl.anim": '{"clips": {"fly": {"frames": [{"signal": "flap"}]}}}',
        "mouse.rgs": 'component Mouse { fn loop() { emit_to("owls", "squeak"); } }',
    }
    assert check(game(script, python) | others, "game.py") == []


def test_the_list_of_built_in_signals_is_whole():
    files = Path(systems.__file__).resolve().parent.rglob("*.py")
    sent = {name for file in files for name in re.findall(r'"(\w+:\w+)"', file.read_text("utf-8"))}
    assert "timer:fired" in sent
    assert sent <= set(BUILT_IN_SIGNALS)


@pytest.mark.parametrize(
    ("python", "meant"),
    [
        ("world.pause = True", "paused"),
        ("def later(signal): signal.node.world.is_paused = True", "paused"),
        ("def toggle(w): w.pause = not w.pause\nworld.add_system(toggle)", "paused"),
        ("world.timescale = 0.5", "time_scale"),
        ("world.input.pointr = (1, 2)", "pointer"),
    ],
)
def test_assigning_a_near_miss_is_a_mistake(check, python, meant):
    (mistake,) = check(game(python=python), ".")
    assert mistake.startswith("game.py:8:")
    assert mistake.endswith(f'Did you mean "{meant}"?')


def test_a_near_miss_is_found_in_a_module_that_the_scene_imports(check):
    files = game(python="import menus") | {"menus.py": "def show(world):\n  world.pause = 1"}
    assert [mistake.partition(": ")[0] for mistake in check(files, ".")] == ["menus.py:2:3"]


@pytest.mark.parametrize(
    "python",
    [
        "world.score = world.timer = world.level = 0",
        "world.paused = True",
        "world.pause = 0.5\ndef rest(): return world.pause",
        "class Menu: ...\nMenu().pause = True",
    ],
)
def test_a_games_own_attributes_stay_legal(check, python):
    assert check(game(python=python), ".") == []
