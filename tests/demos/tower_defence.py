"""Takes the tower defence out of its page in the manual, and plays it."""

from ecs_keep.scenes import find_scene
from tests.demos.playing import tap
from tests.docs.test_examples import BLOCK, FILE_NAME, ROOT

# Three walls to wind between, each as (column, row) from the middle outwards.
PLAN = [
    *((6, row) for row in (5, 4, 6, 3)),
    *((9, row) for row in (3, 2, 4, 5, 1)),
    *((6, row) for row in (7, 8, 9)),
    *((12, row) for row in (6, 5, 7, 4, 8, 9)),
]


def files():
    blocks = BLOCK.findall((ROOT / "docs" / "tower-defence.md").read_text("utf-8"))
    return {named[2]: code[named.end() :] for _, code in blocks if (named := FILE_NAME.match(code))}


def write_out(folder):
    """Gives the scene."""
    for name, code in files().items():
        (folder / name).write_text(code, "utf-8")
    return find_scene(str(folder / "defence.py"))


def click(world, column, row):
    world.input.pointer = (column * 16 + 5, row * 16 + 11)
    tap(world, "click")


def play(world, steps):
    """Once a second, try to build the next tower of the plan."""
    for _ in range(steps // 60):
        click(world, *PLAN[min(len(list(world.query("Tower"))), len(PLAN) - 1)])
        world.step(59)
