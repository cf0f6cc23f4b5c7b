"""The formatter gives one layout, and changes nothing but white space."""

import random
import re

import pytest

from ecs_keep import CompileError
from ecs_keep.rgs_compiler.diagnostics import Source
from ecs_keep.rgs_compiler.formatting import format_script
from ecs_keep.rgs_compiler.prescan import scan
from tests.effort import ROUNDS
from tests.rgs_compiler.writing import any_script, read, shape

TIDY = """\
use "herd.rgs";
enum Gait { Walk, Trot }
struct Whiff { at: Vec2, age: f32 }

enum Call {
    Come,
    #[was("Halt")]
    Stay,
}

component Collie {
    #[suffix("u")]
    #[range(0, 90)]
    reach: f32 = -1.5 + 20.0,
    pens: [[Vec2]],

    state Rest {
        when heard("whistle") { goto Fetch(nearest("sheep")); }
        when (reach > 2.0) { }
    }

    state Fetch(stray: Node) {
        async fn on_enter() {
            race {
                let got = walk(pens[0][1]) => { print(!got); }
                wait(4.0) => {
                    reach -= 1.0;
                    goto Rest;
                }
            }
        }
    }

    fn pace(gait: Gait) -> f32 {
        for turn in 0..pens.len() {
            if gait == .Walk { return 1.0; }
            else if turn > 3 { break; }
        }
        if position().distance_to(position_of(nearest("shepherd"))) < reach * 2.0
                && position().distance_to(position_of(nearest("sheep"))) > reach {
            return -(reach as f32);
        } else {
            match gait {
                .Walk | .Trot => { }
            }
        }
        let scent = Whiff { at: vec2(0, -1), age: if gait == Gait.Trot { 1.0 } else { 2.0 } };
        anneal_position(
            position_of(nearest("shepherd")) + vec2(reach, reach), reach / 100.0, .InOutSine
        );
        let chosen = if position().distance_to(position_of(nearest("shepherd"))) < reach {
            position()
        } else {
            scent.at
        };
        return position().distance_to(position_of(nearest("shepherd"))) * 0.5
            + position().distance_to(position_of(nearest("sheep"))) * 0.5;
    }
}
"""


def formatted(text):
    return format_script(text, "probe.rgs")


@pytest.mark.parametrize("space", [" ", "\n", "\t  "])
def test_there_is_one_layout_whatever_the_spacing(space):
    assert formatted(re.sub(r"\s+", space, TIDY)) == TIDY


def test_comments_and_single_blank_lines_stay_where_they_are():
    before = """

      // Top.


    /// A dog.
    component Dog {   // Why.

    a: i32,     // Beside.
    fn f() { g(/* x */ 1,2 /* y */);


    g(1, // One.
    2);
      // Last.

    }
    /// Idle.
    fn idle() {
    // Nothing.
    }
    }
    // End."""
    after = """\
// Top.

/// A dog.
component Dog { // Why.
    a: i32, // Beside.

    fn f() {
        g(/* x */ 1, 2 /* y */);

        g(
            1, // One.
            2
        );
        // Last.
    }

    /// Idle.
    fn idle() {
        // Nothing.
    }
}
// End.
"""
    assert formatted(before) == after


@pytest.mark.parametrize(("text", "tidy"), [("", ""), (" \n\n", ""), ("/* a */", "/* a */\n")])
def test_a_script_with_no_code(text, tidy):
    assert formatted(text) == tidy


@pytest.mark.parametrize("round_", range(ROUNDS))
@pytest.mark.parametrize("comments", [0.0, 0.03, 0.3])
def test_generated_scripts_keep_their_tree_and_comments_and_settle_at_once(round_, comments):
    chance = random.Random(round_)
    for _ in range(60):
        text = any_script(chance, comments)
        tidy = formatted(text)
        tree, mistakes = read(tidy)
        assert (shape(tree), mistakes) == (shape(read(text)[0]), []), text
        assert "".join(tidy.split()) == "".join(text.split()), text
        assert [*scan(Source(tidy, "")).doc_lines.values()] == [
            *scan(Source(text, "")).doc_lines.values()
        ]
        assert formatted(tidy) == tidy, text
        assert not re.search(r"[ \t]\n|\t|\n\n\n", tidy), text


def test_a_long_chain_needs_no_deep_stack():
    tidy = formatted("fn f() { a" + ".normalized()" * 2000 + " + 1" * 2000 + "; }")
    assert max(map(len, tidy.splitlines())) <= 100


def test_a_script_is_not_formatted_into_one_too_large_to_load():
    deep = "fn f() " + "{" * 23 + "a;" * 12_000 + "}" * 23
    with pytest.raises(CompileError, match="formatted, the script would be over the limit of 1 MB"):
        formatted(deep)
