import pytest

from ecs_keep.components import Timer
from ecs_keep.systems import scripts
from tests.rgs_compiler.running import start

SPEAKER = """
component Probe {
    fn loop() { show(text(this()) + " loop"); }
    fn on_signal() { show(text(this()) + " signal"); }
    fn on_create() { show(text(this()) + " create"); await wait(0); show(text(this()) + " wait"); }
}
component Listener { fn on_signal() { show(text(this()) + " listens"); } }
"""


def test_hooks_run_node_by_node_in_their_order():
    world, shown = start(SPEAKER)
    script = world.compile_script(SPEAKER, "probe.rgs")
    world.spawn("quiet", script.Listener())
    world.spawn("last", script.Listener(), script.Probe())
    world.step()
    assert shown == ["probe create", "probe loop", "last create", "last loop"]
    shown.clear()
    for node in reversed(world.nodes):
        node.emit("hey")
    world.step()
    assert shown == [
        *("probe wait", "probe signal", "probe loop", "quiet listens"),
        *("last listens", "last wait", "last signal", "last loop"),
    ]


def test_a_script_added_later_runs_in_its_nodes_turn():
    world, shown = start(SPEAKER)
    probe = world.find("probe")
    component = probe.remove("Probe")
    world.spawn("second", type(component)())
    world.step(2)
    shown.clear()
    probe.add(component)
    world.step()
    assert shown == ["probe create", "probe loop", "second loop"]


def test_on_signal_runs_again_for_each_repeat():
    world, shown = start("""component Probe {
        fn on_signal() { show([heard_value("a"), heard_value("b"), heard("b") as f32]); }
        fn loop() { show(heard_value("a")); }
    }""")
    for name, value in (("a", 1), ("a", 2), ("b", 7), ("a", 3)):
        world.find("probe").emit(name, value)
    world.step(2)
    assert shown == [(1, 7, 1), (2, 0, 0), (3, 0, 0), 3, 0]


def test_questions_see_the_world_as_it_began_and_orders_keep_their_order():
    world, shown = start("""component Probe { n: f32, fn loop() {
        move_to(vec2(10, 0) + position());
        translate(vec2(0, 1));
        n += 1;
        show(position());
        show(number_of(this(), "Probe", "n"));
    } }""")
    seen_later = []
    world.add_system(lambda world: seen_later.append(world.find("probe").position), "look")
    world.step(2)
    assert shown == [(0, 0), 1, (10, 1), 2]
    assert seen_later == [(10, 1), (20, 2)]


def test_orders_on_a_dead_node_are_dropped_but_its_last_words_are_kept(capsys):
    world, shown = start("""component Probe { fn loop() {
        despawn();
        start_timer();
        show("dropped");
        emit_to("ears", "gone");
        spawn("ash", position());
        despawn(find("victim"));
        print("bye");
    } }""")
    world.add_prefab("ash", lambda world, position: world.spawn("ash", position=position))
    world.spawn("victim")
    world.spawn("ear", groups=["ears"]).connect(
        "gone", lambda signal: shown.append(signal.sender.name)
    )
    world.step(2)
    assert shown == ["probe"]
    assert [node.name for node in world.nodes] == ["ear", "ash"]
    assert capsys.readouterr().out == "bye\n"


def test_a_spawned_nodes_hooks_start_on_the_next_step():
    source = """
        component Probe { fn on_create() { for n in 0..100 { spawn("egg", vec2(n as f32, 0)); } } }
        component Egg { fn on_create() { show(position().x + time() * 60); } }
    """
    world, shown = start(source)
    egg = world.compile_script(source, "probe.rgs").Egg
    world.add_prefab("egg", lambda world, position: world.spawn("egg", egg(), position=position))
    world.step(2)
    assert shown == list(range(1, 101))


def test_a_new_scene_starts_its_scripts_afresh():
    source = "component Probe { fn on_create() { show(1); await wait(0); show(2); } }"
    world, shown = start(source)
    world.step()
    world.change_scene(
        lambda world: world.spawn("again", world.compile_script(source, "probe.rgs").Probe())
    )
    world.step(2)
    assert shown == [1, 1, 2]


def test_hooks_can_be_timed():
    world, _ = start(SPEAKER)
    world.spawn("twin", type(world.find("probe")["Probe"])())
    timed = []
    scripts.time_hooks(world._state, lambda name, seconds, runs: timed.append((name, runs)))
    world.step(3)
    scripts.time_hooks(world._state, None)
    world.step()
    assert timed == [("Probe.on_create", 1), ("Probe.loop", 1)] * 4 + [("Probe.loop", 2)]


@pytest.mark.parametrize(
    ("call", "needed"),
    [
        ("walk_to(position())", "NavAgent"),
        ("start_timer()", "Timer"),
        ('set_text("a")', "Label"),
        ("set_velocity(position())", "CharacterBody"),
        ('in_state("a")', "StateMachine"),
        ("let all = seen()", "Sight"),
        ("burst_particles(3)", "Particles"),
        ('set_flag("SpriteComponent", "flip.x", true)', "Sprite"),
    ],
)
def test_a_missing_component_is_a_problem(call, needed):
    world, _ = start(f"fn act() {{\n{call}; }} component Probe {{ fn on_signal() {{ act(); }} }}")
    [problem] = world.problems()
    assert problem.node.name == "probe"
    assert "probe.rgs:2" in problem.message
    assert f"no {needed}" in problem.message


def test_what_is_there_or_never_called_is_no_problem():
    world, _ = start(
        'component Probe { fn unused() { set_text(""); } fn loop() { start_timer(); } }'
    )
    world.find("probe").add(Timer())
    assert world.problems() == []


@pytest.mark.parametrize(
    ("source", "hook"),
    [
        ("component Probe { fn on_craete() { } }", "on_create"),
        ("component Probe { fn _ready() { } fn loop() { } }", "on_create"),
        ("component Probe { fn update(dt: f32) { } }", "loop"),
        ("component Probe { fn onSignal() { } }", "on_signal"),
        ("component Probe { } fn loop() { }", "loop"),
        ("component Probe { fn update() { } fn on_signal() { update(); } }", None),
        ("component Probe { fn look() { } } component Other { fn update() { } }", None),
    ],
)
def test_a_misnamed_hook_is_a_problem(source, hook):
    world, _ = start(source)
    told = [problem.message.partition(" at ")[2] for problem in world.problems()]
    message = f"probe.rgs:1 never runs, because it is not a hook. Make it `fn {hook}` in"
    assert told == ([f"{message} the component."] if hook else [])
