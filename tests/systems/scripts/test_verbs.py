"""Every verb does from a script what it does from a Python system placed just after `scripts`."""

import pytest

from ecs_keep import components as c
from ecs_keep import verbs
from ecs_keep.runtime.verb import VERBS
from tests.rgs_compiler.running import start

ROOM = """
########
#...#..#
#...#..#
#......#
########
"""

# Each verb's arguments, as a script and as Python give them. A name in <> is a node.
QUESTIONS = {
    "alive": ('find("near")', ["<near>"]),
    "arrived": ("", []),
    "can_reach": ("vec2(104, 24)", [(104, 24)]),
    "can_see": ("vec2(104, 24), 2", [(104, 24), 2]),
    "child": ('"tail"', ["tail"]),
    "children": ("", []),
    "distance_left": ("", []),
    "explored": ("vec2(24, 40)", [(24, 40)]),
    "find": ('"far"', ["far"]),
    "flag": ('"Timer", "autostart"', ["Timer", "autostart"]),
    "flag_of": ('find("far"), "Sprite", "flip.x"', ["<far>", "Sprite", "flip_x"]),
    "heard": ('"hey"', ["hey"]),
    "heard_at": ('"boo"', ["boo"]),
    "heard_from": ('"hey"', ["hey"]),
    "heard_value": ('"hey"', ["hey"]),
    "held": ('"use"', ["use"]),
    "in_group": ('find("far"), "mice"', ["<far>", "mice"]),
    "in_sight": ('find("near")', ["<near>"]),
    "in_state": ('"rest"', ["rest"]),
    "is_walking": ("", []),
    "kept_point": ('"cheese", vec2(1, 1)', ["cheese", (1, 1)]),
    "members": ('"mice"', ["mice"]),
    "nearest": ('"mice"', ["mice"]),
    "nearest_seen": ('"mice", 1', ["mice", 1]),
    "number": ('"NavAgentComponent", "speed"', ["NavAgent", "speed"]),
    "number_of": ('find("far"), "Transform", "position.x"', ["<far>", "Transform", "position.x"]),
    "overlapping": ("", []),
    "parent": ("", []),
    "parent_of": ('find("tail")', ["<tail>"]),
    "pointer": ("", []),
    "position": ("", []),
    "position_of": ('find("far")', ["<far>"]),
    "pressed": ('"use"', ["use"]),
    "random": ("2, 5", [2, 5]),
    "ray_end": ("vec2(24, 24), vec2(104, 24)", [(24, 24), (104, 24)]),
    "ray_normal": ("vec2(24, 24), vec2(104, 24), 1", [(24, 24), (104, 24), 1]),
    "raycast": ("vec2(24, 24), vec2(104, 24), 1, true", [(24, 24), (104, 24), 1, True]),
    "released": ('"jump"', ["jump"]),
    "road_distance": ("vec2(104, 24)", [(104, 24)]),
    "rotation": ("", []),
    "rotation_of": ('find("probe")', ["<probe>"]),
    "seen": ("", []),
    "this": ("", []),
    "time": ("", []),
    "time_left": ("", []),
    "visible_polygon": ("50, 1, 0.2", [50, 1, 0.2]),
    "within": ('"mice", 200', ["mice", 200]),
}
ORDERS = {
    "add_to_group": ('"mice"', ["mice"]),
    "anneal_position": ("vec2(30, 50), 0.5, .OutQuad", [(30, 50), 0.5, c.Ease.OutQuad]),
    "anneal_rotation": ("2, 0.5, Ease.InSine", [2, 0.5, c.Ease.InSine]),
    "despawn": ('find("far")', ["<far>"]),
    "emit": ('find("far"), "boo", 3', ["<far>", "boo", 3]),
    "emit_to": ('"mice", "boo"', ["mice", "boo"]),
    "keep_point": ('"cheese", vec2(7, 8)', ["cheese", (7, 8)]),
    "move_to": ("vec2(24, 56)", [(24, 56)]),
    "pulse_turn": ("0.5, 0.1, .InOutBack", [0.5, 0.1, c.Ease.InOutBack]),
    "remove_from_group": ('"cats"', ["cats"]),
    "set_blocked": (
        'find("nav"), vec2(64, 48), vec2(16, 16), true',
        ["<nav>", (64, 48), (16, 16), True],
    ),
    "set_flag": ('"Timer", "paused", true', ["Timer", "paused", True]),
    "set_number": ('"NavAgent", "speed", 7', ["NavAgent", "speed", 7]),
    "set_param_flag": ('"scared", true', ["scared", True]),
    "set_param_number": ('"fear", 9', ["fear", 9]),
    "set_parent": ('find("far")', ["<far>"]),
    "set_rotation": ("-1", [-1]),
    "set_text": ('"purr"', ["purr"]),
    "set_velocity": ("vec2(0, 30)", [(0, 30)]),
    "set_visible": ("false", [False]),
    "spawn": ('"crumb", vec2(1, 2)', ["crumb", (1, 2)]),
    "start_timer": ("", []),
    "stop_timer": ("", []),
    "stop_tweens": ("", []),
    "stop_walking": ("", []),
    "translate": ("vec2(0, 3)", [(0, 3)]),
    "walk_to": ("vec2(24, 56)", [(24, 56)]),
}


def furnished(name, body):
    """A probe that runs `body` on the next step, in a world where each verb has an effect."""
    world, shown = start(f'component Probe {{ fn on_signal() {{ if heard("hey") {{ {body} }} }} }}')
    probe = world.find("probe")
    probe.position = (24, 24)
    probe.add_to_group("cats")
    probe.parent = world.spawn("basket")
    world.spawn("tail", parent=probe)
    graph = c.StateGraph(
        entry="rest",
        states={"rest": "rest", "flee": "flee"},
        parameters={"scared": False, "fear": 0.0},
        transitions=[c.Transition("rest", "flee", when="scared || fear > 5")],
    )
    mover = c.CharacterBody(driven_by="script") if name == "set_velocity" else c.NavAgent(speed=60)
    for part in (mover, c.Timer(), c.Label(), c.Collider(solid=False), c.StateMachine(graph=graph)):
        probe.add(part)
    probe.add(c.Sight(group="mice"))
    world.spawn("fog", c.Fog())
    world.spawn("floor", c.TileMap.from_text(ROOM))
    world.spawn("nav", c.NavRegion(size=(128, 80), cell_size=16), position=(64, 40))
    world.spawn("near", c.Collider(size=(2, 2)), position=(20, 40), groups=["mice"])
    world.spawn("far", c.Sprite(flip_x=True), position=(104, 24), groups=["mice"])
    world.add_prefab("crumb", lambda world, position: world.spawn("crumb", position=position))
    if name != "set_velocity":
        verbs.walk_to(probe, (26, 24) if name == "arrived" else (104, 24))
    if name != "set_rotation":
        verbs.anneal_rotation(probe, 1, 2)
    verbs.keep_point(probe, "cheese", (3, 4))
    world.step(5)
    world.input.press("use")
    world.input.press("jump")
    world.input.release("jump")
    world.input.pointer = (5, 6)
    verbs.emit(world.find("near"), probe, "hey", 4)
    return world, shown


def from_python(name, arguments):
    world, _ = furnished(name, "")
    given = [world.find(one[1:-1]) if str(one)[0] == "<" else one for one in arguments]
    answers = []

    def once(world):
        answers.append(getattr(verbs, name)(world.find("probe"), *given))

    world.add_system(once)
    world.step()
    world.remove_system("once")
    return world, answers[0]


def nodes_after_a_while(world):
    heard = []
    world.connect("boo", lambda signal: heard.append((signal.node.name, signal.value)))
    world.step(10)
    probe = world.find("probe")
    kinds = (c.Transform, c.NavAgent, c.Timer, c.Label, c.StateMachine)
    parts = [repr(node.get(kind)) for node in world.nodes for kind in kinds]
    blocked = world.nav_map(world.find("nav")).blocked_count
    cheese = verbs.kept_point(probe, "cheese", (0, 0))
    return parts, heard, blocked, probe.visible, probe.groups, cheese


def test_no_verb_is_left_out():
    """Those of sound, sight and feel need a scene of their own, and are tested with it."""
    subjects = {VERBS[name].function.__module__ for name in (*QUESTIONS, *ORDERS)}
    of_those = {name for name, verb in VERBS.items() if verb.function.__module__ in subjects}
    assert {*QUESTIONS, *ORDERS} == of_those


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_question(name):
    written, arguments = QUESTIONS[name]
    world, shown = furnished(name, f"show({name}({written}));")
    world.step()
    _, answer = from_python(name, arguments)
    assert answer, "an empty answer would show little"
    assert repr(shown) == repr([tuple(answer) if isinstance(answer, list) else answer])


@pytest.mark.parametrize("name", ORDERS)
def test_an_order(name):
    written, arguments = ORDERS[name]
    (scripted, _), (idle, _) = furnished(name, f"{name}({written});"), furnished(name, "")
    scripted.step()
    idle.step()
    expected = nodes_after_a_while(from_python(name, arguments)[0])
    assert nodes_after_a_while(scripted) == expected != nodes_after_a_while(idle)
