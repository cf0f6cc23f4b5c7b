"""What holds for every demo, and for the art that they share."""

import numpy as np
import pytest
import soundfile
from PIL import Image

from ecs_keep.components import Camera, Label
from ecs_keep.demos import DEMOS
from ecs_keep.demos.art import build as art
from ecs_keep.demos.art import compose
from tests.demos.playing import start


@pytest.mark.parametrize("name", DEMOS)
def test_it_has_a_caption_and_no_problems_from_any_folder(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    world = start(name)
    assert world.problems() == []
    world.step(20)
    assert world.problems() == []
    hud = [label.text for _, label in world.query(Label) if label.screen]
    demo = DEMOS[DEMOS[name].module or name]
    assert demo.caption in hud and demo.keys in hud
    assert world.single(Camera).scaling == "letterbox"


def test_the_committed_art_is_what_its_source_builds(tmp_path):
    art.build(tmp_path)
    compose.build(tmp_path)
    kinds = (".png", ".meta", ".anim", ".wav", ".ogg")
    committed = [file for file in art.HERE.iterdir() if file.suffix in kinds]
    assert {file.name for file in committed} == {file.name for file in tmp_path.iterdir()}
    for file in committed:
        built = tmp_path / file.name
        if file.suffix == ".png":  # The bytes depend on the version of zlib.
            assert np.array_equal(Image.open(file), Image.open(built))
        elif file.suffix in (".wav", ".ogg"):  # And these on the platform's sine, and on Vorbis.
            ours, theirs = (soundfile.read(each)[0] for each in (file, built))
            assert abs(ours - theirs).max() < (0.0001 if file.suffix == ".wav" else 0.05), file.name
        else:
            assert file.read_text("utf-8") == built.read_text("utf-8"), file.name
