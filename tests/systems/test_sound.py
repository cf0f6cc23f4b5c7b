import numpy as np
import pytest
import soundfile

from ecs_keep import KeepError, LoadError, World
from ecs_keep.assets import sounds
from ecs_keep.components import Sound
from ecs_keep.verbs import play_music, play_sound, stop_music
from tests.listening import listen


@pytest.fixture
def world(tmp_path):
    soundfile.write(tmp_path / "drip.wav", np.zeros(4000), 8000)
    (tmp_path / "text.ogg").write_text("not a sound")
    return World(assets=tmp_path)


@pytest.mark.parametrize(("pitch", "step"), [(1, 32), (2, 17)])
def test_a_sound_ends_on_time_with_no_window_and_across_a_save(world, pitch, step):
    world.spawn("tap", Sound(file="drip.wav", pitch=pitch))
    world.spawn("river", Sound(file="drip.wav", loop=True))
    world.step(5)
    world.save("a.world")
    world.restore("a.world")
    heard = [listen(node, "sound:ended") for node in world.nodes]
    world.step(90)
    assert heard == [[(step, "sound:ended", 0)], []]
    assert [sound.playing for _, sound in world.query(Sound)] == [False, True]


@pytest.mark.parametrize(
    ("file", "way_out"),
    [
        ("drop.wav", 'no such file. Did you mean "drip.wav"?'),
        ("text.ogg", "Save it as WAV, Ogg or MP3."),
        (None, "Give it a file."),
    ],
)
def test_a_sound_that_cannot_play_is_a_problem(world, file, way_out):
    node = world.spawn("tap", Sound(file=file))
    (problem,) = world.problems()
    assert problem.node is node
    assert way_out in problem.message
    world.step(2)


def test_a_sound_past_the_limit_is_refused_unread(world, monkeypatch):
    monkeypatch.setattr(sounds, "MAX_SAMPLES", 3999)
    with pytest.raises(LoadError, match="limit of 3,999 samples"):
        play_music(world.spawn("a"), "drip.wav")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda node: play_sound(node, "drop.wav"), "Did you mean"),
        (lambda node: play_sound(node, "drip.wav", -1), "play_sound: the volume"),
        (lambda node: play_sound(node, "drip.wav", 1, 0), "play_sound: the pitch"),
        (lambda node: play_music(node, "text.ogg"), "cannot play the sound"),
        (lambda node: stop_music(node, float("nan")), "stop_music: the fade"),
        (lambda node: node.world.volumes.update(musik=1), 'Did you mean "music"'),
        (lambda node: node.world.volumes.update(music=80), "at most 1"),
        (lambda node: node.world.volumes.pop("music"), "to 0"),
        (lambda node: setattr(node.world, "time_scale", 0), "set world.paused"),
    ],
)
def test_a_wrong_call_is_refused(world, call, message):
    with pytest.raises(KeepError, match=message):
        call(world.spawn("a"))


def test_volumes_are_the_players_and_outlast_everything(world):
    before = world.state_hash()
    world.save("a.world")
    world.volumes["music"] = 0.25
    world.restore("a.world")
    world.change_scene(lambda world: None)
    assert dict(world.volumes) == {"master": 1, "music": 0.25, "effects": 1}
    assert world.state_hash() == before


def test_scripts_play_sound_and_music(world):
    script = world.compile_script("""component Band { fn on_create() {
        play_sound("drip.wav"); play_sound("drip.wav", 0.5, 2.0); play_music("drip.wav", 1.0);
    } }""")
    world.spawn("band", script.Band())
    asked = []
    world._state.on_sound = lambda *call: asked.append(call[1:])
    world.step()
    assert asked == [(1, 1), (0.5, 2)]
    world.save("a.world")


def test_a_games_own_sound_and_its_own_functions_win(world):
    def play_music(node, loudness: float) -> float:
        return 2 * loudness

    world.add_script_function(play_music)
    script = world.compile_script("""component Sound {
        heard: f32,
        fn shake() -> f32 { return play_music(4.0); }
        fn loop() { heard = shake(); }
    }""")
    node = world.spawn("a", script.Sound())
    world.step()
    world.save("a.world")
    world.restore("a.world")
    assert (node["Sound"].heard, world.problems()) == (8, [])
