import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from ecs_keep import World
from ecs_keep.components import (
    AnimatedSprite,
    Animations,
    Camera,
    Clip,
    Frame,
    Label,
    Sprite,
    StateGraph,
    StateMachine,
    Transition,
)
from ecs_keep.render.capture import take_picture
from ecs_keep.render.renderer import Renderer
from tests.effort import ROUNDS
from tests.render.pixels import BLUE, GREEN, RED, WHITE, box_of, picture, sketch, where

pytestmark = pytest.mark.usefixtures("opengl")


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, ".... .RG. .BY. ...."),
        ({"flip_x": True}, ".... .GR. .YB. ...."),
        ({"flip_y": True}, ".... .BY. .RG. ...."),
        ({"anchor": (0, 0)}, ".... .... ..RG ..BY"),
        ({"anchor": (1, 1), "flip_x": True}, "GR.. YB.. .... ...."),
        ({"size": (4, 4)}, "RRGG RRGG BBYY BBYY"),
        ({"size": (4, 2), "crop": (1, 0, 1, 2)}, ".... GGGG YYYY ...."),
        ({"size": (4, 4), "draw_mode": "tiled"}, "RGRG BYBY RGRG BYBY"),
        ({"size": (4, 4), "draw_mode": "tiled", "tile_size": (4, 2)}, "RRGG BBYY RRGG BBYY"),
        ({"size": (4, 2), "draw_mode": "tiled", "flip_x": True}, ".... GRGR YBYB ...."),
        ({"color": RED}, ".... .R.. ..R. ...."),
        ({"color_key": GREEN}, ".... .R.. .BY. ...."),
    ],
)
def test_fields(world, fields, expected):
    world.spawn("s", Sprite(texture="quarters.png", **fields), position=(2, 2))
    assert sketch(world, 4, 4) == expected


def test_a_region_is_cut_from_its_sheet(world):
    (world.assets / "quarters.png.meta").write_text('{"regions": {"low": [0, 1, 2, 1]}}')
    world.spawn("s", Sprite(texture="quarters.png", atlas_region="low", anchor=(0, 0)))
    assert sketch(world, 3, 2) == "BY. ..."


def test_it_turns_about_its_anchor_with_its_parent(world):
    arm = world.spawn("arm", position=(2, 0), rotation=math.pi / 2, scale=(2, 1))
    world.spawn("s", Sprite(texture="quarters.png", anchor=(0, 0)), parent=arm)
    assert sketch(world, 3, 4) == "BR. BR. YG. YG."


def test_flipping_leaves_children_alone(world):
    node = world.spawn("s", Sprite(size=(2, 1), anchor=(0.5, 0), flip_x=True), position=(2, 0))
    world.spawn("c", Sprite(size=(1, 1), anchor=(0, 0), color=RED), position=(1, 0), parent=node)
    assert sketch(world, 4, 1) == ".WWR"


def test_blending(world):
    world.spawn("under", Sprite(color=(100, 100, 0)))
    world.spawn("glass", Sprite(size=(1, 1), anchor=(0, 0), color=(200, 0, 200, 128)))
    light = Sprite(size=(1, 1), anchor=(0, 0), color=(200, 0, 200, 128), blend="add")
    world.spawn("light", light, position=(1, 0))
    assert picture(world, (2, 1))[0] == pytest.approx(
        np.array([[150, 50, 100], [200, 100, 100]]), abs=1
    )


@settings(max_examples=12 * ROUNDS)
@given(st.lists(st.tuples(st.integers(-1, 1), st.integers(0, 7), st.integers(0, 7)), max_size=12))
def test_order_is_layer_then_y_then_spawn(sprites):
    world, expected = World(), np.zeros((12, 12, 3), np.uint8)
    for number, (layer, x, y) in enumerate(sprites):
        sprite = Sprite(size=(5, 5), anchor=(0, 0), sort_layer=layer, color=(number + 1, 0, 0))
        world.spawn("s", sprite, position=(x, y))
    for number, (_, x, y) in sorted(enumerate(sprites), key=lambda pair: pair[1][::2]):
        expected[y : y + 5, x : x + 5, 0] = number + 1
    assert (picture(world, (12, 12)) == expected).all()


@pytest.mark.parametrize("fields", [{"texture": "lost.png"}, {"atlas_region": "lost"}])
def test_missing_art_is_flat_colour_and_a_problem(world, fields):
    fields = {"texture": "quarters.png"} | fields
    world.spawn("s", Sprite(size=(2, 1), anchor=(0, 0), color=BLUE, **fields))
    assert sketch(world, 3, 1) == "BB."
    assert [problem.node.name for problem in world.problems()] == ["s"]


def test_pictures_on_different_pages_keep_their_order(world):
    Image.new("RGB", (3000, 1), WHITE).save(world.assets / "wide.png")
    for x, texture in enumerate(["quarters.png", "wide.png", None, "quarters.png", "wide.png"]):
        sprite = Sprite(
            texture=texture, size=(6, 2), anchor=(0, 0), color=WHITE if texture else BLUE
        )
        world.spawn("s", sprite, position=(x, 0))
    assert sketch(world, 6, 1) == "RWBRWW"


@pytest.mark.parametrize("x", [0, 0.125, 0.25, 0.5, 0.3])
def test_pixels_stay_even_between_screen_pixels(world, x):
    world.spawn("s", Sprite(texture="quarters.png"), position=(4 + x, 4 + x))
    pixels = picture(world, (8, 8), scale=4)
    assert [where(pixels, color).sum() for color in (RED, GREEN, BLUE)] == [16, 16, 16]


def test_what_is_far_off_or_huge_does_no_harm(world, recwarn):
    world.spawn("far", Sprite(), position=(1e300, 0))
    world.spawn("none", Sprite(), scale=(0, 0))
    world.spawn("s", Sprite(size=(1e5, 1e5), color=RED))
    assert sketch(world, 2, 1) == "RR"
    assert not recwarn


CLIPS = Animations(
    sheet="quarters.png",
    clips={
        "idle": Clip([Frame(crop=(x, 0, 1, 1), duration=0.1) for x in (0, 1)]),
        "tall": Clip([Frame(crop=(0, 0, 1, 2), pivot=(0, 1))]),
        "blue": Clip([Frame(crop=(0, 1, 1, 1))]),
    },
)


@pytest.mark.parametrize(("flip", "expected"), [(False, "..R. ..B."), (True, ".R.. .B..")])
def test_a_frame_stands_on_its_pivot(world, flip, expected):
    animated = AnimatedSprite(animations=CLIPS, clip="tall", frame_size=True)
    world.spawn("s", Sprite(size=(9, 9), flip_x=flip), animated, position=(2, 2))
    assert sketch(world, 4, 2) == expected


def test_a_cross_fade_mixes_two_frames_and_hides_the_floor(world):
    graph = StateGraph(
        entry="a", states={"a": "tall", "b": "blue"}, transitions=[Transition("a", "b", blend=1)]
    )
    world.spawn("floor", Sprite(color=GREEN, sort_layer=-1))
    world.spawn(
        "s", Sprite(anchor=(0, 0)), AnimatedSprite(animations=CLIPS), StateMachine(graph=graph)
    )
    world.step(30)
    red, green, blue = picture(world, (1, 1))[0, 0].tolist()
    assert (red, blue) == pytest.approx((125, 125), abs=12)
    assert green < 12


def test_a_kept_painter_shows_what_a_fresh_one_does(world):
    world.spawn("camera", Camera(extent=32))
    parent = world.spawn("parent")
    node = world.spawn("s", Sprite(texture="quarters.png"), parent=parent)
    changes = [
        lambda: setattr(node[Sprite], "size", (8, 8)),
        lambda: setattr(parent, "position", (3, 4)),
        lambda: setattr(parent, "visible", False),
        lambda: setattr(node, "parent", None),
        lambda: node.add(AnimatedSprite(animations=CLIPS)),
        lambda: world.step(7),
        lambda: setattr(node[AnimatedSprite], "clip", "blue"),
        lambda: node.add(Label(text="a")),
        lambda: setattr(node[Label], "text", "b"),
        lambda: node.remove(AnimatedSprite),
        lambda: [world.spawn("many", Sprite(size=(1, 1)), position=(n, 9)) for n in range(200)],
        lambda: (node.despawn(), world.spawn("heir", Sprite(color=RED), position=(-9, 0))),
    ]
    kept = Renderer(world._state)
    before = take_picture(kept, (32, 32), None)
    for change in changes:
        change()
        now = take_picture(kept, (32, 32), None)
        assert now == take_picture(Renderer(world._state), (32, 32), None)
        assert now != before
        before = now


def ink(text, **fields):
    world = World()
    world.spawn("label", Label(text=text, **fields), position=(32, 32))
    return where(picture(world), WHITE)


def test_a_label_sits_on_its_anchor():
    assert box_of(ink("HH", anchor=(0, 0))) == (32, 33, 41, 39)
    assert box_of(ink("HH", anchor=(1, 1))) == (23, 25, 32, 31)
    assert box_of(ink("H", anchor=(0, 0), size=16)) == (32, 34, 40, 46)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_lines_align_by_the_anchor(end):
    both = ink(f"HHH{end}H", anchor=(1, 0))
    assert (both[:40] == ink("HHH", anchor=(1, 0))[:40]).all()
    assert (both[40:48] == ink("H", anchor=(1, 0))[32:40]).all()


def test_every_character_has_a_look_of_its_own():
    characters = [*map(chr, range(33, 127)), *"éèêëÉñçßøłžőåЖλ"]
    world = World()
    for number, character in enumerate(characters):
        world.spawn("l", Label(text=character, anchor=(0, 0)), position=(0, 16 * number + 4))
    cells = picture(world, (16, 16 * len(characters))).reshape(len(characters), -1)
    assert cells.any(axis=1).all()
    assert len({cell.tobytes() for cell in cells}) == len(characters)


def test_an_accent_may_be_typed_apart():
    assert (ink("e\N{COMBINING ACUTE ACCENT}") == ink("é")).all()
