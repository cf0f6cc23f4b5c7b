import random

import pytest

from ecs_keep import KeepError, LoadError, ScriptError, World
from ecs_keep.components import (
    AnimatedSprite,
    CharacterBody,
    Collider,
    NavAgent,
    NavRegion,
    StateGraph,
    StateMachine,
    Transition,
)
from ecs_keep.systems.animation import looks_of
from ecs_keep.verbs import in_state, set_param_flag, set_param_number, walk_to
from tests.effort import ROUNDS


def spawn_imp(world, *components):
    art = AnimatedSprite(animations="imp.anim"), StateMachine(graph="imp.asm")
    return world.spawn("imp", *art, *components)


def graph(*transitions, **parameters):
    states = {"a": "idle", "b": "run", "c": "leap"}
    return StateGraph(entry="a", states=states, parameters=parameters, transitions=transitions)


def states_over(world, node, steps):
    return "".join(world.step() or node[StateMachine].state for _ in range(steps))


def test_the_first_match_wins_and_one_is_taken_each_step(world):
    ways = Transition("a", "b"), Transition("a", "c"), Transition("b", "c"), Transition("c", "a")
    assert states_over(world, world.spawn("m", StateMachine(graph=graph(*ways))), 5) == "bcabc"


def test_any_state_leaves_out_the_target_so_its_clip_plays_through(world):
    imp, heard = spawn_imp(world), []
    imp.connect("state:changed", lambda signal: heard.append(world.steps))
    world.step(5)
    set_param_flag(imp, "boo", True)
    world.step(60)
    assert heard == [6]
    assert (imp[AnimatedSprite].clip, imp[AnimatedSprite].frame) == ("leap", 2)


def test_verbs_work_before_the_first_step(world):
    imp = spawn_imp(world)
    assert in_state(imp, "calm")
    set_param_number(imp, "nerve", 9)
    set_param_flag(imp, "boo", True)
    world.step()
    assert imp[StateMachine].parameters == {"boo": True, "nerve": 9.0}
    assert in_state(imp, "calm")
    set_param_number(imp, "nerve", 1)
    world.step()
    assert in_state(imp, "startled")


def test_machines_that_share_a_graph_keep_their_own_parameters(world):
    shared = graph(Transition("a", "b", when="go"), go=False)
    one, other = (world.spawn("m", StateMachine(graph=shared)) for _ in range(2))
    set_param_flag(one, "go", True)
    world.step()
    assert (one[StateMachine].state, other[StateMachine].state) == ("b", "a")


def test_a_script_steers_the_machine(world):
    source = """
    component Nervous {
        jumps: i32,
        fn loop() {
            set_param_flag("boo", in_state("calm"));
            if in_state("startled") { jumps += 1; }
        }
    }"""
    imp = spawn_imp(world, world.compile_script(source).Nervous())
    world.step(10)
    assert imp["Nervous"].jumps == 5


def test_speed_is_how_the_body_really_moved(world):
    world.spawn("wall", Collider(size=(10, 100)), position=(40, 0))
    imp = spawn_imp(world, CharacterBody(driven_by="script", velocity=(60, 0)))
    world.step(5)
    assert in_state(imp, "hurried")
    imp[CharacterBody].velocity = 60, 0
    world.step(60)
    assert in_state(imp, "calm")


def test_an_agent_with_no_body_gives_its_velocity(world):
    world.spawn("nav", NavRegion(size=(200, 200)))
    ways = (
        Transition("a", "b", "velocity_x < -49 && velocity_y == 0"),
        Transition("b", "c", "speed == 0"),
    )
    node = world.spawn("m", NavAgent(speed=50), StateMachine(graph=graph(*ways)))
    walk_to(node, (-40, 0))
    world.step(10)
    assert in_state(node, "b")
    world.step(60)
    assert in_state(node, "c")


def test_grounded_comes_from_the_body(world):
    world.spawn("floor", Collider(size=(100, 10)), position=(0, 40))
    body = CharacterBody(motion_mode="grounded", driven_by="script")
    node = world.spawn("m", body, StateMachine(graph=graph(Transition("a", "b", "grounded"))))
    assert states_over(world, node, 30).startswith("aaaaa")
    assert in_state(node, "b")


def test_a_blend_fades_from_the_old_frame_to_the_new_in_even_steps(world):
    imp = spawn_imp(world, CharacterBody(driven_by="script", velocity=(60, 0)))
    for step in range(1, 6):
        world.step()
        old, new = looks_of(world._state, imp)
        assert (old.rect, new.rect) == ((1, 1, 10, 12), (25, 1, 10, 12))
        assert (old.weight, new.weight) == pytest.approx((1 - step / 6, step / 6))
    world.step()
    assert [look.weight for look in looks_of(world._state, imp)] == [1]


def test_a_new_graph_keeps_the_state_and_parameters_that_it_shares(world):
    node = world.spawn("m", StateMachine(graph=graph(Transition("a", "b"), x=1, y=2, z=3)))
    set_param_number(node, "x", 7)
    world.step()
    node[StateMachine].graph = graph(x=0, y=False)
    world.step()
    assert (node[StateMachine].state, node[StateMachine].parameters) == ("b", {"x": 7, "y": False})
    node[StateMachine].graph = "imp.asm"
    world.step()
    assert in_state(node, "calm")


def test_graphs_that_differ_only_as_false_and_zero_are_not_confused(world):
    world.spawn("m", StateMachine(graph=graph(Transition("a", "b", "x"), x=False)))
    with pytest.raises(KeepError, match="does not compile"):
        world.spawn("m", StateMachine(graph=graph(Transition("a", "b", "x"), x=0)))


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (graph(Transition("a", "b", "sped > 1")), r"(?s)transitions\[0\].when does not.*`speed`"),
        (graph(Transition("a", "b", "speed")), r"transitions\[0\].when does not compile"),
        (graph(Transition("a", "bb")), r'transitions\[0\].target is "bb".*Did you mean "b"'),
        (graph(Transition("x", "b")), r'transitions\[0\].source is "x", which is no state'),
        (graph(Transition("a", "b", blend=-1)), r"transitions\[0\].blend must be"),
        (graph(speed=0), r"parameters\['speed'\] comes from how the node moves"),
        (graph(mood="grim"), r"parameters\['mood'\] must be True or False, or"),
        (StateGraph(entry="a", states={}), 'entry is "a", which is no state'),
        (graph(*[Transition("a", "b")] * 1001), "limit of 1,000"),
    ],
)
def test_a_wrong_graph_is_refused_at_spawn(world, wrong, message):
    with pytest.raises(KeepError, match=message) as caught:
        world.spawn("moth", StateMachine(graph=wrong))
    assert 'moth": StateMachine.graph' in str(caught.value)
    assert world.nodes == []


def test_a_wrong_graph_assigned_later_is_raised_by_the_next_step(world):
    node = world.spawn("moth", StateMachine())
    node[StateMachine].graph = graph(Transition("a", "d"))
    with pytest.raises(KeepError, match=r'moth.*is "d", which is no state'):
        world.step()
    world.step()


def test_a_missing_graph_file_is_raised_by_the_first_step(world):
    world.spawn("m", StateMachine(graph="none.asm"))
    with pytest.raises(LoadError, match=r"none\.asm: there is no such file"):
        world.step()


def test_a_fault_in_a_condition_is_raised_once_and_counts_as_no_match(world):
    ways = Transition("a", "b", "1 / x > 0"), Transition("a", "c", "x > 0")
    node = world.spawn("moth", StateMachine(graph=graph(*ways, x=0)))
    with pytest.raises(ScriptError, match=r"moth.*1 / x > 0"):
        world.step()
    assert states_over(world, node, 2) == "aa"
    set_param_number(node, "x", 1)
    assert states_over(world, node, 1) == "b"


@pytest.mark.parametrize(
    ("verb", "arguments", "message"),
    [
        (set_param_flag, ("bo", True), 'no parameter "bo". Did you mean "boo"'),
        (set_param_flag, ("nerve", True), "is a number. Use set_param_number"),
        (set_param_flag, ("boo", 1), "must be True or False"),
        (set_param_number, ("boo", 1), "is a flag. Use set_param_flag"),
        (set_param_number, ("speed", 1), "cannot be set"),
        (set_param_number, ("nerve", float("nan")), "must be a finite number"),
        (in_state, ("clam",), 'no state "clam". Did you mean "calm"'),
    ],
)
def test_a_wrong_call_names_the_way_out(world, verb, arguments, message):
    with pytest.raises(KeepError, match=message):
        verb(spawn_imp(world), *arguments)


@pytest.mark.parametrize("saved_at", [0, 1, 3, 17, 25, 60])
def test_a_restored_world_animates_alike(world, folder, saved_at):
    def play(world, steps):
        for _ in range(steps):
            if world.steps == 20:
                set_param_flag(world.find("imp"), "boo", True)
            world.step()
            yield world.state_hash(), looks_of(world._state, world.find("imp"))

    spawn_imp(world, CharacterBody(driven_by="script", velocity=(60, 0)))
    list(play(world, saved_at))
    world.save("game.json")
    copy = World(assets=folder)
    copy.restore("game.json")
    assert list(play(copy, 50)) == list(play(world, 50))


def next_state(state, boo, speed):
    """imp.asm, by hand."""
    if boo:
        return "startled"
    if state == "startled":
        return "calm"
    return "hurried" if speed > 10 else "calm"


@pytest.mark.parametrize("seed", range(4 * ROUNDS))
def test_a_machine_that_has_long_been_still_notices_every_kind_of_change(world, seed):
    luck, clips = random.Random(seed), {"calm": "idle", "hurried": "run", "startled": "leap"}
    world.spawn("floor", NavRegion(size=(1000, 64)))
    imps = [spawn_imp(world) for _ in range(4)]

    def toggle(node, component):
        node.remove(type(component)) if type(component) in node else node.add(component)

    def speed_of(node):
        if CharacterBody in node:
            return node[CharacterBody].moved.length()
        return node[NavAgent].velocity.length() if NavAgent in node else 0

    def push(node):
        if CharacterBody in node:
            node[CharacterBody].velocity = luck.choice([0, 30]), 0
        elif NavAgent in node:
            walk_to(node, node.position + (8, 0))

    changes = [
        push,
        push,
        lambda node: toggle(node, CharacterBody(driven_by="script", velocity=(20, 0), mask=0)),
        lambda node: (toggle(node, NavAgent()), push(node)),
        lambda node: set_param_flag(node, "boo", luck.random() < 0.3),
        lambda node: setattr(node[StateMachine], "state", luck.choice([*clips])),
        lambda node: setattr(node[AnimatedSprite], "clip", "leap"),
        lambda node: (imps.remove(node), node.despawn(), imps.append(spawn_imp(world))),
    ]
    for _ in range(400):
        if luck.random() < 0.3:
            luck.choice(changes)(luck.choice(imps))
        before = [imp[StateMachine].state or "calm" for imp in imps]
        world.step()
        for imp, state in zip(imps, before, strict=True):
            machine = imp[StateMachine]
            assert machine.state == next_state(state, machine.parameters["boo"], speed_of(imp))
            assert imp[AnimatedSprite].clip == clips[machine.state]
