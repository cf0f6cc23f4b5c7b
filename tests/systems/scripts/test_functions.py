import enum

import pytest

from ecs_keep import CompileError, KeepError, Node, ScriptError, Vec2, World
from tests.rgs_compiler.running import start


class Metal(enum.Enum):
    Tin = 1
    Gold = 2


def shown_with(function, body):
    world = World()
    world.add_script_function(function)
    world, shown = start(f"component Probe {{ fn on_create() {{ {body} }} }}", world)
    world.step()
    return shown


def test_arguments_arrive_as_they_are_annotated():
    def echo(
        node: Node, a: float, b: int, c: Vec2, d: Node | None, e: list[Metal], f: str = "f"
    ) -> str:
        return repr((node.name, a, b, c, d, e, f))

    expected = ("probe", 1.0, 2, Vec2(3.0, 4.0), None, [Metal.Gold], "f")
    assert shown_with(echo, "show(echo(1, 2, vec2(3, 4), node(0), [.Gold]));") == [repr(expected)]


def test_results_become_the_scripts_types():
    def corners(node: Node) -> list[Vec2]:
        return [(1, 2)]

    assert repr(shown_with(corners, "show(corners());")) == repr([(Vec2(1.0, 2.0),)])


def test_a_function_with_no_result_is_an_order():
    def lift(node: Node, by: float) -> None:
        node.position += (0, by)

    assert shown_with(lift, "lift(3); show(position().y);") == [0]


def test_a_question_that_spawns_does_no_harm():
    def hatch(node: Node) -> Node:
        return node.world.spawn("chick", position=(7, 0), groups=["chicks"])

    body = 'for n in 0..100 { show(position_of(hatch()).x + within("chicks", 9).len() as f32); }'
    assert shown_with(hatch, body) == list(range(8, 108))


def test_a_wrong_result_or_an_exception_is_a_fault():
    def luck(node: Node, fail: bool) -> float:
        return int("x") if fail else "much"

    with pytest.raises(ScriptError, match=r"probe.rgs:1: the result of luck must be a number"):
        shown_with(luck, "luck(false);")
    with pytest.raises(ScriptError, match=r"probe.rgs:1: ValueError: invalid literal"):
        shown_with(luck, "luck(true);")


def test_it_is_offered_to_its_own_world_alone():
    def luck(node: Node) -> float:
        return 1

    assert shown_with(luck, "show(luck());") == [1]
    with pytest.raises(CompileError, match="unknown function `luck`"):
        start("component Probe { fn on_create() { show(luck()); } }")


def no_node(count: int) -> None: ...
def no_result(node: Node): ...
def bare(node: Node, count) -> None: ...
def odd(node: Node, table: dict[str, int]) -> None: ...
def by_name(node: Node, *, count: int) -> None: ...


@pytest.mark.parametrize(
    ("function", "complaint"),
    [
        (no_node, "no_node: its first parameter must be the Node"),
        (no_result, "no_result: its result"),
        (bare, "bare: the parameter count must be annotated"),
        (odd, "odd: the parameter table"),
        (by_name, "only positional"),
        (lambda node: 1, "made with `def`"),
        (3, "made with `def`"),
    ],
)
def test_what_cannot_be_offered_is_refused(world, function, complaint):
    with pytest.raises(KeepError, match=complaint):
        world.add_script_function(function)
