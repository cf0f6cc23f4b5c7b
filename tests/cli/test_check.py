import json
from pathlib import Path

import msgspec
import pytest
from PIL import Image

from ecs_keep import World
from ecs_keep.cli import main
from ecs_keep.demos import DEMOS

HEAD = "from ecs_keep import Node\nfrom ecs_keep.components import *\ndef build(world):\n"
SOUND = "component Owl { fn loop() { translate(vec2(1, 0)); } }"
TWO_MISTAKES = (
    "component Owl {\n  fn loop() {\n    transalte(vec2(1, 0));\n    let x: i32 = true;\n}}"
)
HOOTS = "component Owl { fn loop() { hoot(2.0); } }"
OFFERS_HOOT = """
    def hoot(node: Node, volume: float) -> None: ...
    world.add_script_function(hoot)
"""


def places(mistakes):
    return [mistake.partition(": ")[0] for mistake in mistakes]


def test_a_script_has_every_mistake_listed(check):
    assert check({"owl.rgs": SOUND}) == []
    assert places(check({"owl.rgs": TWO_MISTAKES})) == ["owl.rgs:3:5", "owl.rgs:4:18"]
    assert places(check({"owl.rgs": b"\n// caf\xe9"})) == ["owl.rgs:2:1"]


def test_every_syntax_error_is_listed_at_once(check):
    slips = "component Owl {\n  age f32,\n  fn loop() {\n    let a = ;\n    print(a)\n  }\n}"
    assert places(check({"owl.rgs": slips})) == ["owl.rgs:2:7", "owl.rgs:4:13", "owl.rgs:5:13"]


def test_a_problem_is_placed_where_its_node_was_spawned(check):
    scene = HEAD + '    world.spawn("a")\n    cart = world.spawn("cart", PathFollow())\n'
    (mistake,) = check({"game.py": scene})
    assert mistake.startswith('game.py:5:12: node "cart"')


@pytest.mark.parametrize(
    ("body", "told"),
    [
        ('    world.spawn("t", Timer(wait_time=-1))', 'game.py:4:5: node "t": Timer.wait_time'),
        ("    print(1 / 0)", "game.py:4:11: ZeroDivisionError: division by zero"),
        ("    raise SystemExit(0)", "game.py:4:5: SystemExit: 0"),
        ("    x = (", "game.py:4:9: '(' was never closed"),
        ('    world.load_script("no.rgs")', "game.py:4:5: no.rgs: there is no such file."),
        ('    world.compile_script("fn")', "game.py:4:5: <script>:1:"),
    ],
)
def test_a_scene_that_cannot_be_built_is_one_mistake(check, body, told):
    (mistake,) = check({"game.py": HEAD + body}, ".")
    assert mistake.startswith(told)


def test_another_function_of_a_file_can_be_named(check):
    scene = HEAD + '    print("fine")\ndef cellar(world):\n    world.spawn("x", PathFollow())'
    assert check({"game.py": scene}) == []
    assert places(check({}, "game.py:cellar")) == ["game.py:6:5"]
    assert 'Did you mean "cellar"' in check({}, "game.py:celar")[0]


def test_a_folder_tells_each_mistake_once_and_runs_nothing_but_scenes(check):
    never = "import ecs_keep\nopen('ran', 'w')\n"
    files = {
        "game.py": HEAD + '    world.load_script("minds/owl.rgs")',
        "minds/owl.rgs": TWO_MISTAKES,
        "deploy.py": never + "def build(): ...",
        "art.py": never + "def build(folder): ...",
        "test_game.py": never + "def build(world): ...",
        "env/pyvenv.cfg": "",
        "env/other.rgs": "?",
        ".git/other.rgs": "?",
        "scores.json": '{"nodes": 3}',
    }
    assert places(check(files, ".")) == [str(Path(f"minds/owl.rgs:{at}")) for at in ("3:5", "4:18")]
    assert not Path("ran").exists()


def test_two_games_may_each_have_a_module_of_one_name(check):
    scene = "import parts\n" + HEAD + "    parts.add(world)"
    files = {"a/game.py": scene, "a/parts.py": "def add(world): ...", "b/game.py": scene}
    files["b/parts.py"] = "def add(world):\n    world.find('nobody')"
    assert places(check(files, ".")) == [str(Path("b/parts.py:2:5"))]


@pytest.mark.parametrize("script", ["owl.rgs", "minds/owl.rgs"])
def test_a_script_may_use_the_functions_of_a_scene_nearby(check, script):
    assert len(check({script: HOOTS})) == 1
    scene = HEAD + OFFERS_HOOT + f'    world.load_script("{script}")'
    assert check({"game.py": scene}, script) == check({}, ".") == []
    (mistake,) = check({script: HOOTS.replace("2.0", "true")}, ".")
    assert mistake.startswith(f"{Path(script)}:1:34: ")


def test_a_script_may_use_the_components_of_a_scene_nearby(check):
    scene = "import msgspec\nclass Belly(msgspec.Struct):\n    mice: int\n" + HEAD
    files = {"game.py": scene + "    world.register(Belly)"}
    files["minds/owl.rgs"] = "component Owl { fn loop() { this().Belly.mice += 1; } }"
    assert check(files, "minds") == []
    (mistake,) = check({"minds/owl.rgs": files["minds/owl.rgs"].replace("mice", "mouse")})
    assert "`Belly` has no field `mouse`" in mistake


def test_art_files_are_checked_with_the_pictures_that_they_name(check):
    Image.new("RGBA", (8, 8)).save("a.png")
    files = {
        "a.png.meta": '{"regions": {"wing": [0, 0, 8, 8]}}',
        "a.anim": '{"sheet": "a.png", "clips": {\n"fly": {"frames": ["wing", "wnig", "wnig"]}}}',
        "a.asm": '{"entry": "a", "states": {"a": "fly"},\n"transitions": [{"from": "a"}]}',
        "b.png.meta": "{}",
    }
    mistakes = check(files, ".")
    assert places(mistakes) == ["a.anim:2:8", "a.asm:2:17", "b.png.meta:1:1"]
    assert 'no region "wnig". Did you mean "wing"?' in mistakes[0]


def test_world_files_and_levels_are_checked(check):
    nodes = [{"name": "cart", "components": {"PathFollow": {}}}]
    mistakes = check({"room.json": json.dumps({"nodes": nodes}), "cave.tmx": "<map"}, ".")
    assert [mistake.partition(":")[0] for mistake in mistakes] == ["cave.tmx", "room.json"]
    assert 'node "cart"' in mistakes[1]


@pytest.mark.parametrize("demo", DEMOS)
def test_a_demo_is_checked_by_its_name_and_raises_no_alarm(check, demo):
    assert check({}, demo) == []


def test_the_starter_raises_no_alarm(check, capsys):
    main(["new", "cellar"])
    capsys.readouterr()
    assert check({}, "cellar") == []


@pytest.mark.parametrize(
    ("path", "message"), [("owl.rgs", "there is no such file"), (".", "there is no script")]
)
def test_nothing_to_check_is_an_error(check, capsys, path, message):
    assert main(["check", path]) == 1
    assert message in capsys.readouterr().err


def test_a_folders_saved_games_are_left_alone(check):
    world = World()
    world.spawn("hero", msgspec.defstruct("Stats", [])())
    world.save("slot.json")
    assert check({"owl.rgs": SOUND}, ".") == []
