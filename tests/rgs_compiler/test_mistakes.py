"""Each file in mistakes/ holds scripts, with a blank line between them, beside their errors.

After changing a message, run this with UPDATE_SNAPSHOTS=1 and read the difference.
"""

import os
import pickle
from pathlib import Path

import pytest

from ecs_keep import CompileError

FOLDER = Path(__file__).parent / "mistakes"


def error_of(world, source, name="wrong.rgs"):
    with pytest.raises(CompileError) as caught:
        world.compile_script(source, name)
    return caught.value


@pytest.mark.parametrize("name", sorted(path.name for path in FOLDER.glob("*.rgs")))
def test_snapshot(world, name):
    scripts = (FOLDER / name).read_text("utf-8").split("\n\n")
    rendered = "\n\n".join(str(error_of(world, script, name)) for script in scripts) + "\n"
    snapshot = (FOLDER / name).with_suffix(".txt")
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(rendered, "utf-8")
    assert rendered == snapshot.read_text("utf-8")


def test_diagnostics_are_data_in_the_order_of_the_file(world):
    error = error_of(world, "component A { fn loop() { a = 1; } }\r\n\tconst B: i32 = true;")
    places = [(one.file, one.line, one.column, one.message) for one in error.diagnostics]
    assert places == [
        ("wrong.rgs", 1, 27, "unknown name `a`"),
        ("wrong.rgs", 2, 17, "expected i32, found bool"),
    ]
    assert pickle.loads(pickle.dumps(error)).diagnostics == error.diagnostics


def test_one_mistake_is_reported_once(world):
    body = "let a = oops; let b = a.x + a * 2; for c in a { match c { .X => { b = [c][0]; } } }"
    assert len(error_of(world, f"fn f() {{ {body} }}").diagnostics) == 1


def test_the_mark_stays_under_the_place_in_a_long_line(world):
    _, shown, marks = str(error_of(world, "fn f() {\t" + "time(); " * 200 + "qqq(); }")).split("\n")
    assert len(shown) < 120
    assert shown[marks.index("^") : len(marks)] == "qqq"
