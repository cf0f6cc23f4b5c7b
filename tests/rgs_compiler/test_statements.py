import pytest

from tests.rgs_compiler.running import run

CASES = {
    "shadowing": (
        'let x = 1; { let x = x + 1; show(x); } show(x); let x = "a"; show(x);',
        [2, 1, "a"],
    ),
    "assignment": ("let x = 9; x += 3; x -= 2; x *= 5; x /= 4; x %= 7; show(x);", [5]),
    "strings": ('let s = "a"; s += "b"; show(s);', ["ab"]),
    "vectors are copied": (
        "let a = vec2(1, 2); let b = a; b.x = 5; b.y *= 3; a += b; a /= 2; show(a); show(b);",
        [(3, 4), (5, 6)],
    ),
    "axes swap": ("let a = vec2(1, 2); a = vec2(a.y, a.x); show(a);", [(2, 1)]),
    "else if": (
        "for n in 0..3 { if n == 0 { show(10); } else if n == 1 { show(11); } else { show(12); } }",
        [10, 11, 12],
    ),
    "empty range": ("for n in 3..3 { show(n); } for n in 3..-1 { show(n); }", []),
    "float range": (
        "let n = 2.5; for x in 0.0..n { show(x); } for x in 0.5..2 { show(x); }",
        [0, 1, 2, 0.5, 1.5],
    ),
    "range ends are read once": (
        "let n = 2; for k in 0..n { n += 1; k += 10; show(k); }",
        [10, 11],
    ),
    "range to the top": ("for n in 2147483646..2147483647 { show(n); }", [2147483646]),
    "list": ("let all = [vec2(1, 2), vec2(3, 4)]; for p in all { all = []; show(p.y); }", [2, 4]),
    "while": ("let n = 0; while n < 3 { n += 1; } show(n);", [3]),
    "break and continue": (
        "for a in 0..9 { if a == 1 { continue; } if a == 3 { break; } "
        "while true { break; } show(a); }",
        [0, 2],
    ),
    "return": ("for a in 0..9 { if a == 1 { return; } show(a); } show(9);", [0]),
    "match": (
        """for tide in [Tide.Low, .Rising, .High] {
            match tide { .Low | Tide.High => { show(1); }, _ => { show(2); } }
            match tide { .Low => { continue; } .Rising => { } .High => { break; } }
            show(3);
        }""",
        [1, 2, 3, 1],
    ),
    "match takes one arm": (
        "let t = Tide.Low; match t { .Low => { t = .High; } .High => { show(1); } _ => { } }",
        [],
    ),
    "stray semicolons": ("; if true { show(1); };", [1]),
    "names that start like keywords": (
        "let letter = 1; let iffy = 2; let format = 3; let ask = 4; "
        "show(letter + iffy + format + ask);",
        [10],
    ),
    "variables do not hide functions": (
        "let position = position(); show(position + position());",
        [(0, 0)],
    ),
    "Python's names and ours": (
        "let None = 1; let me = 2; let state = 3; let turns = 4; let node = 5; let été = 6;"
        "for lambda in 0..1 { show(None + me + state + turns + node + été); }",
        [21],
    ),
}


@pytest.mark.parametrize("waits", ["", "await wait(0);"])
@pytest.mark.parametrize("case", CASES)
def test_statement(case, waits):
    """With a wait after each `show`, it runs as a state machine."""
    body, expected = CASES[case]
    pieces = body.split("show(")
    body = "show(".join([pieces[0], *(one.replace(";", ";" + waits, 1) for one in pieces[1:])])
    assert run(body, "enum Tide { Low, Rising, High, }", steps=12) == expected


def test_functions_may_recurse_and_come_in_any_order():
    items = """
        fn even(n: i32) -> bool { if n == 0 { return true; } else { return odd(n - 1); } }
        fn odd(n: i32,) -> bool { return n != 0 && even(n - 1); }
    """
    assert run("show(even(10)); show(even(7));", items) == [True, False]


def test_arguments_are_copies():
    items = "fn moved(p: Vec2) -> Vec2 { p.x += 1; return p; }"
    assert run("let p = vec2(1, 1); show(moved(p)); show(p);", items) == [(2, 1), (1, 1)]


def test_a_function_need_not_end_in_return_if_no_path_gets_there():
    items = """
        enum Side { Left, Right }
        fn sign(side: Side) -> i32 {
            match side { .Left => { return -1; } .Right => { return 1; } }
        }
        fn first() -> Side { while true { return .Left; } }
    """
    assert run("show(sign(first())); show(sign(.Right));", items) == [-1, 1]


def test_the_nearest_function_of_a_name_wins():
    items = (
        "fn time() -> i32 { return 1; } fn min() -> i32 { return 2; } fn own() -> i32 { return 3; }"
    )
    fields = "fn own() -> i32 { return 4; }"
    assert run("show([time(), min(), own()]);", items, fields) == [(1, 2, 4)]


def test_a_top_level_function_uses_verbs_on_the_callers_node():
    assert run("show(who());", "fn who() -> str { return text(this()); }") == ["probe"]


def test_a_hook_that_does_not_wait_can_be_called():
    assert run(
        "loop(2); on_signal();", fields="fn loop(dt: f32) { show(dt); } fn on_signal() { show(1); }"
    ) == [2, 1, 1 / 60]


def test_consts_may_use_each_other_in_any_order():
    items = """
        const CORNERS: [Vec2] = [FAR, -FAR];
        const FAR: Vec2 = vec2(REACH, 1) * 2;
        const REACH: f32 = tau() / pi() + 1;
        const START: Tide = .High;
        enum Tide { Low, High }
    """
    assert run("show(CORNERS); show(tide == START);", items, "tide: Tide = START,") == [
        ((6, 2), (-6, -2)),
        True,
    ]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_any_line_end_closes_a_comment_and_any_space_is_a_space(end):
    assert run(f'// one{end}let\u00a0a =\u2003"b\u00a0c"; // two{end}show(a);') == ["b\u00a0c"]
