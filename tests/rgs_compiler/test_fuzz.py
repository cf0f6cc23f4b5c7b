"""Whatever the text, only our own errors come out."""

import contextlib
import random
import re
from pathlib import Path

import pytest

from ecs_keep import CompileError, ScriptError, World
from ecs_keep.rgs_compiler import compile_condition
from tests.effort import ROUNDS

HERE = Path(__file__).parent
SOUND = """
enum Tide { Low, High }
const SPOTS: [Vec2] = [vec2(1, 2), -vec2(0.5, 0xF)];
fn far(a: Vec2, n: i32) -> bool { return a.length() > n as f32 || n % 2 == 1; }
/// Floats.
component Buoy {
    #[range(0, 9)] #[suffix("u")] n: i32 = 2, tide: Tide = .High, at: Vec2, who: Node, s: str,
    fn on_create() { who = find("a"); s += text(SPOTS[1].x / 3, n); emit(this(), "go", 1); }
    fn on_signal() { if !await signal("go", 0) { n -= 1; } else if alive(who) { at.y *= 2; } }
    fn loop(dt: f32) {
        for spot in SPOTS { if far(spot, n) { continue; } translate(spot * dt); }
        for k in 0..n { let x: f32 = min(k, 1) as f32; set_number("Buoy", "at.x", x); }
        match tide { .Low | .High => { while n > 0 { await wait(0); break; } } }
    }
}
"""
WRONG = [
    script
    for path in sorted(HERE.glob("mistakes/*.rgs"))
    for script in path.read_text("utf-8").split("\n\n")
]
TOKEN = re.compile(r'///.*\n|"[^"\n]*"|\d+\.\d+|\w+|#\[|[-+*/=!<>]=|[-=]>|\.\.|&&|\|\||\S')
ODD = [
    *("\0", "\r", "\ud800", "\ufeff", "\u00a0", "²", "٣", "é", "\\", '"', "/*", "//", "_", "[]"),
    *("1e308", "2147483648", "0x", "9" * 400, "__class__", "None", "node(0)", "[[]]", ".Low"),
]
WORDS = sorted({word for text in (SOUND, *WRONG) for word in TOKEN.findall(text)}) + ODD


def kind_of(word):
    return "name" if word[0].isalpha() else "value" if word[0] in '"0123456789' else "mark"


def mutated(chance, text):
    words = TOKEN.findall(text)
    for _ in range(chance.choice((1, 1, 2, 4))):
        at, roll = chance.randrange(len(words)), chance.random()
        if roll < 0.7:  # A word of the same kind mostly gets past the grammar, to the checker.
            source = chance.choice((words, words, WORDS))
            like = [word for word in source if kind_of(word) == kind_of(words[at])]
            words[at] = chance.choice(like)
        elif roll < 0.8:
            words.insert(at, chance.choice(WORDS))
        elif roll < 0.9:
            words[at : at + chance.randint(1, 5)] = [";"]
        else:
            words[at:at] = words[at : at + chance.randint(1, 9)]
    return " ".join(words)


def soup(chance):
    return " ".join(chance.choices(WORDS, k=chance.randint(0, 8)))


def expression(chance, depth=3):
    """Well formed, and seldom well typed."""
    if not depth or chance.random() < 0.2:
        atoms = ("1", "0", "2.5", "4294967296", "true", '"a"', "[]", ".Low", "Tide.High", "n", "at")
        return chance.choice((*atoms, "who", "SPOTS", "Tide", "stop_tweens()", "node(0)", "oops"))
    forms = (
        *(f"@ {symbol} @" for symbol in ("+", "-", "*", "/", "%", "<", "==", "!=", "&&", "||")),
        *("-@", "!@", "(@)", "[@]", "[@, @]", "(@)[@]", "(@).x", "(@).len()", "(@).contains(@)"),
        *("(@) as i32", "(@) as f32", "(@) as [Tide]", "min(@, @)", "(@).abs()", "text(@)"),
        *("vec2(@, @)", "far(@, @)", "await wait(@)", "position_of(@)", "nearest(@)", "alive(@)"),
    )
    return re.sub("@", lambda _: expression(chance, depth - 1), chance.choice(forms))


def ill_typed(chance):
    forms = (
        "let v = @; print(v);",
        "print(@);",
        "@;",
        "at.x += @;",
        "n = @;",
        "if @ { }",
        "@ = @;",
    )
    forms += ("for k in @ { print(k); }", "for k in (@)..(@) { break; }", "return @;")
    forms += ("match @ { @ => { } _ => { } }", "let v: [Tide] = @; await wait(0); print(v);")
    body = re.sub("@", lambda _: expression(chance, chance.randint(0, 3)), chance.choice(forms))
    head = SOUND[: SOUND.index("fn on_create")]
    if chance.random() < 0.15:
        kind = chance.choice(("i32", "f32", "bool", "str", "[i32]", "Tide", "Node"))
        return f"{head} extra: {kind} = {expression(chance, 2)} }}"
    return f"{head} fn loop() {{ {body} }} }}"


def compile_and_run(text):
    world = World()
    try:
        script = world.compile_script(text)
    except CompileError as error:
        assert error.diagnostics, text
        lines = len(re.split("\r\n?|\n", text))
        assert all(0 < one.line <= lines for one in error.diagnostics), text
        return "refused"
    if hasattr(script, "Buoy") and hasattr(script.Buoy, "__struct_fields__"):
        world.spawn("a", script.Buoy())
    try:
        world.step(4)
    except ScriptError as error:
        assert error.__cause__ is None, text  # It would be a Python error in generated code.
    return "ran"


MAKERS = {
    "mutated": (lambda chance: mutated(chance, SOUND), 120),
    "mutated mistakes": (lambda chance: mutated(chance, chance.choice(WRONG)), 250),
    "ill typed": (ill_typed, 300),
    "soup": (
        lambda chance: chance.choice(("%s", "fn f() { %s }", "component A { %s }")) % soup(chance),
        300,
    ),
}


@pytest.mark.parametrize("round_", range(ROUNDS))
@pytest.mark.parametrize("kind", MAKERS)
def test_scripts(kind, round_):
    chance, (make, count) = random.Random(f"{kind} {round_}"), MAKERS[kind]
    assert compile_and_run(SOUND) == "ran"
    outcomes = []
    for _ in range(count):
        text = make(chance)
        print(ascii(text))
        outcomes.append(compile_and_run(text))
    assert "refused" in outcomes


@pytest.mark.parametrize("round_", range(ROUNDS))
def test_conditions(round_):
    chance, results = random.Random(round_), set()
    for _ in range(400):
        sound = "at && (n > 5 || 1 / (n + 1) == 1.0) && !(abs(n) >= 2)"
        text = chance.choice((soup(chance), expression(chance), mutated(chance, sound)))
        print(ascii(text))
        with contextlib.suppress(CompileError, ScriptError):
            holds = compile_condition(text, {"n": float, "at": bool}, "when")
            results |= {holds({"n": 0.0, "at": at}) for at in (True, False)}
    assert results == {False, True}
