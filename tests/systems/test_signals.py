import pytest

from ecs_keep import KeepError, World
from ecs_keep.verbs import emit, emit_to, heard, heard_from, heard_value, keep_point, kept_point
from tests.listening import listen


def test_each_signal_is_heard_once_on_the_next_step(world):
    node = world.spawn("n")
    got = listen(node, "a", "b")
    node.connect("a", lambda signal: node.emit("b", signal.value * 10))
    node.emit("a", 1)
    node.emit("a", 2)
    world.step(5)
    assert got == [(1, "a", 1), (1, "a", 2), (2, "b", 10), (2, "b", 20)]


@pytest.mark.parametrize("rate", [10, 60, 144])
def test_a_delayed_signal_takes_exactly_its_time(rate):
    world = World(steps_per_second=rate)
    node = world.spawn("n")
    got = listen(node, "ring")
    node.emit("ring", after=1.5)
    world.step(3 * rate)
    assert got == [(1.5 * rate, "ring", 0)]


def test_world_callbacks_by_group(world):
    guard, cat = world.spawn("guard", groups=["ears"]), world.spawn("cat")
    everyone, ears = [], []
    world.connect("noise", everyone.append)
    world.connect("noise", ears.append, group="ears")
    cat.emit("noise")
    world.emit_to("ears", "noise", 3)
    world.step()
    assert [signal.node for signal in everyone] == [guard, cat]
    assert [(signal.node, signal.value) for signal in ears] == [(guard, 3)]
    world.disconnect("noise", everyone.append)
    cat.emit("noise")
    world.step()
    assert len(everyone) == 2


def test_a_despawned_or_disconnected_node_is_not_called(world):
    first, second, got = world.spawn("first"), world.spawn("second"), []
    first.connect("go", lambda signal: second.despawn())
    for node in (first, second):
        node.connect("go", got.append)
        node.emit("go")
    first.disconnect("go", got.append)
    world.step()
    assert got == []


def test_the_verbs_tell_who_sent_what(world):
    crier, ear = world.spawn("crier"), world.spawn("ear", groups=["ears"])
    emit(crier, ear, "news", 1)
    emit_to(crier, "ears", "news", 2)
    emit(crier, None, "news")
    world.step()
    assert (heard(ear, "news"), heard_value(ear, "news"), heard_from(ear, "news")) == (
        True,
        2,
        crier,
    )
    world.step()
    assert (heard(ear, "news"), heard_value(ear, "news"), heard_from(ear, "news")) == (
        False,
        0,
        None,
    )


def test_the_notice_board_is_shared(world):
    poster, reader = world.spawn("poster"), world.spawn("reader")
    assert kept_point(reader, "spot", (1, 1)) == (1, 1)
    keep_point(poster, "spot", (5, 6))
    assert kept_point(reader, "spot", (1, 1)) == (5, 6)


def test_a_value_has_to_be_a_number(world):
    with pytest.raises(KeepError, match='the value of signal "hit" must be a finite number'):
        world.spawn("n").emit("hit", "hard")
