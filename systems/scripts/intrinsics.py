"""Quicker ways to the answers of the verbs that scripts ask most. The answers are the same."""

from math import isfinite
from textwrap import indent
from typing import Any

from ecs_keep.core import Node
from ecs_keep.core.inner import parent_of, row_of, store_of
from ecs_keep.runtime.state import State
from ecs_keep.systems.verbs import nodes

_HERE = """
if node._parent is None:
    x = xs[node._row]
    y = ys[node._row]
else:
    x, y = node.global_position
"""

# The compiler writes these in place of a call. See rgs_compiler/primitives.py for their form.
FORMULAS = {
    "this": "node",
    "time": "now",
    "alive": "a is not None and a._row >= 0",
    "position": _HERE + "x, y",
    "position_of": """
other = a
if other is None or other._row < 0:
    x = y = 0.0
elif other._parent is None:
    x = xs[other._row]
    y = ys[other._row]
else:
    x, y = other.global_position
x, y
""",
    "nearest": f"""
members = census[a]
found = members.only
if found is None or found is node:
    found = None
    if members.nearest_by_row and node._parent is None:
        found = members.nearest_by_row[node._row]
    if found is None:
{indent(_HERE, " " * 8)}
        found = members.nearest(node, x, y)
found
""",
    "within": _HERE + "found = (*census[a].within(node, x, y, b),)\nfound",
}


def translate(node: Node, x: float, y: float) -> None:
    store, row = store_of(node), row_of(node)
    cells = store.transforms.cells
    xs, ys = cells["position_x"], cells["position_y"]
    new_x, new_y = xs[row] + x, ys[row] + y
    if parent_of(node) is None and isfinite(new_x + new_y):
        xs[row], ys[row] = new_x, new_y
        store.moves += 1
        if cells["watched"][row]:
            store.note_move(node)
    else:
        nodes.translate(node, (x, y))


def move_to(node: Node, x: float, y: float) -> None:
    if parent_of(node) is None and isfinite(x + y):
        cells = store_of(node).transforms.cells
        cells["position_x"][row_of(node)], cells["position_y"][row_of(node)] = x, y
        store_of(node).note_move(node)
    else:
        nodes.move_to(node, (x, y))


# These are given a point as two floats, which saves making a Vec2 and checking it.
ORDERS = {"translate": translate, "move_to": move_to}


def present_names(state: State) -> dict[str, Any]:
    """What the formulas read that goes stale: the clock, and columns that may have grown."""
    cells = state.store.transforms.cells
    return {"now": state.time, "xs": cells["position_x"], "ys": cells["position_y"]}
