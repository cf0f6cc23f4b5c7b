"""The interpreter. Each instruction gives the very bits that Python would, or hands over."""

import math

import numpy as np
from numpy.typing import NDArray

from ecs_keep.runtime.arrays import Floats, Ints
from ecs_keep.runtime.jit import inlined, kernel, subkernel
from ecs_keep.systems.physics.kernels.rays import is_clear, nearest_seen
from ecs_keep.systems.physics.records import Walls
from ecs_keep.systems.scripts.machine import records as m
from ecs_keep.systems.scripts.machine.records import Answers, Image, Output, Seating
from ecs_keep.systems.spatial import records as spatial
from ecs_keep.systems.spatial.kernels.arithmetic import hypot
from ecs_keep.systems.spatial.kernels.points import nearest_leaf, within
from ecs_keep.systems.spatial.kernels.transforms import placement, world_position
from ecs_keep.systems.spatial.records import Transforms

# Loop turns and calls in one turn. It is well below the language's limits, which Python enforces.
_FUEL = 100_000
_ONE = np.uint32(1)
_ROW_MASK = (1 << m.ROW_BITS) - 1


@kernel
def run(
    image: Image,
    seating: Seating,
    answers: Answers,
    transforms: Transforms,
    walls: Walls,
    output: Output,
    after: int,
    before: int,
) -> int:
    """Take the turns between those two, from where it last stopped, and say why it stops now."""
    return _run(image, seating, answers, transforms, walls, output, after, before)


@subkernel
def _run(
    image: Image,
    seating: Seating,
    answers: Answers,
    transforms: Transforms,
    walls: Walls,
    output: Output,
    after: int,
    before: int,
) -> int:
    progress, r, memory = output.progress, image.registers, seating.memory
    progress[m.NOTED] = 0
    for place in range(progress[m.PLACE], len(seating.agenda)):
        seat = seating.agenda[place]
        turn, routine = seating.seats[seat, m.TURN], seating.seats[seat, m.ROUTINE]
        if routine == m.IDLE or turn <= after:
            continue
        progress[m.PLACE], progress[m.NEXT_TURN] = place, turn
        if turn >= before:
            return m.REACHED
        r[m.THIS] = seating.seats[seat, m.NODE]
        if _row(answers.entities, r[m.THIS]) < 0:
            return m.HANDED_OVER
        base, first = seating.seats[seat, m.BASE], image.routines[routine, m.FIELDS]
        count = image.routines[routine, m.FIELD_COUNT]
        _copy(memory, base, r, first, count)
        orders, others, noted = progress[m.ORDERS], progress[m.OTHER_ORDERS], progress[m.NOTED]
        reason = _interpret(image, seating, answers, transforms, walls, output, seat)
        if reason != m.REACHED:
            progress[m.ORDERS], progress[m.OTHER_ORDERS], progress[m.NOTED] = orders, others, noted
            return reason
        _copy(r, first, memory, base, count)
        image.routines[routine, m.RUNS] += 1
    progress[m.PLACE], progress[m.NEXT_TURN] = len(seating.agenda), m.LAST_TURN
    return m.REACHED


@inlined
def _interpret(
    image: Image,
    seating: Seating,
    answers: Answers,
    transforms: Transforms,
    walls: Walls,
    output: Output,
    seat: int,
) -> int:
    code, r, pool, progress = image.code, image.registers, image.pool, output.progress
    routine, own_row = seating.seats[seat, m.ROUTINE], int(r[m.THIS]) & _ROW_MASK
    following, fuel, scratch = np.uint64(image.routines[routine, m.ENTRY]), _FUEL, 0
    first_noted = progress[m.NOTED]
    while True:
        at = following
        following = at + np.uint64(m.WIDTH)
        op, to, a, b = code[at], _part(code, at, 1), r[_part(code, at, 2)], r[_part(code, at, 3)]
        if op == m.MOVE:
            r[to] = a
        elif op == m.MOVE_PAIR:
            r[to], r[to + _ONE] = a, b
        elif op == m.ADD:
            r[to] = a + b
        elif op == m.SUBTRACT:
            r[to] = a - b
        elif op == m.MULTIPLY:
            r[to] = a * b
        elif op == m.DIVIDE:
            if b == 0:
                break
            r[to] = a / b
        elif op == m.NEGATE:
            r[to] = -a
        elif op == m.ABS:
            r[to] = abs(a)
        elif op == m.JUMP:
            following = np.uint64(to)
        elif op == m.IF:
            if a != 0:
                following = _branch(progress, to)
        elif op == m.UNLESS:
            if a == 0:
                following = _branch(progress, to)
        elif op == m.UNLESS_LESS:
            if not a < b:
                following = _branch(progress, to)
        elif op == m.UNLESS_AT_MOST:
            if not a <= b:
                following = _branch(progress, to)
        elif op == m.UNLESS_EQUAL:
            if a != b:
                following = _branch(progress, to)
        elif op == m.UNLESS_SAME:
            if min(a, b) == m.GONE and max(a, b) != m.NOBODY:
                break
            if a != b:
                following = _branch(progress, to)
        elif op == m.CALL:
            r[_part(code, at, 2)] = following
            following = np.uint64(to)
        elif op == m.RETURN:
            following = np.uint64(int(a))
        elif op == m.END:
            return m.REACHED
        elif op == m.COUNT:
            fuel -= 1
            if fuel < 0:
                break
        elif op == m.HYPOT:
            r[to] = hypot(a, b)
            if not math.isfinite(r[to]):
                break
        elif op == m.HYPOT_AGAINST:
            length = math.sqrt(a * a + b * b)
            if not (
                1e-100 < length < 1e100 and abs(length - r[_part(code, at, 4)]) > length / 2**40
            ):
                length = hypot(a, b)
                if not math.isfinite(length):
                    break
            r[to] = length
        elif op == m.SIN or op == m.COS:
            last = _part(code, at, 4)  # The last angle, and its answer. Many turn by the same.
            if a != r[last] or a == 0:
                if math.isinf(a):
                    break
                r[last], r[last + _ONE] = a, math.sin(a) if op == m.SIN else math.cos(a)
            r[to] = r[last + _ONE]
        elif op == m.WRAP:
            r[to] = _wrapped(int(a))
        elif op == m.WHOLE_PRODUCT:
            r[to] = _wrapped(int(a) * int(b))
        elif op == m.LENGTH:
            r[to] = pool[int(a)]
        elif op == m.ITEM:
            if not 0 <= b < pool[int(a)]:
                break
            r[to] = pool[int(a + b) + 1]
        elif op == m.ITEM_PAIR:
            if not 0 <= b < pool[int(a)]:
                break
            r[to], r[to + _ONE] = pool[int(a + 2 * b) + 1], pool[int(a + 2 * b) + 2]
        elif op == m.ALIVE:
            r[to] = _row(answers.entities, a) >= 0
        elif op == m.NEED_ALIVE:
            if a != m.NOBODY and _row(answers.entities, a) < 0:
                break
        elif op == m.KEEP_NODE:
            if a != r[to] or a == m.GONE:
                if a != m.NOBODY and _row(answers.entities, a) < 0:
                    break
                r[to], output.noted[first_noted], progress[m.NOTED] = a, seat, first_noted + 1
        elif op == m.POSITION:
            row = _row(answers.entities, a)
            r[to], r[to + _ONE] = world_position(transforms, row) if row >= 0 else (0.0, 0.0)
        elif op == m.ROTATION:
            row = _row(answers.entities, a)
            r[to] = placement(transforms, row)[2] if row >= 0 else 0.0
        elif op == m.FIELD:
            row, kind, offset = _row(answers.entities, a), _part(code, at, 4), _part(code, at, 5)
            base = seating.bases[kind, row] if row >= 0 else 0
            if base < 0:
                break
            if row < 0:
                r[to] = 0.0
            elif base == seating.seats[seat, m.BASE]:
                r[to] = r[image.routines[routine, m.FIELDS] + offset]
            else:
                r[to] = seating.memory[base + offset]
        elif op == m.VIEW:
            if not _is_ready(answers, progress, m.MAX_WORDS + int(_part(code, at, 4))):
                return m.WANTS_ANSWER
            row = _row(answers.entities, a)
            r[to] = answers.views[_part(code, at, 4), row] if row >= 0 else 0.0
            if math.isnan(r[to]):
                break
        elif op == m.ORDER:
            count, kind = progress[m.ORDERS], to & 3
            if count == len(output.orders):
                return m.WANTS_ROOM
            order = output.orders[count]
            order[m.KIND], order[m.SITE], order[m.GIVER] = kind, to >> 2, seat
            order[m.ARGUMENTS], order[m.ARGUMENTS + 1] = a, b
            if kind == m.FIRST_OTHER:
                for index in range(2, m.MAX_ARGUMENTS):
                    order[m.ARGUMENTS + index] = r[_part(code, at, 2 + index)]
                progress[m.OTHER_ORDERS] += 1
            progress[m.ORDERS] = count + 1
        elif op == m.CAN_SEE:
            x, y = world_position(transforms, own_row)
            if not math.isfinite(a + b + x + y):
                break
            r[to] = is_clear(walls, x, y, a, b, int(r[_part(code, at, 4)]), own_row)
        elif op == m.NEAREST or op == m.NEAREST_SEEN or op == m.WITHIN:
            if not _is_ready(answers, progress, int(a)):
                return m.WANTS_ANSWER
            tree = answers.trees[answers.spans[int(a), 0] : answers.spans[int(a), 1]]
            x, y = world_position(transforms, own_row)
            if math.isnan(b) or not math.isfinite(x + y):
                break
            if op == m.WITHIN:
                count = within(tree, x, y, own_row, b, answers.found)
                if scratch + count >= m.SCRATCH:
                    break
                r[to], pool[scratch] = scratch, count
                for index in range(count):
                    pool[scratch + 1 + index] = _node(answers.entities, answers.found[index])
                scratch += 1 + count
                continue
            if op == m.NEAREST_SEEN:
                row = nearest_seen(walls, tree, x, y, own_row, int(r[_part(code, at, 4)]), b)
            elif len(tree) == 2 and b == math.inf:  # A group of one needs no measuring.
                row = int(tree[1, spatial.ITEM])
                row = row if row >= 0 and row != own_row and transforms.shown[row] else -1
            else:
                leaf, _ = nearest_leaf(tree, x, y, own_row, b)
                row = int(tree[leaf, spatial.ITEM]) if leaf else -1
            r[to] = _node(answers.entities, row) if row >= 0 else m.NOBODY
        elif op == m.HAND_OVER:
            break
        else:
            r[to] = _rarer_sum(op, a, b)
            if math.isnan(r[to]):
                break
    return m.HANDED_OVER


@subkernel
def _rarer_sum(op: int, a: float, b: float) -> float:
    """NaN wherever Python might raise."""
    if not (math.isfinite(a) and math.isfinite(b)):
        return math.nan
    if op == m.SQRT:
        return math.sqrt(a)
    if op == m.ATAN2:
        return math.atan2(a, b)
    if op == m.TAN:
        return math.tan(a)
    if op == m.FLOOR:
        return float(np.floor(a)) + 0.0
    whole = float(np.trunc(a))
    if op == m.ROUND:
        return whole + math.copysign(1.0, a) if abs(a - whole) >= 0.5 else whole
    if op == m.TRUNCATE:
        return min(max(whole, -(2.0**31)), 2.0**31 - 1) + 0.0
    if op == m.POW:
        power = float(np.power(a, b))
        return power if math.isfinite(power) else math.nan
    if b == 0:
        return math.nan
    if op == m.QUOTIENT:
        return float(np.trunc(a / b))
    return -(-a % abs(b)) if a < 0 else a % abs(b)


@inlined
def _part(code: NDArray[np.uint32], at: np.uint64, index: int) -> np.uint32:
    """Unsigned indexes spare the test for a negative one."""
    part: np.uint32 = code[at + np.uint64(index)]
    return part


@inlined
def _branch(progress: Ints, to: np.uint32) -> np.uint64:
    """Without a store, LLVM picks the next address with no branch, and all after it must wait."""
    progress[m.WANTED] = 0
    return np.uint64(to)


@inlined
def _wrapped(number: int) -> int:
    return (number + 0x8000_0000 & 0xFFFF_FFFF) - 0x8000_0000


@inlined
def _row(entities: Ints, node: float) -> int:
    """Of the transforms, or -1 for nobody and the dead."""
    row = int(node) & _ROW_MASK
    return row if node > 0 and entities[row] == int(node) >> m.ROW_BITS else -1


@inlined
def _node(entities: Ints, row: int) -> float:
    return float(entities[row] << m.ROW_BITS | row)


@inlined
def _is_ready(answers: Answers, progress: Ints, mark: int) -> bool:
    if answers.marks[mark] == 0:
        progress[m.WANTED] = mark
        return False
    answers.marks[mark] = 2
    return True


@inlined
def _copy(source: Floats, start: int, target: Floats, first: int, count: int) -> None:
    for index in range(count):
        target[np.uint64(first + index)] = source[np.uint64(start + index)]


@kernel
def move(
    seating: Seating, entities: Ints, transforms: Transforms, output: Output, start: int, end: int
) -> int:
    """Apply the orders from `start` on, and give the first that is left to Python, or `end`."""
    return _move(seating, entities, transforms, output, start, end)


@subkernel
def _move(
    seating: Seating, entities: Ints, transforms: Transforms, output: Output, start: int, end: int
) -> int:
    orders, progress = output.orders, output.progress
    progress[m.NOTED] = 0
    for index in range(start, end):
        row = _row(entities, float(seating.seats[int(orders[index, m.GIVER]), m.NODE]))
        kind, x, y = (
            orders[index, m.KIND],
            orders[index, m.ARGUMENTS],
            orders[index, m.ARGUMENTS + 1],
        )
        if row < 0 or transforms.parent[row] >= 0 or progress[m.NOTED] == len(output.noted):
            return index
        if kind == m.TRANSLATE:
            x, y = transforms.position_x[row] + x, transforms.position_y[row] + y
        if not math.isfinite(x + y):
            return index
        if kind == m.SET_ROTATION:
            transforms.rotation[row] = x
        else:
            transforms.position_x[row], transforms.position_y[row] = x, y
        if transforms.watched[row]:
            output.noted[progress[m.NOTED]] = row
            progress[m.NOTED] += 1
    return end
