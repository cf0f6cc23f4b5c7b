"""What must not grow with a game's age, or faster than its size. Work is counted, not timed."""

import dataclasses
import gc
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecs_keep import KeepError, World, verbs


def lines_run(work):
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(before)
    return count


@pytest.mark.parametrize("on_node", [False, True])
def test_connecting_and_disconnecting_are_linear(on_node):
    def cost(count):
        world = World()
        hub = world.spawn("hub") if on_node else world
        callbacks = [lambda signal: None for _ in range(count)]
        methods = (hub.connect, hub.disconnect)
        return lines_run(lambda: [method("x", fn) for method in methods for fn in callbacks])

    assert cost(2000) < 11 * cost(200)


def test_callbacks_keep_their_order_and_go_by_equality(world):
    heard, node = [], world.spawn("n")

    @dataclasses.dataclass
    class Note:  # It has no hash.
        text: str

        def __call__(self, signal):
            heard.append(self.text)

    for text in "abcab":
        node.connect("x", Note(text))
    node.connect("x", heard.append)
    for gone in (Note("a"), heard.append, print):
        node.disconnect("x", gone)
    node.emit("x")
    world.step()
    assert heard == ["b", "c", "b"]


@pytest.mark.parametrize("path", ["top/n {last}", "top/n {last}/hand", "top/twin", "twin/{last}"])
def test_finding_a_path_does_not_walk_the_siblings(path):
    def cost(count):
        world = World()
        top = world.spawn("top")
        for index in range(count):
            world.spawn("hand", parent=world.spawn(f"n {index}", parent=top))
            world.spawn(str(index), parent=world.spawn("twin", parent=top))
        world.find(wanted := path.format(last=count - 1))
        return lines_run(lambda: world.find(wanted))

    assert cost(300) < 1.5 * cost(30)


NAMES = st.sampled_from("abc")


@given(st.lists(st.tuples(NAMES, st.integers(0, 30)), max_size=25), st.data())
def test_a_path_finds_the_first_node_that_a_plain_search_does(tree, data):
    world = World()
    for name, number in tree:
        world.spawn(name, parent=[None, *world.nodes][number % (len(world.nodes) + 1)])
    for _ in range(10):
        names = data.draw(st.lists(NAMES, min_size=1, max_size=4))
        top = data.draw(st.sampled_from([None, *world.nodes]))
        found = [n for n in (top.children if top else world.nodes) if n.name == names[0]]
        for name in names[1:]:
            found = [child for node in found for child in node.children if child.name == name]
        if found:
            assert (top or world).find("/".join(names)) is found[0]
        else:
            with pytest.raises(KeepError):
                (top or world).find("/".join(names))


def churn(world, count):
    for _ in range(count):
        node = world.spawn(f"bullet {world.random.random()}")
        node.emit("fade", after=1000 + world.random.random() * 1000)
        node.despawn()


def test_nodes_that_come_and_go_leave_memory_and_the_save_flat(world, tmp_path):
    sizes = []
    for _ in range(3):
        churn(world, 1500)
        world.step()
        world.save(tmp_path / "save.json")
        gc.collect()
        sizes.append((len(gc.get_objects()), (tmp_path / "save.json").stat().st_size))
    assert sizes[2][0] < sizes[0][0] + 1000
    assert sizes[2][1] < sizes[0][1] * 1.02


@pytest.mark.parametrize(("others", "is_remembered"), [(999, True), (1000, False)])
def test_the_last_thousand_dead_names_keep_their_counts(tmp_path, others, is_remembered):
    world = World()
    first = world.spawn("imp")
    luck = verbs.random(first, 0, 1)
    first.despawn()
    churn(world, others - 1)
    world.save(tmp_path / "save.json")
    restored = World()
    restored.restore(tmp_path / "save.json")
    for each in (restored, world.clone(), world):
        churn(each, 1)
        assert (verbs.random(each.spawn("imp"), 0, 1) != luck) == is_remembered
