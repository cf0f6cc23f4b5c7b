import os
import subprocess
import sys
import time

import pytest

from ecs_keep import KeepError, LoadError, World, read_note, user_folder, verbs
from ecs_keep.components import NavAgent, NavRegion, Timer

posix = pytest.mark.skipif(os.name != "posix", reason="needs links and modes")


def test_a_note_is_read_without_the_games_classes_or_scripts(tmp_path):
    (tmp_path / "gone.rgs").write_text("component Gone {}")
    world, before = World(assets=tmp_path), time.time()
    world.spawn("n", world.load_script("gone.rgs").Gone())
    plain = world.state_hash()
    world.save("slot 1.json", note={"place": "Crypte é", "hearts": [1, 2.5]})
    world.save("slot 2.json")
    (tmp_path / "gone.rgs").unlink()
    note, when = read_note(tmp_path / "slot 1.json")
    assert (note, world.state_hash()) == ({"place": "Crypte é", "hearts": [1, 2.5]}, plain)
    assert before <= when <= time.time()
    assert read_note(tmp_path / "slot 2.json")[0] == {}


def test_a_note_is_taken_when_save_is_called(tmp_path):
    def checkpoint(world):
        world.save("slot.json", note := {"lives": 3})
        note["lives"] = 0

    world = World(assets=tmp_path)
    world.add_system(checkpoint)
    world.step()
    assert read_note(tmp_path / "slot.json")[0] == {"lives": 3}


def test_bad_notes_and_files_are_refused(world, tmp_path):
    file = tmp_path / "slot.json"
    for note in ("text", {"node": world.spawn("n")}, {"x": float("nan")}):
        with pytest.raises(KeepError, match="the note must be a dict"):
            world.save(file, note)
    with pytest.raises(LoadError, match="no such file"):
        read_note(file)
    world.save(file, {"a": 1})
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(LoadError, match="not a whole world file"):
        read_note(file)


def test_each_game_has_a_folder_of_its_own(user_folders):
    assert user_folder("Château 2") == user_folders / "Château 2"
    assert user_folder("Château 2").is_dir()
    for name in ("", "..", "a/b", "what?"):
        with pytest.raises(KeepError, match="cannot name a folder"):
            user_folder(name)


def test_a_kept_node_goes_on_with_what_it_was_doing(world):
    def meadow(world):
        world.spawn("nav", NavRegion(size=(200, 200)), position=(100, 100))

    meadow(world)
    script = world.compile_script(
        "component Hero { n: i32, fn on_create() { await wait(0.5); n += 1; } }"
    )
    cart, heard = world.spawn("cart", position=(10, 10)), []
    hero = world.spawn("hero", script.Hero(), NavAgent(), parent=cart, position=(5, 5))
    hat = world.spawn("hat", Timer(), parent=hero)
    hero.connect("bell", heard.append)
    hero.emit("bell", after=0.5)
    world.step(10)
    world.change_scene(meadow, keep=[hero])
    assert (hero.parent, hero.position, hat.parent, cart.alive) == (None, (15, 15), hero, False)
    verbs.walk_to(hero, (50, 15))
    twin = world.clone()
    for each in (world, twin):
        each.step(60)
    assert (hero["Hero"].n, len(heard), verbs.arrived(hero)) == (1, 2, True)
    assert twin.state_hash() == world.state_hash()
    with pytest.raises(KeepError, match="keep must be a list of nodes"):
        world.change_scene(meadow, keep=hero)


@posix
def test_a_save_goes_through_a_link_and_keeps_the_files_mode(world, tmp_path):
    real, link = tmp_path / "cloud" / "slot.json", tmp_path / "slot.json"
    real.parent.mkdir()
    link.symlink_to(real)
    world.save(link)
    real.chmod(0o600)
    world.save(link, {"second": True})
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o600)
    assert read_note(real)[0] == {"second": True}


@posix
def test_the_next_save_clears_what_a_killed_one_left_and_no_more(world, tmp_path):
    with subprocess.Popen([sys.executable, "-S", "-c", ""]) as ended:
        pass
    others = [f".slot[1].json.{os.getppid()}.part", f".other.json.{ended.pid}.part"]
    for name in (f".slot[1].json.{ended.pid}.part", *others):
        (tmp_path / name).touch()
    world.save(tmp_path / "slot[1].json")
    assert {each.name for each in tmp_path.iterdir()} == {"slot[1].json", *others}
