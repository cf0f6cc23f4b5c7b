"""Scripts in the wild depend on these calls, so each has to go on compiling with this type."""

import pytest

CALLS = {
    "Vec2": ["position()", "position_of(n)", "kept_point(s, v)", "pointer()"],
    "f32": [
        *("rotation()", "time()", "road_distance(v)", "distance_left()", "heard_value(s)"),
        *("number(s, s)", "number_of(n, s, s)", "time_left()", "random(x, x)"),
    ],
    "Node": ["this()", "node(i)", "find(s)", "nearest(s)", "nearest_seen(s, i)", "heard_from(s)"],
    "[Node]": ["within(s, x)", "overlapping()"],
    "bool": [
        *("alive(n)", "in_group(n, s)", "can_see(v, i)", "can_reach(v)", "is_walking()"),
        *("arrived()", "heard(s)", "flag(s, s)", "flag_of(n, s, s)", "in_state(s)", "held(s)"),
        *("pressed(s)", "await signal(s)", "await signal(s, x)", "await walk(v)"),
    ],
    "": [
        *("spawn(s, v)", "despawn()", "despawn(n)", "walk_to(v)", "stop_walking()"),
        *("set_blocked(n, v, v, b)", "translate(v)", "move_to(v)", "set_rotation(x)"),
        *("set_velocity(v)", "anneal_rotation(x, x, .OutQuad)", "anneal_position(v, x, .Linear)"),
        *("pulse_turn(x, x, Ease.InOutSine)", "stop_tweens()", "emit_to(s, s)", "emit_to(s, s, x)"),
        *("emit(n, s)", "emit(n, s, x)", "keep_point(s, v)", "set_flag(s, s, b)"),
        *("set_number(s, s, x)", "set_param_flag(s, b)", "set_param_number(s, x)", "start_timer()"),
        *("stop_timer()", "set_visible(b)", "set_text(s)", "play_sound(s)", "print(v)"),
        "await wait(x)",
    ],
}


@pytest.mark.parametrize("result", CALLS)
def test_verbs_keep_their_signatures(world, result):
    lead = f"let answer: {result} = " if result else ""
    body = "\n".join(f"{lead}{call};" for call in CALLS[result])
    fields = "x: f32, i: i32, b: bool, s: str, v: Vec2, n: Node,"
    assert world.compile_script(f"component All {{ {fields} fn loop() {{ {body} }} }}").All
