import gc
import subprocess
import sys
import weakref

import esper
import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecs_keep import KeepError, Node, World, verbs
from ecs_keep.components import Camera, NavAgent, PathFollow, Sight, Sprite, Timer, Transform


class Friend(msgspec.Struct):
    of: Node | None = None


edits = st.lists(st.tuples(st.sampled_from(["spawn", "toggle", "despawn"]), st.integers(0, 99)))


@given(edits)
def test_queries_match_a_scan_in_spawn_order(edits):
    world = World()
    for edit, number in edits:
        cls = (Timer, Sprite, NavAgent)[number % 3]
        if edit == "spawn" or not world.nodes:
            world.spawn("n", cls())
            continue
        node = world.nodes[number % len(world.nodes)]
        if edit == "despawn":
            node.despawn()
        else:
            node.remove(cls) if cls in node else node.add(cls())
        for types in [(Timer,), (Sprite, Timer), (NavAgent, Sprite)]:
            having = [node for node in world.nodes if all(cls in node for cls in types)]
            assert list(world.query(*types)) == [(n, *(n[c] for c in types)) for n in having]


def test_spawning_and_despawning_inside_a_query(world):
    nodes = [world.spawn("old", Timer()) for _ in range(3)]
    visited = []
    for node, _ in world.query(Timer):
        visited.append(node)
        nodes[1].despawn()
        world.spawn("new", Timer())
    assert visited == [nodes[0], nodes[2]]


def test_a_query_under_way_gives_a_replaced_component_and_skips_a_lost_one(world):
    first, second, third = (world.spawn("n", Timer(), Sprite()) for _ in range(3))
    rows = world.query(Timer, Sprite)
    first.remove(Sprite)
    second.remove(Timer)
    second.add(Timer(wait_time=7))
    assert [(node, timer.wait_time) for node, timer, _ in rows] == [(second, 7), (third, 1)]


def test_single(world):
    with pytest.raises(KeepError, match="found 0"):
        world.single(Camera)
    camera = world.spawn("a", Camera())[Camera]
    assert world.single(Camera) is camera
    world.spawn("b", Camera())
    with pytest.raises(KeepError, match='found 2, on node "a", on node "b"'):
        world.single(Camera)


def test_the_order_of_systems(world):
    def idle(world): ...

    world.add_system(idle, "first")
    world.add_system(idle, "second")
    world.add_system(idle, "before_all", before="signals")
    world.add_system(idle, "late", after="cameras")
    world.add_system(idle, "later", after="cameras")
    assert world.systems == [
        *("before_all", "signals", "scripts", "first", "second", "timers", "nav_maps"),
        *("navigation", "avoidance", "movement", "path_follow", "tweens", "areas"),
        *("state_machines", "animation", "cameras", "late", "later"),
    ]
    with pytest.raises(KeepError, match='Did you mean "timers"'):
        world.add_system(idle, after="timer")
    with pytest.raises(KeepError, match="already a system"):
        world.add_system(idle, "first")


def test_systems_can_be_skipped_removed_and_run_alone(world):
    timer = world.spawn("n", Timer(wait_time=1))[Timer]
    world.enable_system("timers", False)
    world.step()
    assert timer.time_left == 0
    world.run_system("timers")
    assert (timer.time_left, world.steps) == (pytest.approx(59 / 60), 1)
    world.remove_system("timers")
    assert "timers" not in world.systems


def test_a_system_runs_in_the_very_step_that_first_gives_it_work(world):
    heard = []

    def begin(world):
        if world.steps == 3:
            eye = world.spawn("eye", Sight(group="prey"))
            world.spawn("mouse", position=(5, 0), groups=["prey"])
            eye.connect("fade:ended", lambda signal: heard.append(world.steps))
            verbs.fade_to(eye, (0, 0, 0), 0)

    world.add_system(begin)
    world.step(4)
    assert verbs.seen(world.find("eye")) == [world.find("mouse")]
    world.step()
    assert heard == [4]


@pytest.mark.parametrize("stop", [World.remove_system, lambda *it: World.enable_system(*it, False)])
def test_a_system_that_is_stopped_earlier_in_a_step_does_not_run_in_it(world, stop):
    timer = world.spawn("n", Timer(wait_time=1))[Timer]
    world.add_system(lambda world: stop(world, "timers"))
    world.step()
    assert timer.time_left == 0


def test_a_fade_goes_on_after_a_restore_that_failed(world, tmp_path):
    node, heard = world.spawn("n", Timer(wait_time=2)), []
    world.save(path := tmp_path / "save.json")
    path.write_text(path.read_text().replace('"wait_time"', '"wait_tame"'))
    node.connect("fade:ended", heard.append)
    verbs.fade_to(node, (0, 0, 0), 0.1)
    world.step()
    with pytest.raises(KeepError, match="wait_tame"):
        world.restore(path)
    world.step(10)
    assert len(heard) == 1


def test_a_processor_sees_its_own_world_through_esper():
    class Census(esper.Processor):
        def process(self, dt):
            found = esper.get_components(Transform, NavAgent)
            self.seen = dt, [(entity, t.position.x, a.speed) for entity, (t, a) in found]

    worlds, processors = [World(steps_per_second=10), World()], [Census(), Census()]
    for number, (world, processor) in enumerate(zip(worlds, processors, strict=True)):
        world.spawn("n", NavAgent(speed=number), position=(number + 5, 0))
        world.add_system(processor)
        world.enable_system("navigation", False)
    for world in worlds:
        world.run_system("Census")
    assert [each.seen for each in processors] == [(0.1, [(1, 5, 0)]), (1 / 60, [(1, 6, 1)])]
    assert esper.list_worlds() == ["default"]


def test_a_dropped_world_is_freed():
    world = World()
    node = world.spawn("n", Timer(), PathFollow(), Friend())
    node[PathFollow].path = node[Friend].of = node
    node.connect("timer:fired", lambda signal, world=world: world.quit())
    world.step(2)
    alive = weakref.ref(world)
    del world, node
    gc.collect()
    assert alive() is None


def test_paused_only_always_systems_run(world):
    calls = []
    world.add_system(lambda world: calls.append("usual"))
    world.add_system(lambda world: calls.append("always"), always=True)
    world.paused = True
    world.step()
    assert (calls, world.steps) == (["always"], 0)


def test_changing_scene_waits_for_the_end_of_the_step(world):
    seen = []
    old = world.spawn("old")
    world.add_system(lambda world: world.change_scene(lambda world: world.spawn("new")), "change")
    world.add_system(lambda world: seen.append(old.alive))
    world.connect("ping", seen.append)
    world.step()
    world.find("new").emit("ping")
    world.step()
    assert (seen, old.alive, world.find("new").entity) == ([True], False, 2)
    assert "change" not in world.systems


def test_a_step_cannot_start_inside_another(world):
    world.add_system(lambda world: world.step(), "nested")
    with pytest.raises(KeepError, match="inside a step"):
        world.step()
    world.remove_system("nested")
    world.step()
    assert world.steps == 2


def test_simulation_imports_nothing_heavy():
    program = (
        "import sys, ecs_keep; ecs_keep.World().step();"
        "print(*{'arcade', 'numba', 'pyglet', 'PIL', 'pyparsing', 'rich'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""


def test_a_failing_callback_or_system_costs_the_others_nothing(world):
    first, second, heard = world.spawn("first"), world.spawn("second", Timer(wait_time=1)), []
    first.connect("go", lambda signal: 1 / 0)
    second.connect("go", heard.append)
    world.add_system(lambda world: world.find("nobody"), before="timers")
    first.emit("go")
    second.emit("go")
    with pytest.raises(ZeroDivisionError) as caught:
        world.step()
    assert 'no node "nobody"' in caught.value.__notes__[0]
    assert (len(heard), world.steps, second[Timer].time_left) == (1, 1, pytest.approx(59 / 60))


def test_quitting_ends_the_steps_under_way(world):
    world.add_system(lambda world: world.steps == 2 and world.quit())
    assert not world.has_quit
    world.step(10)
    assert (world.steps, world.has_quit) == (3, True)


class Fuse(Timer):
    sparks: int = 0


@pytest.mark.parametrize(
    ("mistake", "expected"),
    [
        (lambda world: world.step(-1), "cannot run back"),
        (lambda world: world.group(["a"]), "must be a string"),
        (lambda world: world.nodes_in_circle((0, 0), "far"), "radius must be a number"),
        (lambda world: verbs.within(world.spawn("a"), "g", None), "radius must be a number"),
        (lambda world: verbs.start_timer(Timer()), "start_timer takes the Node first"),
        (lambda world: verbs.get_tile(None, "walls", 0, 0), "get_tile takes the Node first"),
        (lambda world: world.spawn("a", Fuse()), "beside a plain Timer"),
    ],
)
def test_a_wrong_argument_is_named(world, mistake, expected):
    with pytest.raises(KeepError, match=expected):
        mistake(world)
