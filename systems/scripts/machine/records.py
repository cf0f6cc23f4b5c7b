"""The machine's instructions, and the arrays that it works on.

Every value is a float. A flag is 0 or 1, an enum's value its place, and a text its number among
the machine's words. A list is where it starts in the pool: its length, and then its items.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecs_keep.runtime.arrays import Floats, Floats2, Ints, Ints2

ROW_BITS = 22
"""A node is its entity, shifted by this much, and its row of the transforms."""
NOBODY, GONE = 0.0, -1.0
"""`GONE` is a node that was dead already when the machine was told of it."""

MAX_WORDS = 1024
SCRATCH = 8192
"""So much of the pool is for the lists that one turn makes."""

THIS, NOW, DT = range(3)
"""The first registers."""

WIDTH = 8
"""An instruction is `op, to, a, b, ...`, mostly registers. A Vec2 goes in `to` and the next."""
HAND_OVER, END, JUMP, CALL, RETURN, COUNT = range(6)
IF, UNLESS, UNLESS_LESS, UNLESS_AT_MOST, UNLESS_EQUAL, UNLESS_SAME = range(6, 12)
JUMPS = (JUMP, IF, UNLESS, UNLESS_LESS, UNLESS_AT_MOST, UNLESS_EQUAL, UNLESS_SAME)
"""These go to `to`."""
MOVE, MOVE_PAIR, KEEP_NODE, LENGTH, ITEM, ITEM_PAIR = range(12, 18)
ADD, SUBTRACT, MULTIPLY, DIVIDE, NEGATE, ABS, SQRT, HYPOT = range(18, 26)
SIN, COS, TAN, ATAN2, POW, FLOOR, ROUND, TRUNCATE = range(26, 34)
WRAP, WHOLE_PRODUCT, QUOTIENT, REMAINDER = range(34, 38)
ALIVE, POSITION, ROTATION, FIELD, VIEW = range(38, 43)
NEAREST, NEAREST_SEEN, WITHIN, CAN_SEE = range(43, 47)
ORDER, NEED_ALIVE = range(47, 49)
HYPOT_AGAINST = 49
"""A length that is only to be compared with its third operand, so is exact only if that is near."""

TRANSLATE, MOVE_TO, SET_ROTATION, FIRST_OTHER = range(4)
"""The kinds of order that a kernel applies. The others are Python's."""
KIND, SITE, GIVER, ARGUMENTS = range(4)
"""The columns of an order. `SITE` is the call that gave it, and `GIVER` the seat."""
MAX_ARGUMENTS = WIDTH - 3

TURN, ROUTINE, NODE, BASE = range(4)
"""The columns of a seat. `BASE` is where its fields start in the memory."""
IDLE = 0
"""The routine of a seat that has nothing to run, or that is out in Python."""
TURNED_AWAY = 1
"""That of a seat that was given a value which the machine cannot hold. It hands over at once."""
ENTRY, FIELDS, FIELD_COUNT, RUNS = range(4)
"""The columns of a routine. A turn works on a copy of the fields, from the register `FIELDS` on."""

PLACE, NEXT_TURN, WANTED, ORDERS, OTHER_ORDERS, NOTED = range(6)
"""The machine's progress: its place in the agenda, the turn there, what it stopped for, and how
many orders, orders for Python, and noted seats or rows there are."""
REACHED, HANDED_OVER, WANTS_ANSWER, WANTS_ROOM = range(4)
"""Why it stopped."""
LAST_TURN = 2**63 - 1


class Image(NamedTuple):
    code: NDArray[np.uint32]
    """Its instructions end to end. A jump names an index of this."""
    registers: Floats
    routines: Ints2
    pool: Floats


class Seating(NamedTuple):
    seats: Ints2
    agenda: Ints
    """The seats in use, in turn."""
    memory: Floats
    bases: Ints2
    """By class and row of the transforms: where that component's fields start, or -1."""


class Answers(NamedTuple):
    """What the machine may ask about the world, beside the transforms and the walls."""

    entities: Ints
    """By row of the transforms."""
    trees: Floats2
    spans: Ints2
    """By word: where the tree of that group starts and ends."""
    views: Floats2
    """By view and row: a number that cannot change while scripts run, or NaN for a fault."""
    marks: Ints
    """By word, and then from `MAX_WORDS` on by view:
    0 if it is not there, 1 if it is, and 2 once it has been used."""
    found: Ints


class Output(NamedTuple):
    progress: Ints
    orders: Floats2
    noted: Ints
    """The seats in which a field has a new node, or the watched rows that have moved."""
