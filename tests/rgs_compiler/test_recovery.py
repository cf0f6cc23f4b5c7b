"""The parser goes on after a mistake, and after an edit reads only what changed."""

import random

import pytest

from ecs_keep import CompileError
from ecs_keep.rgs_compiler import syntax
from ecs_keep.rgs_compiler.memory import Memory
from tests.effort import ROUNDS
from tests.rgs_compiler.writing import any_script, read, token_spans

SOUND = """\
enum Mood { Calm, Keen }

component Dog {
    mood: Mood = .Calm,
    home: Vec2,

    fn loop(dt: f32) {
        let gap = position().distance_to(home);
        if gap > 40.0 {
            walk_to(home);
        } else if heard("whistle") {
            mood = .Keen;
        }
        match mood {
            .Calm => { stop_walking(); }
            .Keen => { bark(2); }
        }
    }

    fn bark(times: i32) {
        for turn in 0..times { print("woof"); }
    }
}

const LAST: i32 = 1;
"""
# What is typed wrong, and the line that gets the blame.
SLIPS = [
    ("Calm, Keen", "Calm Keen", 1),
    (".Calm,", ".Calm", 4),
    ("home: Vec2", "home Vec2", 5),
    ("dt: f32", "dt", 7),
    ("distance_to(home)", "distance_to(home", 8),
    ("position().distance_to(home)", "position().", 8),
    ("gap > 40.0 {", "gap > {", 9),
    ("gap > 40.0 {", "gap = 40.0 {", 9),
    ("gap > 40.0 {", "gap > 40.0", 10),
    ("walk_to(home);", "walk_to(home)", 10),
    ("walk_to(home);", "if true {", 10),
    ('"whistle"', '"whistle', None),
    ("mood = .Keen;", "let mut a = 1;", 12),
    ("stop_walking();", "stop_walking(,);", 15),
    ("bark(2);", "bark(2x);", 16),
    ("turn in", "turn of", 21),
]


@pytest.mark.parametrize(("right", "wrong", "line"), SLIPS)
def test_one_slip_is_one_mistake_and_the_rest_is_read(right, wrong, line):
    items, mistakes = read(SOUND.replace(right, wrong))
    assert line is None or [mistake.line for mistake in mistakes] == [line]
    assert mistakes
    dog, last = items[-2:]
    assert (dog.members[-1].name.text, last.name.text) == ("bark", "LAST")


def test_every_slip_is_reported_at_once(world):
    text = SOUND
    for right, wrong, _ in (SLIPS[at] for at in (0, 1, 3, 4, 7, 9, 12, 13, 14, 15)):
        text = text.replace(right, wrong)
    with pytest.raises(CompileError) as caught:
        world.compile_script(text)
    assert [one.line for one in caught.value.diagnostics] == [1, 4, 7, 8, 9, 10, 12, 15, 16, 21]


def test_a_half_typed_statement_keeps_what_it_has():
    (function,), _ = read("fn f() {\n    let a = ;\n    ? ?;\n    g(a.b\n")
    let, skipped, call = function.body.statements
    assert (let.name.text, type(let.value), type(skipped)) == ("a", syntax.Error, syntax.Error)
    assert call.value.arguments[0].steps[0].name.text == "b"


def test_most_dropped_tokens_make_a_single_mistake():
    counts = [len(read(SOUND[:start] + SOUND[end:])[1]) for start, end in token_spans(SOUND)]
    assert counts.count(1) > 10 * sum(count > 1 for count in counts)


@pytest.mark.parametrize("opener", ["if ", "-(if ", "{ ) ", "( ] "])
def test_no_nesting_escapes_the_limit(world, opener):
    with pytest.raises(CompileError, match="limit of 24"):
        world.compile_script("fn f() { let a = " + opener * 5000)


@pytest.mark.parametrize("round_", range(ROUNDS))
def test_reading_after_an_edit_gives_what_reading_afresh_does(round_):
    chance, memory = random.Random(round_), Memory()
    for sound in (SOUND, *(any_script(chance, comments=0.05) for _ in range(8))):
        assert read(sound)[1] == []
        spans = token_spans(sound)
        for _ in range(15):
            (start, end), (first, last) = chance.choice(spans), chance.choice(spans)
            typed = chance.choice(("", " else { } ", "\n", sound[first:last], sound[start:end] * 2))
            for text in (sound[:start] + typed + sound[chance.choice((start, end)) :], sound):
                (tree, mistakes), (fresh, expected) = read(text, memory), read(text)
                assert bool(mistakes) == bool(expected), text
                # Where a brace is missing, layout is a guide only in what is read again.
                assert expected or tree == fresh, text


def test_what_an_edit_leaves_alone_is_not_read_again():
    memory = Memory()
    (_, dog, last), _ = read(SOUND, memory)
    (_, edited, moved), _ = read(SOUND.replace("40.0", "400.0"), memory)
    assert moved is last
    kept = [old is new for old, new in zip(dog.members, edited.members, strict=True)]
    assert kept == [True, True, False, True]
