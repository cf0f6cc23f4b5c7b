import pytest

from ecs_keep import ScriptError
from tests.rgs_compiler.running import start

FAULTS = {
    "show(1 / zero);": "division by zero",
    "show(1 % zero);": "division by zero",
    "show(1.0 / zero as f32);": "division by zero",
    "show((position() / zero).y);": "division by zero",
    "show(vec2(1 / zero as f32, 2).y);": "division by zero",
    "show([1, 2][zero + 2]);": "index 2 is out of range for a list of 2",
    "show([1, 2][zero - 1]);": "index -1 is out of range",
    "show(sin(huge * huge));": "infinite",
    "show(pow(huge, 2));": "out of this function's range",
    "show(time_left());": "has no Timer",
    "start_timer();": "has no Timer",
    "await walk(position());": "NavAgent",
    "await wait(huge * huge * 0);": "time to wait must be a finite number",
    "move_to(vec2(huge * huge, 0));": "finite",
    "translate(vec2(huge * huge * 0, 0));": "finite",
    'spawn("nothing", position());': 'no prefab "nothing"',
    "while true { }": "loop turns",
}


@pytest.mark.parametrize("statement", FAULTS)
def test_a_fault_stops_one_component_and_says_where(statement):
    source = f"""
        component Probe {{
            zero: i32, huge: f32 = 1e200, runs: i32,
            fn loop() {{ runs += 1; if runs < 2 {{ return; }}
                {statement}
                show("went on");
            }}
        }}
        component Other {{ runs: i32, fn loop() {{ runs += 1; translate(vec2(1, 0)); }} }}
    """
    world, shown = start(source)
    probe = world.find("probe")
    probe.add(world.compile_script(source, "probe.rgs").Other())
    with pytest.raises(ScriptError) as caught:
        world.step(5)
    message = str(caught.value)
    assert message.startswith("probe.rgs:5: ")
    assert FAULTS[statement] in message
    assert statement in message
    assert 'Probe has stopped on node "probe", in step 2.' in message
    world.step(3)
    assert (probe["Probe"].runs, probe["Other"].runs, probe.position.x, shown) == (2, 5, 5, [])


def test_the_line_is_the_one_inside_the_function_and_the_expression():
    world, _ = start("""fn part(n: i32) -> i32 {
        return 1 +
            2 / n;
    }
    component Probe { fn on_create() { show("before"); await wait(0); show(part(0)); } }""")
    with pytest.raises(ScriptError, match=r"^probe.rgs:3: "):
        world.step(2)


def test_orders_given_before_a_fault_are_kept():
    world, shown = start("component Probe { n: i32, fn loop() { show(1); n = 1 / n; } }")
    with pytest.raises(ScriptError):
        world.step()
    assert shown == [1]


def test_a_stopped_component_neither_hears_nor_resumes():
    world, shown = start("""component Probe {
        fn on_create() { await wait(0.05); show("resumed"); }
        fn on_signal() { show("heard"); }
        fn loop() { start_timer(); }
    }""")
    with pytest.raises(ScriptError):
        world.step()
    world.find("probe").emit("hey")
    world.step(10)
    assert shown == []


def test_an_error_in_a_prefab_keeps_its_traceback():
    world, _ = start('component Probe { fn loop() { spawn("egg", position()); } }')
    world.add_prefab("egg", lambda world, position: {}["yolk"])
    with pytest.raises(ScriptError, match="KeyError: 'yolk'") as caught:
        world.step()
    assert isinstance(caught.value.__cause__, KeyError)
