import itertools
import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecs_keep import KeepError, LoadError, World
from ecs_keep.components import AnimatedSprite, Animations, Clip, Frame, Sprite
from ecs_keep.systems.animation import looks_of


def clip_of(*durations, loop=True):
    return Animations(clips={"idle": Clip([Frame(duration=each) for each in durations], loop)})


def endings(world):
    heard = []
    world.connect("animation:ended", lambda signal: heard.append((signal.node.name, world.steps)))
    return heard


@given(
    st.lists(st.integers(1, 300), min_size=1, max_size=5)
    | st.builds(lambda each, count: [each] * count, st.integers(1, 300), st.integers(2, 5)),
    st.sampled_from([10, 60, 144]),
    st.sampled_from([Fraction(1), Fraction(1, 2), Fraction(3), Fraction(70)]),
    st.booleans(),
)
def test_the_frame_is_the_one_that_exact_arithmetic_gives(milliseconds, rate, speed, loop):
    world = World(steps_per_second=rate)
    clips = clip_of(*(each / 1000 for each in milliseconds), loop=loop)
    sprite = world.spawn("a", AnimatedSprite(animations=clips, speed=float(speed)))[AnimatedSprite]
    ends = list(itertools.accumulate(milliseconds))
    for step in range(1, 100):
        world.run_system("animation")
        played = step * speed * 1000 / rate
        played = played % ends[-1] if loop else played
        assert sprite.frame == min(sum(end <= played for end in ends), len(ends) - 1)


@pytest.mark.parametrize("durations", [(0.07, 0.03), (0.06, 0.06)])
def test_ten_minutes_bring_no_drift(world, durations):
    sprite = world.spawn("a", AnimatedSprite(animations=clip_of(*durations)))[AnimatedSprite]
    for _ in range(36_000 - 1):
        world.run_system("animation")
    assert sprite.frame == 1
    world.step()
    assert sprite.frame == 0


def test_a_clip_that_does_not_loop_holds_its_last_frame_and_says_so_once(world):
    heard = endings(world)
    node = world.spawn("a", AnimatedSprite(animations=clip_of(0.25, 0.25, loop=False)))
    world.spawn("looping", AnimatedSprite(animations=clip_of(0.25, 0.25)))
    world.step(60)
    node[AnimatedSprite].speed = 2
    world.step(60)
    assert (heard, node[AnimatedSprite].frame) == ([("a", 30)], 1)


def test_setting_the_frame_plays_an_ended_clip_again(world):
    heard = endings(world)
    node = world.spawn("a", AnimatedSprite(animations=clip_of(0.1, 0.1, loop=False)))
    world.step(20)
    node[AnimatedSprite].frame = 0
    world.step(20)
    assert heard == [("a", 12), ("a", 32)]


def test_another_clip_starts_afresh_and_the_same_one_goes_on(world):
    node = world.spawn("a", AnimatedSprite(animations="imp.anim", clip="run"))
    for _ in range(25):
        node[AnimatedSprite].clip = "run"
        world.step()
    assert node[AnimatedSprite].frame == 2
    node[AnimatedSprite].clip = "leap"
    assert looks_of(world._state, node)[0].rect == (50, 0, 12, 24)
    world.step(14)
    assert node[AnimatedSprite].frame == 0
    world.step()
    assert node[AnimatedSprite].frame == 1


@pytest.mark.parametrize(("field", "off", "on"), [("playing", False, True), ("speed", 0, 1)])
def test_a_stopped_clip_goes_on_from_where_it_stood(world, field, off, on):
    sprite = world.spawn("a", AnimatedSprite(animations=clip_of(0.1, 0.1)))[AnimatedSprite]
    world.step(4)
    setattr(sprite, field, off)
    world.step(50)
    setattr(sprite, field, on)
    world.step()
    assert sprite.frame == 0
    world.step()
    assert sprite.frame == 1


@pytest.mark.parametrize(("speed", "duration"), [(1e6, 0.1), (1, 1e-300), (1e6, 1e308)])
def test_extreme_rates_neither_hang_nor_leave_the_clip(world, speed, duration):
    node = world.spawn("a", AnimatedSprite(animations=clip_of(*[duration] * 3), speed=speed))
    world.step(200)
    assert node[AnimatedSprite].frame in range(3)
    assert math.isfinite(node[AnimatedSprite].elapsed)


def test_a_new_sprite_inherits_nothing_from_a_despawned_one(world):
    heard = endings(world)
    old = world.spawn("old", AnimatedSprite(animations=clip_of(0.1, loop=False)))
    world.step(5)
    old.despawn()
    new = world.spawn("new", AnimatedSprite(animations=clip_of(1, 1)))
    world.step(59)
    assert (heard, new[AnimatedSprite].frame) == ([], 0)


def test_a_frame_fills_the_sprite_or_keeps_its_size_and_pivot(world):
    node = world.spawn(
        "a", Sprite(size=(40, 40)), AnimatedSprite(animations="imp.anim", clip="leap")
    )
    assert world.nodes_at((-19, 19)) == [node]
    node[AnimatedSprite].frame_size = True
    assert world.nodes_at((-2.9, -23.9)) == world.nodes_at((8.9, -0.1)) == [node]
    assert world.nodes_at((-3.1, -10)) == world.nodes_at((0, 0.1)) == []


def test_a_broken_file_is_raised_once_and_the_game_goes_on(world):
    nodes = [world.spawn("a", AnimatedSprite(animations="imp.anin")) for _ in range(3)]
    with pytest.raises(
        LoadError, match=r'imp.anin: there is no such file. Did you mean "imp.anim"'
    ):
        world.step()
    nodes[0][AnimatedSprite].clip = "run"
    world.step()
    assert looks_of(world._state, nodes[0])[0].texture is None
    nodes[0][AnimatedSprite].animations = "imp.anim"
    world.step(10)
    assert nodes[0][AnimatedSprite].frame == 1


@pytest.mark.parametrize(
    ("clip", "message"),
    [
        (Clip([]), r"clips\['idle'\].frames must be a list of 1 or more"),
        (Clip([Frame(duration=0)]), r"frames\[0\].duration must be a finite number that is above"),
        (Clip(["stand"]), r"frames\[0\] must be a Frame"),
    ],
)
def test_a_wrong_clip_is_refused_at_spawn(world, clip, message):
    with pytest.raises(KeepError, match=message):
        world.spawn("a", AnimatedSprite(animations=Animations(clips={"idle": clip})))
    assert world.nodes == []


def test_a_finished_clip_of_one_frame_plays_again_from_frame_0(world):
    heard = endings(world)
    sprite = AnimatedSprite(animations=clip_of(0.1, loop=False))
    world.spawn("a", sprite)
    world.step(20)
    sprite.frame = 0
    world.step(20)
    assert heard == [("a", 6), ("a", 26)]


@given(
    st.lists(st.integers(1, 300), min_size=1, max_size=4),
    st.sampled_from([1, 3, 40]),
    st.booleans(),
    st.integers(0, 19),
)
def test_each_frame_signals_as_it_begins_though_a_step_skips_it(
    tmp_path_factory, milliseconds, speed, loop, saved_at
):
    frames = [Frame(duration=ms / 1000, signal=f"f{n}") for n, ms in enumerate(milliseconds)]
    clips = Animations(clips={"idle": Clip(frames, loop)})
    world, heard = World(assets=tmp_path_factory.getbasetemp()), []
    world.spawn("a", AnimatedSprite(animations=clips, speed=speed))
    for frame in frames:
        world.connect(frame.signal, lambda signal: heard.append(signal.name))
    for step in range(21):
        world.step()
        if step == saved_at:
            world.save("signals.world")
            world.restore("signals.world")
    order = itertools.cycle(enumerate(milliseconds)) if loop else enumerate(milliseconds)
    begun, left = [], Fraction(20 * 1000 * speed, 60)
    for number, duration in order:
        if left < 0:
            break
        begun.append(f"f{number}")
        left -= duration
    assert heard == begun
