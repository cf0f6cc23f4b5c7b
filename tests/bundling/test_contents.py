"""Which files go into a bundle, and which games are refused."""

import os
from pathlib import Path

import pytest

from ecs_keep import KeepError
from ecs_keep.bundling.contents import copy_game
from ecs_keep.cli import main

EMPTY = "def build(world): pass\n"


@pytest.fixture
def copy(tmp_path):
    def copy(game, included=(), excluded=()):
        into = tmp_path / "copy"
        contents = copy_game(str(game), into, included, excluded)
        files = {file.relative_to(into).as_posix() for file in into.rglob("*") if file.is_file()}
        return contents, files

    return copy


def test_it_takes_what_the_game_needs_and_leaves_the_rest(write, copy):
    needed = {
        "rules.py": "import colorsys\ndef later():\n    from foes import bat",
        "foes/__init__.py": "",
        "foes/bat.py": "from . import wings\nfrom xml import dom",
        "foes/wings.py": "",
        "by_name.py": "",
        "art/hero.png": None,
        "levels/later.json": "{}",
        "words.dat": "",
        "stats7.bin": "",
        "LICENSE": "",
    }
    spare = {"notes.md": "", "deploy.py": "", "test_game.py": "", "shots/a.png": None}
    unseen = {".env": "", "tests/a.png": None, "env/pyvenv.cfg": "", "env/a.png": None}
    game = write(
        """
        import importlib, rules
        HERE = Path(__file__).parent
        def on_the_last_level(): return (HERE / "words.dat").read_text()
        def build(world):
            importlib.import_module("by_" + "name")
            (HERE / f"stats{7}.bin").read_bytes()
            world.spawn("hero", Sprite(texture="art/hero.png"))
        """,
        needed | spare | unseen | {"old/_internal/a.png": None},
    )
    contents, files = copy(game, [game.with_name("LICENSE")], ["shots"])
    assert files == {"game.py", *needed}
    assert set(contents.left_out) == set(spare)
    assert contents.scene == "game.py"
    assert {"colorsys", "xml.dom"} <= contents.imports
    assert not {"rules", "foes"} & contents.imports


def test_files_outside_its_folder_keep_their_place_but_the_players_own_stay(write, copy, tmp_path):
    settings = tmp_path / "settings.json"
    settings.write_text("{}")
    game = write(
        f"""
        import sys
        sys.path.append(str(Path(__file__).parents[1] / "lib"))
        import common
        def start(world):
            Path({str(settings)!r}).read_text()
            world.spawn("hero", Sprite(texture="../art/" + "hero.png"))
        """,
        {"../art/hero.png": None, "../art/other.png": None, "../lib/common.py": ""},
    )
    contents, files = copy(f"{game}:start")
    assert files == {"my gäme/game.py", "art/hero.png", "lib/common.py"}
    assert contents.scene == "my gäme/game.py:start"


def test_all_that_it_names_and_lacks_is_listed_with_its_line(write, copy):
    game = write(
        """
        def later(world, name):
            import no_such_library
            try: import may_be_absent
            except ImportError: pass
            world.load_script("bos.rgs")
            world.compile_script('component A { fn init() { play_sound("ding.wav"); } }')
            print("cannot find a.png", f"{name}_left.png", name + "_up.png", "*.png", ".png")
            world.picture.save("shot.png"), "optional.ogg"
        def build(world): pass
        """,
        {"boss.rgs": 'component B {\n// "old.wav"\nsound: str = "roar.ogg",\n}'},
    )
    with pytest.raises(KeepError) as error:
        copy(game, excluded=["optional.*"])
    *lines, last = str(error.value).replace(str(game.parent), "").splitlines()
    assert sorted(line[1:].split(". ")[0] for line in lines) == [
        'boss.rgs:3: there is no file "roar.ogg"',
        'game.py:10: there is no file "ding.wav"',
        "game.py:6: there is no module no_such_library",
        'game.py:9: there is no file "bos.rgs"',
    ]
    assert "boss.rgs" in next(line for line in lines if "bos.rgs" in line)
    assert last.startswith("The game is not bundled")


def test_a_file_that_is_read_by_its_whole_path_is_refused(write, copy):
    folder = write("", {"hero.png": None}).parent
    texture = f"{str(folder)!r} + '/hero' + '.png'"
    game = write(f"def build(world): world.spawn('a', Sprite(texture={texture}))")
    with pytest.raises(KeepError, match=r"hero\.png: Name it from the game's folder"):
        copy(game)


def test_a_hidden_file_goes_only_if_it_is_asked_for(write, copy):
    game = write("def build(world): Path(__file__).with_name('.env').read_text()", {".env": ""})
    with pytest.raises(KeepError, match=r"(?s)\.env.*--include"):
        copy(game)
    assert copy(game, [game.with_name(".env")])[1] == {"game.py", ".env"}


def test_including_the_current_folder_takes_that_and_no_more(write, copy, monkeypatch):
    game = write(EMPTY, {"notes.md": "", "../private.md": ""})
    monkeypatch.chdir(game.parent)
    assert copy(game, [Path()])[1] == {"game.py", "notes.md"}


def test_a_game_in_the_home_folder_does_not_take_all_that_is_there(write, copy, monkeypatch):
    game = write(EMPTY)
    monkeypatch.setattr(Path, "home", game.parent.resolve)
    with pytest.raises(KeepError, match="a folder of its own"):
        copy(game)


@pytest.mark.parametrize(
    ("game", "others", "words", "message"),
    [
        (EMPTY, {"late.rgs": "component A { fn loop() { nope(); } }"}, [], "late.rgs:1:27"),
        ("def build(world): world.spawn('a', Sprite(texture='x' * 2))", {}, [], "game.py:4"),
        ("def build(:", {}, [], "game.py:4"),
        (EMPTY, {}, ["--include", "absent"], "absent: there is no such file"),
        (EMPTY, {"icon.png": "text"}, ["--icon", "icon.png"], "cannot read the picture"),
        (EMPTY, {}, ["--name", "../up"], "cannot name a program"),
        (EMPTY, {"out/mine/a.md": ""}, ["--name", "mine", "--out", "out"], "is in the way"),
    ],
)
def test_the_command_refuses_before_it_writes(
    write, monkeypatch, capsys, game, others, words, message
):
    folder = write(game, others).parent
    monkeypatch.chdir(folder)
    before = set(folder.rglob("*"))
    assert main(["bundle", "game.py", *words]) == 1
    assert message in capsys.readouterr().err
    assert set(folder.rglob("*")) == before


def test_assets_are_checked_beside_the_function_that_play_is_given(write, copy):
    app = "from ecs_keep.components import Sprite\n"
    app += "def build(world): world.spawn('a', Sprite(texture='art/hero.png'))"
    game = write("from quest.app import build", {"quest/app.py": app, "art/hero.png": None})
    with pytest.raises(KeepError, match=r"quest.art.hero\.png"):
        copy(game)
    game.with_name("art").rename(game.with_name("quest") / "art")
    assert copy(game)[1] == {"game.py", "quest/app.py", "quest/art/hero.png"}


def test_a_game_may_have_a_src_folder_options_and_folders_named_build(write, copy):
    needed = {
        "src/foes.py": "def later():\n    import quest.build",
        "src/quest/build/__init__.py": "",
        "art/build/tower.png": None,
    }
    game = write(
        """
        import argparse, sys
        argparse.ArgumentParser().parse_args()
        sys.path.insert(0, str(Path(__file__).parent / "src"))
        import foes
        def build(world): pass
        """,
        needed | {"build/old.png": None},
    )
    contents, files = copy(game)
    assert files == {"game.py", *needed}
    assert not {"foes", "quest.build"} & contents.imports


@pytest.mark.skipif(os.sep != "/", reason="There it is a whole name")
def test_a_backslash_in_a_name_is_refused(write, copy):
    game = write(EMPTY + r"def later(): return 'art\\ding.png'", {"art/ding.png": None})
    with pytest.raises(KeepError, match="there is no file"):
        copy(game)
