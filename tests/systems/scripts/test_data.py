"""Structs, growing lists, other nodes' fields, promised nodes, and `use`."""

import dataclasses

import pytest

from ecs_keep import CompileError, Node, ScriptError, Vec2, World
from ecs_keep.components import NavAgent
from tests.rgs_compiler.running import run, start

CLUE = "struct Clue { at: Vec2, age: f32 = 1.0, seen: [i32] }"


def test_a_struct_is_copied_on_assignment():
    body = """let a = Clue { at: vec2(1, 2) }; let b = a;
        b.at.x = 5; b.seen.push(3); b.age += 1;
        show(text(a)); show(text(b)); show(a == b);"""
    assert run(body, CLUE) == [
        "Clue { at: (1, 2), age: 1, seen: [] }",
        "Clue { at: (5, 2), age: 2, seen: [3] }",
        False,
    ]


def test_python_sees_a_frozen_struct():
    world, _ = start(CLUE + "component Probe { clue: Clue, fn loop() { clue.at.y = 2; } }")
    world.step()
    clue = world.find("probe")["Probe"].clue
    assert (clue.at, type(clue.at)) == ((0, 2), Vec2)
    with pytest.raises(AttributeError):
        clue.age = 3


def test_a_list_is_copied_on_assignment():
    body = """let a = [1, 2]; a.push(3); let b = a; kept = a;
        a[0] = 9; show(a.pop()); show(kept.remove_at(0)); show(a); show(b); show(kept);
        for item in b { b.push(item); } show(b.len()); b.clear(); show(b);"""
    assert run(body, fields="kept: [i32],") == [3, 1, (9, 2), (1, 2, 3), (2, 3), 6, ()]


def test_a_list_holds_a_million_items_and_no_more():
    world, _ = start("""component Probe { items: [i32],
        fn loop() { for i in 0..500_000 { items.push(i); } } }""")
    world.step(2)
    with pytest.raises(ScriptError, match="1,000,000 items"):
        world.step()
    assert world.find("probe")["Probe"].items[-1] == 499_999


def test_if_as_a_value_works_out_one_arm():
    body = "let n = 0; let x: f32 = if n == 1 { 1 } else if n == 0 { 2 } else { 1 / n as f32 };"
    assert run(body + "show(x);") == [2.0]


@dataclasses.dataclass
class Health:
    points: float = 10
    wounds: list[str] = dataclasses.field(default_factory=list)
    friend: Node | None = None


def probing(body, *components):
    world = World()
    world.register(Health)
    other = world.spawn("other", *components)
    world, shown = start(
        f"""component Probe {{ #[range(0, 9)] n: i32,
            fn on_create() {{ let other = find("other"); {body} }} }}""",
        world,
    )
    world.step()
    return other, shown


def test_changes_to_another_node_are_orders_that_all_count():
    body = """other.Health.points -= 3; other.Health.points -= 2; show(other.Health.points);
        other.Health.wounds.push("arm"); other.Health.friend = other; other.NavAgent.speed = 7;"""
    other, shown = probing(body, Health(), NavAgent())
    assert shown == [10.0]
    assert (other[Health], other[NavAgent].speed) == (Health(5.0, ["arm"], other), 7)


def test_an_order_comes_after_the_nodes_own_assignments_and_keeps_to_the_range():
    other, shown = probing("this().Probe.n += 5; n = 6; show(this().Probe.n);")
    assert (shown, other.world.find("probe")["Probe"].n) == ([6], 9)


def test_nobody_gives_defaults_and_takes_no_orders():
    body = """let none = node(0); none.Health.points = 1;
        show(none.Health.points); show(none.has(Health)); show(other.has(Health));"""
    assert probing(body, Health())[1] == [0.0, False, True]


@pytest.mark.parametrize("body", ["show(other.Health.points);", "other.Health.points = 1;"])
def test_a_live_node_without_the_component_is_a_fault(body):
    with pytest.raises(ScriptError, match=r'probe.rgs:2: node "other" has no Health'):
        probing(body)


def test_a_promised_node_takes_orders_and_becomes_the_real_one():
    world = World()
    script = world.compile_script("""
        struct Shot { arrow: Node }
        component Arrow { speed: f32, first: f32, fn on_create() { first = speed; } }
        component Bow { shots: [Shot], waited: Node, at_once: bool = true,
            fn on_create() {
                let arrow = spawn("arrow", vec2(1, 2));
                arrow.Arrow.speed = 90; at_once = alive(arrow); shots.push(Shot { arrow: arrow });
                await wait(0); waited = arrow;
            } }
        component Spy { seen: Node, fn on_create() { seen = find("bow").Bow.shots[0].arrow; } }""")
    world.add_prefab("arrow", lambda world, at: world.spawn("arrow", script.Arrow(), position=at))
    bow, spy = world.spawn("bow", script.Bow()), world.spawn("spy", script.Spy())
    world.step(2)
    arrow = world.find("arrow")
    assert arrow[script.Arrow].first == 90
    assert bow[script.Bow] == script.Bow(
        shots=[script.Shot(arrow=arrow)], waited=arrow, at_once=False
    )
    assert spy[script.Spy].seen is arrow


def folder_of(tmp_path, **files):
    for name, text in files.items():
        (tmp_path / f"{name}.rgs").write_text(text)
    return World(assets=tmp_path)


def test_files_may_use_each_other_and_a_reload_follows(tmp_path):
    world = folder_of(
        tmp_path,
        cat='use "mouse.rgs"; enum Mood { Calm, Keen } fn bite() -> i32 { return 1; }'
        'component Cat { mood: Mood = .Keen, fn loop() { find("m").Mouse.hurt += bite(); } }',
        mouse='use "cat.rgs"; component Mouse { hurt: i32, fears: i32,'
        'fn loop() { if find("c").Cat.mood == .Keen { fears = bite(); } } }',
    )
    world.spawn("c", world.load_script("cat.rgs").Cat())
    mouse = world.spawn("m", world.load_script("mouse.rgs").Mouse())
    world.step()
    path = tmp_path / "cat.rgs"
    path.write_text(path.read_text().replace("return 1", "return 10").replace("Calm", "Idle, Calm"))
    world.reload_scripts()
    world.step()
    assert (mouse["Mouse"].hurt, mouse["Mouse"].fears) == (11, 10)


def test_use_does_not_reach_further_and_a_clash_names_both_places(tmp_path):
    world = folder_of(tmp_path, a='use "b.rgs"; fn one() { }', b="fn two() { }")
    with pytest.raises(CompileError, match="unknown function `two`"):
        world.compile_script('use "a.rgs"; fn f() { two(); }')
    with pytest.raises(CompileError, match=r"cannot use this file: .*c.rgs: there is no such"):
        world.compile_script('use "c.rgs";')
    with pytest.raises(CompileError, match=r"both main.rgs:2 and .*a.rgs:1"):
        world.compile_script('use "a.rgs";\nfn one() { }', "main.rgs")


@pytest.mark.parametrize("body", ["let zero = 0; let x = 1 / zero;", 'set_text("no label");'])
def test_a_fault_in_a_used_file_names_that_file(tmp_path, body):
    world = folder_of(tmp_path, tools=f"\n\nfn fail() {{ {body} }}")
    start('use "tools.rgs"; component Probe { fn loop() { fail(); } }', world)
    with pytest.raises(ScriptError, match=r"tools.rgs:3: .*\n 3 \| fn fail"):
        world.step()
