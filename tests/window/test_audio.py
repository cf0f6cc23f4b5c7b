"""What the sound device is handed."""

import subprocess
import sys
import wave
from concurrent.futures import wait

import numpy as np
import pytest
import soundfile

from ecs_keep import World
from ecs_keep.components import Camera, Sound
from ecs_keep.verbs import play_music, play_sound, stop_music

RATE = 8000
FRAME = RATE // 50


class Device:
    """Stands in for pyglet's driver: it pulls from each player's source, and mixes."""

    def __init__(self, monkeypatch):
        import arcade  # noqa: F401  It keeps pyglet from opening a window.

        from ecs_keep.window import voices

        playing = self.playing = []

        class Player:
            def queue(self, source):
                self.source = source

            def play(self):
                playing.append(self)

            def delete(self):
                playing.remove(self)

        monkeypatch.setattr(voices, "Player", Player)

    def mix(self):
        out = np.zeros((FRAME, 2))
        for player in self.playing:
            assert player.source.audio_format.sample_rate == RATE
            if packet := player.source.get_audio_data(4 * FRAME):
                levels = np.frombuffer(packet.data, np.int16).reshape(-1, 2) / 32767
                out[: len(levels)] += levels * player.volume
        return out


@pytest.fixture
def world(tmp_path):
    """Beside it, LEVEL.wav holds that many hundredths for 0.2 seconds."""
    for level in (1, 20, 50):
        soundfile.write(tmp_path / f"{level}.wav", np.full(RATE // 5, level / 100), RATE)
    world = World(steps_per_second=50, assets=tmp_path)
    world.spawn("camera", Camera())
    return world


@pytest.fixture
def hear(opengl, world, monkeypatch):
    """Plays so many seconds, and gives the left and the right channel."""
    device = Device(monkeypatch)
    from ecs_keep.window.audio import Sounds
    from ecs_keep.window.session import Session

    sounds = Sounds()
    session = Session(world, sounds)

    def hear(seconds):
        heard = []
        for _ in range(round(seconds * 50)):
            session.advance(1 / 50)
            wait([song.samples for song in sounds._songs.values()])
            sounds.follow(world._state, 0)
            heard.append(device.mix())
        return np.concatenate(heard)

    hear.device = device
    yield hear
    session.close()
    assert device.playing == []


def tone(pitch=400, seconds=0.5):
    return 0.5 * np.sin(2 * np.pi * pitch * np.arange(int(RATE * seconds)) / RATE)


def near(level):
    return pytest.approx(level, abs=0.001)


@pytest.mark.parametrize("channels", [1, 2, 6])
@pytest.mark.parametrize(
    ("kind", "subtype"),
    [
        *(("WAV", depth) for depth in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE")),
        ("WAVEX", "PCM_24"),
        ("FLAC", "PCM_24"),
    ],
)
def test_a_file_of_any_depth_is_heard_as_it_was_written(world, hear, kind, subtype, channels):
    levels = np.tile(tone()[:, None], channels)
    soundfile.write(world.assets / "é 1.snd", levels, RATE, subtype, format=kind)
    play_sound(world.find("camera"), "é 1.snd")
    assert abs(hear(0.5) - tone()[:, None]).max() < 0.01


@pytest.mark.parametrize("name", ["tone.ogg", "tone.mp3"])
@pytest.mark.parametrize(("volume", "pitch"), [(1, 1), (0.5, 2), (0.25, 0.5)])
def test_volume_and_pitch(world, hear, name, volume, pitch):
    soundfile.write(world.assets / name, tone(seconds=1), RATE)
    play_sound(world.find("camera"), name, volume, pitch)
    left = hear(0.5)[:, 0]
    assert abs(np.fft.rfft(left)).argmax() * 2 == 400 * pitch
    assert left.std() == pytest.approx(tone().std() * volume, rel=0.1)


def test_an_empty_file_is_nothing_and_a_broken_one_is_told_once(world, hear, capsys):
    with wave.open(str(world.assets / "empty.wav"), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
    (world.assets / "noise.wav").write_text("not a sound")
    node = world.spawn("a", Sound(file="empty.wav", loop=True))
    for name in ("empty.wav", "noise.wav", "noise.wav"):
        play_sound(node, name)
    play_music(node, "empty.wav")
    assert not hear(0.1).any()
    (line,) = capsys.readouterr().err.splitlines()
    assert "noise.wav: cannot play the sound" in line


def test_no_number_of_effects_cuts_the_music(world, hear):
    node = world.find("camera")
    play_music(node, "50.wav")
    for _ in range(3):
        for _ in range(33):
            play_sound(node, "1.wav")
        assert hear(0.02) == near(0.5 + 32 * 0.01)
    assert hear(1)[-RATE // 2 :] == near(0.5)
    assert len(hear.device.playing) == 1


def test_music_loops_with_no_gap_through_a_pause_and_a_change_of_scene(world, hear):
    soundfile.write(world.assets / "tune.wav", tone(seconds=0.0525), RATE)
    play_music(world.find("camera"), "tune.wav")
    heard = [hear(0.1)]
    world.change_scene(lambda world: play_music(world.spawn("band"), "tune.wav"))
    heard.append(hear(0.1))
    world.change_scene(lambda world: None)
    world.paused = True
    heard.append(hear(0.3))
    assert np.concatenate(heard)[:, 0] == near(tone())


def test_music_fades_over_and_out(world, hear):
    node = world.find("camera")
    play_music(node, "20.wav")
    hear(0.1)
    play_music(node, "50.wav", fade=1)
    assert hear(0.5)[-1] == pytest.approx(0.35, abs=0.011)
    assert hear(0.6)[-1] == near(0.5)
    stop_music(node, fade=0.4)
    assert hear(0.2)[-1] == near(0.25)
    assert hear(0.3)[-1] == near(0)


def test_a_restore_brings_back_its_music(world, hear):
    play_music(world.find("camera"), "20.wav")
    world.save("a.world")
    play_music(world.find("camera"), "50.wav")
    assert hear(0.1) == near(0.5)
    world.restore("a.world")
    assert hear(0.1) == near(0.2)


def test_each_bus_turns_down_what_is_already_playing(world, hear):
    node = world.spawn("band", Sound(file="1.wav", bus="music", loop=True))
    play_music(node, "50.wav")
    play_sound(node, "20.wav")
    assert hear(0.02) == near(0.71)
    world.volumes["music"] = 0
    assert hear(0.02) == near(0.2)
    world.volumes = {"music": 1, "effects": 0.5, "master": 0.5}
    assert hear(0.02) == near(0.255 + 0.05)


def test_a_sound_fades_and_pans_with_its_distance(world, hear):
    brook = world.spawn("brook", Sound(file="50.wav", loop=True, range=100))
    for place, ears in [
        ((0, 0), (0.5, 0.5)),
        ((0, 50), (0.25, 0.25)),
        ((50, 0), (0.05, 0.25)),
        ((-50, 0), (0.25, 0.05)),
        ((0, 101), (0, 0)),
    ]:
        brook.position = place
        assert hear(0.1)[-1] == near(ears)


def test_a_sound_is_played_whole_and_stops_with_its_node_or_a_pause(world, hear):
    node = world.spawn("a", Sound(file="50.wav"))
    assert np.count_nonzero(hear(1)[:, 0]) == RATE // 5
    node[Sound].playing = node[Sound].loop = True
    assert hear(0.5) == near(0.5)
    world.paused = True
    assert not hear(0.1).any()
    world.paused = False
    node[Sound].file = "20.wav"
    assert hear(0.1) == near(0.2)
    node.despawn()
    assert not hear(0.1).any()


def test_of_many_sounds_the_loudest_are_heard(world, hear):
    for number in range(40):
        world.spawn("fly", Sound(file="1.wav", loop=True, volume=1 if number >= 24 else 0.5))
    assert hear(0.02) == near(0.16)


def test_pyglets_own_driver_neither_skips_samples_nor_trips_at_the_end(opengl):
    program = """
import arcade, numpy, pyglet
pyglet.options.audio = ("silent",)
from ecs_keep.assets.sounds import Samples
from ecs_keep.window.voices import Voice
(player,) = Voice(Samples(numpy.ones((80000, 1), "int16"), 8000), (1,))._players
print(player._audio_player.get_audio_time_diff(5.0))
player.dispatch_event("on_eos")
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("(0, False)\n", "")
