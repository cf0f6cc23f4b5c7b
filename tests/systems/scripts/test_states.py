import pytest

from ecs_keep import KeepError, ScriptError, Vec2, World, verbs
from ecs_keep.components import NavAgent, NavRegion
from ecs_keep.systems.scripts import minds_of, state_names
from tests.rgs_compiler.running import start


def steps_of(members, steps, signals=None):
    """What is shown in each step. `signals` are those to be heard, by step."""
    world, shown = start(f"component Probe {{ {members} }}")
    each = []
    for step in range(1, steps + 1):
        for name in (signals or {}).get(step, ()):
            world.find("probe").emit(name)
        world.step()
        each.append(" ".join(map(str, shown)))
        shown.clear()
    return each


def test_the_order_of_a_step():
    members = """
        fn on_create() { show("create"); }
        fn on_signal() { show("hear"); }
        fn loop() { show("loop"); }
        when true { show("when"); }
        state Only {
            fn on_enter() { show("ENTER"); await wait(0); show("WAITED"); }
            when true { show("WHEN"); }
            fn on_signal() { show("HEAR"); }
            fn loop() { show("LOOP"); }
        }"""
    assert steps_of(members, 3, {2: ["x"]}) == [
        "create loop ENTER when WHEN LOOP",
        "hear loop when WHEN WAITED HEAR LOOP",
        "loop when WHEN LOOP",
    ]


def test_goto_ends_the_run_and_the_new_state_starts_its_other_hooks_on_the_next_step():
    members = """
        fn leave() { goto B(7); }
        state A {
            fn on_enter() { await wait(0.02); show("cancelled"); }
            when heard("go") { leave(); show("unreached"); }
            when heard("go") { show("second when"); }
            fn on_exit() { show("exit"); show(current_state == .A); }
        }
        state B(n: i32) {
            fn on_enter() { show(n); }
            fn on_signal() { show("heard"); }
            fn loop() { show("B"); }
        }"""
    assert steps_of(members, 4, {2: ["go"]}) == ["", "exit True 7", "B", "B"]


def test_going_to_the_same_state_sets_its_fields_anew():
    members = """state A { n: i32 = 5,
        fn on_exit() { show(n); } fn loop() { n += 1; if n == 7 { goto A; } } }"""
    assert steps_of(members, 4) == ["", "7", "", "7"]


def test_a_state_that_was_never_entered_is_not_left():
    members = """fn on_create() { goto B; }
        state A { fn on_enter() { show("A"); } fn on_exit() { show("left"); } }
        state B { fn on_enter() { show("B"); } fn loop() { show("loop"); } }"""
    assert steps_of(members, 2) == ["B", "loop"]


def test_the_components_own_runs_outlive_a_goto():
    members = """fn on_create() { await wait(0.04); show("still here"); }
        state A { when true { goto B; } } state B { }"""
    assert steps_of(members, 4)[-1] == "still here"


@pytest.mark.parametrize(("gotos", "is_fault"), [(16, False), (17, True)])
def test_a_cycle_of_gotos_is_a_fault_that_lists_it(gotos, is_fault):
    hop = f"n += 1; if n <= {gotos}"
    world, _ = start(f"""component Probe {{ n: i32,
        state A {{ fn on_enter() {{ {hop} {{ goto B; }} }} }}
        state B {{ fn on_enter() {{ {hop} {{ goto A; }} }} }} }}""")
    if is_fault:
        with pytest.raises(ScriptError, match=r"probe.rgs:2: more than 16 .*: B -> A -> B;"):
            world.step()
    else:
        world.step(2)
    assert world.find("probe")["Probe"].n == 17


def test_python_reads_the_state_and_cannot_set_it():
    world, _ = start("component Probe { state A { when true { goto B; } } state B { } }")
    probe = world.find("probe")
    assert probe["Probe"].current_state.name == "A"
    world.step()
    assert state_names(probe) == ["B"]
    with pytest.raises(KeepError, match="read-only"):
        probe["Probe"].current_state = type(probe["Probe"].current_state).A


def test_an_async_function_goes_on_in_the_step_in_which_its_callee_returns():
    members = """
        async fn twice(p: Vec2) -> Vec2 { await wait(0); return p * 2; }
        async fn at_once() -> i32 { return 3; }
        fn on_create() { show(await at_once()); show((await twice(await twice(vec2(1, 2)))).y); }"""
    assert steps_of(members, 3) == ["3", "", "8.0"]


def test_until():
    members = """n: i32, fn loop() { n += 1; }
        fn on_create() {
            let goal = 2;
            show(await until(true)); show(await until(n == goal)); show(await until(false, 0));
        }"""
    assert steps_of(members, 4) == ["True", "", "True", "False"]


def test_the_earlier_arm_wins_a_tie_and_the_others_are_cancelled():
    members = """
        async fn late() { await wait(0); show("late"); }
        fn on_create() {
            race { let got = signal("x", 0) => { show(got); } late() => { show("second"); } }
            await wait(1);
        }"""
    assert steps_of(members, 3) == ["", "False", ""]


def test_all_waits_for_the_slowest_and_says_whether_any_failed():
    members = """fn on_create() {
        show(await all(wait(0), signal("x"), wait(0.04)));
        show(await all(signal("x", 0), until(true)));
    }"""
    assert steps_of(members, 5, {2: ["x"]}) == ["", "", "", "True", "False"]


def test_a_signal_is_not_heard_in_the_step_in_which_its_wait_starts():
    members = 'state A { fn on_enter() { await signal("x"); show("heard"); } }'
    assert steps_of(members, 3, {1: ["x"], 3: ["x"]}) == ["", "", "heard"]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("await until(true);", "loop turns"),
        ("await deep();", "nested more than 64"),
        ("await wide(20);", "more than 1,000 things"),
    ],
)
def test_waiting_has_limits(body, reason):
    world, _ = start(f"""async fn deep() {{ await deep(); }}
        async fn wide(n: i32) {{
            if n == 0 {{ await wait(1); }} else {{ await all(wide(n - 1), wide(n - 1)); }}
        }}
        component Probe {{ fn loop() {{
            while true {{ {body} for i in 0..1000 {{ }} }}
        }} }}""")
    with pytest.raises(ScriptError, match=reason):
        world.step()


def walker(members):
    world = World()
    world.spawn("ground", NavRegion(size=(512, 512)))
    script = world.compile_script(f"component Walker {{ {members} }}", "walker.rgs")
    return world, world.spawn("walker", NavAgent(), script.Walker())


@pytest.mark.parametrize(
    "members",
    [
        "state A { fn loop() { await walk(FAR); } when time() > 0.1 { goto B; } } state B { }",
        "fn on_create() { race { walk(FAR) => { } wait(0.1) => { } } }",
        "fn on_create() { race { walk(FAR) => { } until(true) => { } } }",
        "async fn go() { await wait(0.1); goto A; } state A { }"
        "fn on_create() { await all(walk(FAR), go()); }",
    ],
)
def test_a_cancelled_walk_stops(members):
    world, node = walker(members.replace("FAR", "vec2(200, 0)"))
    world.step(20)
    assert not verbs.is_walking(node)
    assert node.position.x < 20


def test_a_cancelled_walk_leaves_the_one_that_replaced_it():
    world, node = walker("""
        state A { fn loop() { await walk(vec2(200, 0)); } when time() > 0.1 { goto B; } }
        state B { fn on_enter() { walk_to(vec2(0, 20)); } }""")
    world.step(120)
    assert node.position.distance_to((0, 20)) < 5


def test_what_the_inspector_is_told():
    world, node = walker("""state Idle { when true { goto Busy; } }
        state Busy { fn on_enter() { let spot = vec2(3, 4);
            race { rest(2) => { } signal("up") => { } } } }
        async fn rest(hours: i32) { await wait(9); }""")
    world.step(2)
    [mind] = minds_of(node)
    assert (mind.state, mind.gotos) == ("Busy", [(1, "Idle", "Busy", "walker.rgs", 1)])
    assert [(one.line, one.awaits, one.locals, one.depth) for one in mind.runs[0]] == [
        (3, "race(rest, signal)", {"spot": Vec2(3, 4)}, 0),
        (4, "wait", {"hours": 2}, 1),
    ]
