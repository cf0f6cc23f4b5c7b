"""Each limit, from both sides."""

import pytest

from ecs_keep import CompileError, ScriptError
from tests.rgs_compiler.running import run

# The component and its hook are two of the 24 levels, and `show(` is a third.
NESTINGS = {
    "brackets": lambda n: f"show({'(' * n}1{')' * n});",
    "calls": lambda n: f"show({'same(' * n}1{')' * n});",
    "indexes": lambda n: f"show(1 + {'ZEROS[' * n}0{']' * n});",
    "every operator": lambda n: f"show({'whole(false || true && 1 == 0 + 1 * - -' * n}1{')' * n});",
    "ifs": lambda n: f"{'if false { } else if time() < 0 { } else { ' * n} show(1); {'}' * n}",
    "loops": lambda n: f"{'for k in 0..1 { ' * n} show(1); {'}' * n}",
    "waiting loops": lambda n: f"{'while true { ' * n} await wait(0); show(1); {'break; }' * n}",
}
ITEMS = """
const ZEROS: [i32] = [0];
fn same(n: i32) -> i32 { return n; }
fn whole(b: bool) -> i32 { return b as i32; }
"""


@pytest.mark.parametrize("kind", NESTINGS)
def test_nesting(kind):
    assert run(NESTINGS[kind](21), ITEMS, steps=2) == [1]
    with pytest.raises(CompileError, match=r"probe.rgs:1:\d+: .*limit of 24"):
        run(NESTINGS[kind](22), ITEMS)


def test_loops_nest_as_deep_in_a_function():
    loops = "for k in 0..2 { if k == 0 { continue; } " * 22
    items = f"fn deep() -> i32 {{ let n = 0; {loops} n += 1; {'}' * 22} return n; }}"
    assert run("show(deep());", items) == [1]


def test_far_too_deep_is_refused_in_the_same_way():
    with pytest.raises(CompileError, match="limit of 24"):
        run("(" * 100_000)


def test_lists_cannot_nest_deeper_by_way_of_variables():
    assert run("let a = 1;" + "let a = [a];" * 24 + "show(a.len());") == [1]
    with pytest.raises(CompileError, match="limit of 24"):
        run("let a = 1;" + "let a = [a];" * 25)


LENGTH = 1100  # More than Python's stack has frames.
CHAINS = {
    "sum": ("one" + " + one" * LENGTH, LENGTH + 1),
    "vectors": ("(unit" + " + unit" * LENGTH + ").x", LENGTH + 1),
    "or": ("one == 0 || " * LENGTH + "true", True),
    "and with calls": ("same(1) == 1 && " * LENGTH + "true", True),
    "signs": ("-" * LENGTH + "one", 1),
    "methods": ("one" + ".abs()" * LENGTH, 1),
    "casts": ("one" + " as f32 as i32" * (LENGTH // 2), 1),
}


@pytest.mark.parametrize("kind", CHAINS)
def test_a_chain_is_not_nesting(kind):
    chain, expected = CHAINS[kind]
    assert run(f"let one = 1; let unit = vec2(1, 0); show({chain});", ITEMS) == [expected]


@pytest.mark.parametrize("waits", ["", "await wait(0);"])
def test_else_if_is_not_nesting(waits):
    arms = " else ".join(f"if n == {n} {{ {waits} show({n}); }}" for n in range(501))
    body = f"for n in [0, 500, 501] {{ {arms} else {{ show(-1); }} }}"
    assert run(body, steps=3) == [0, 500, -1]


def test_consts_may_form_a_long_chain():
    consts = "".join(f"const C{n}: i32 = C{n + 1} + 1;" for n in range(LENGTH))
    assert run("show(C0);", f"{consts} const C{LENGTH}: i32 = 0;") == [LENGTH]


def test_size(world):
    fits = "component A { } //".ljust(2**20, "x")
    assert world.compile_script(fits).A
    with pytest.raises(CompileError, match="limit of 1 MB"):
        world.compile_script(fits[:-1] + "é")


def test_loop_turns_are_counted_over_the_whole_run():
    items = "fn spin(n: i32) { for k in 0..n { } }"
    assert run("spin(500_000); spin(500_000); show(1);", items) == [1]
    with pytest.raises(ScriptError, match="1,000,000 loop turns"):
        run("spin(500_000); spin(500_001);", items)


def test_an_await_starts_the_count_of_turns_again():
    assert run("for n in 0..2 { for k in 0..600_000 { } await wait(0); } show(1);", steps=3) == [1]


def test_call_depth():
    items = "fn down(n: i32) { if n > 1 { down(n - 1); } }"
    assert run("down(64); show(1);", items) == [1]
    with pytest.raises(ScriptError, match="64 deep"):
        run("down(65);", items)


def test_recursion_that_branches_cannot_hang_the_game():
    with pytest.raises(ScriptError, match="1,000,000 calls"):
        run("split(60);", "fn split(n: f32) { if n > 0 { split(n - 1); split(n - 1); } }")


def test_a_long_loop_may_make_more_calls():
    items = "fn outer() { inner(); inner(); inner(); } fn inner() { }"
    assert run("for k in 0..400_000 { outer(); } show(1);", items) == [1]


def test_string_size():
    body = 'let s = "x"; for k in 0..20 { s += s; } show(s.len());'
    assert run(body) == [2**20]
    with pytest.raises(ScriptError, match="limit of 1 MB"):
        run(body + 's += "x";')


def test_no_more_than_a_hundred_mistakes_are_listed():
    with pytest.raises(CompileError) as caught:
        run("oops();" * 150)
    assert len(caught.value.diagnostics) == 100
