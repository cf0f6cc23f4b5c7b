import json

import pytest
from PIL import Image

from ecs_keep import World
from ecs_keep.cli import main
from ecs_keep.components import AnimatedSprite


@pytest.fixture(autouse=True)
def pictures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.new("RGBA", (16, 24), (255, 0, 0, 128)).save("hop 1.png")
    Image.new("RGB", (16, 16), (0, 255, 0)).save("hop 2.png")
    Image.new("RGB", (16, 16), (0, 0, 255)).convert("P").save("Hop 10.png")


def crops(file, clip):
    return [frame["crop"] for frame in json.loads(file.read_bytes())["clips"][clip]["frames"]]


def test_pictures_land_side_by_side_in_name_order_with_their_pixels(tmp_path):
    assert main(["pack", "Hop 10.png", "hop 2.png", "hop 1.png", "--name", "hop"]) == 0
    with Image.open("hop.png") as sheet:
        assert sheet.size == (64, 32)
        assert [sheet.getpixel((x, 0)) for x in (15, 16, 17, 18, 36, 52)] == [
            (255, 0, 0, 128),
            (0, 0, 0, 0),
            (0, 0, 0, 0),
            (0, 255, 0, 255),
            (0, 0, 255, 255),
            (0, 0, 0, 0),
        ]
    assert crops(tmp_path / "hop.anim", "hop") == [[0, 0, 16, 24], [18, 0, 16, 16], [36, 0, 16, 16]]


@pytest.mark.parametrize(("options", "frame"), [([], 0), (["--no-loop"], 1)])
def test_the_result_plays(options, frame):
    where = ["--name", "saut périlleux", "--out", "art/new", "--fps", "4"]
    assert main(["pack", "hop 1.png", "hop 2.png", *where, *options]) == 0
    world = World()
    sprite = AnimatedSprite(animations="art/new/saut périlleux.anim", clip="saut périlleux")
    world.spawn("frog", sprite)
    assert world.problems() == []
    assert [world.step(steps) or sprite.frame for steps in (14, 1, 15)] == [0, 1, frame]


def test_a_row_too_wide_wraps_and_a_picture_too_large_is_refused(tmp_path, capsys):
    Image.new("1", (8190, 3)).save("a.png")
    assert main(["pack", "a.png", "hop 2.png", "--name", "n"]) == 0
    assert crops(tmp_path / "n.anim", "n") == [[0, 0, 8190, 3], [0, 5, 16, 16]]
    Image.new("1", (8193, 1)).save("a.png")
    assert main(["pack", "a.png", "--name", "n"]) == 1
    assert "8192 by 8192" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["hop 1.png", "hop 3.png", "--name", "n"], "hop 3.png: there is no such file"),
        (["hop 1.png", "hop 2.png", "--name", "hop 2"], "the sheet would replace it"),
        (["hop 1.png", "--name", "n", "--out", "hop 2.png"], "cannot make the folder"),
    ],
)
def test_a_mistake_writes_nothing(tmp_path, capsys, words, message):
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert main(["pack", *words]) == 1
    assert message in capsys.readouterr().err
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


@pytest.mark.parametrize("words", [["--name", "a/b"], ["--name", "n", "--fps", "0"], []])
def test_a_wrong_call_exits_2(words):
    with pytest.raises(SystemExit, match="2"):
        main(["pack", "hop 1.png", *words])
