"""Rewrites a routine in fewer instructions.

It inlines the calls, propagates copies, threads jumps whose outcome is known, and drops the moves
that nothing reads any more. No sum is changed or moved, so neither is any result.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias

from ecs_keep.systems.scripts.machine import records as m

MAX_INLINED = 300
"""In instructions. The passes take more than linear time, and inlining may multiply code."""
_ROUNDS = 3

_PAIRS = (m.MOVE_PAIR, m.ITEM_PAIR, m.POSITION)
_NO_RESULT = (*m.JUMPS, m.HAND_OVER, m.END, m.COUNT, m.ORDER, m.NEED_ALIVE)
_READS = {m.HYPOT_AGAINST: 3, m.CAN_SEE: 3, m.NEAREST_SEEN: 3, m.ORDER: m.MAX_ARGUMENTS}
"""How many of an instruction's operands are registers that it reads, if not two."""

Code: TypeAlias = list[list[int]]
Copies: TypeAlias = dict[int, int]
"""For a register, another that is known to hold the same."""


class _TooLongError(Exception):
    pass


@dataclass(slots=True, eq=False)
class _Step:
    """An instruction in a control-flow graph. A `JUMP` is one that does nothing."""

    op: int
    to: int
    operands: list[int]
    exits: list["_Step"]
    """What follows it, and then for a branch where that leads."""

    @property
    def reads(self) -> list[int]:
        return self.operands[: _READS.get(self.op, 2)]

    @property
    def writes(self) -> range:
        count = 0 if self.op in _NO_RESULT else 2 if self.op in _PAIRS else 1
        return range(self.to, self.to + count)

    @property
    def is_move(self) -> bool:
        return self.op in (m.MOVE, m.MOVE_PAIR)


def optimized(code: Code, entry: int, fields: range, constants: Mapping[int, float]) -> Code | None:
    """The routine at `entry`, to stand in its place. None if it is too long.

    Of the registers that it writes, only `fields` outlast the turn.
    """
    try:
        start = _Step(m.JUMP, 0, [], [_inline(code, entry, [], [])])
    except _TooLongError:
        return None
    for _ in range(_ROUNDS):
        _propagate(start, constants)
        _drop_dead_moves(start, fields)
    return _laid_out(start, entry)


def _inline(code: Code, entry: int, after: list[_Step], made: list[_Step]) -> _Step:
    """A graph of the procedure at `entry`, which returns to `after`."""
    steps: dict[int, _Step] = {}
    pending: list[int] = []

    def step_at(at: int) -> _Step:
        if at not in steps:
            made.append(steps.setdefault(at, _Step(code[at][0], code[at][1], code[at][2:], [])))
            pending.append(at)
        return steps[at]

    first = step_at(entry)
    for at in pending:
        if len(made) > MAX_INLINED:
            raise _TooLongError
        step = steps[at]
        if step.op == m.CALL:
            step.op, step.exits = m.JUMP, [_inline(code, step.to, [step_at(at + 1)], made)]
        elif step.op == m.RETURN:
            step.op, step.exits = m.JUMP, [*after]
        elif step.op == m.JUMP:
            step.exits = [step_at(step.to)]
        elif step.op in m.JUMPS:
            step.exits = [step_at(at + 1), step_at(step.to)]
        elif step.op not in (m.END, m.HAND_OVER):
            step.exits = [step_at(at + 1)]
    return first


def _reached(start: _Step) -> list[_Step]:
    """Depth first, so that each comes straight before what follows it, where it can."""
    found: dict[_Step, None] = {}
    pending = [start]
    while pending:
        if (step := pending.pop()) not in found:
            found[step] = None
            pending += reversed(step.exits)
    return list(found)


def _propagate(start: _Step, constants: Mapping[int, float]) -> None:
    known: dict[_Step, Copies] = {start: {}}
    pending = [start]
    for step in pending:
        after = _copies_after(step, known[step])
        for following in step.exits:
            both = dict(after.items() & known.get(following, after).items())
            if both != known.get(following):
                known[following] = both
                pending.append(following)
    for step, copies in known.items():
        step.operands[: len(step.reads)] = (copies.get(each, each) for each in step.reads)
    for step, copies in known.items():
        after = _copies_after(step, copies)
        step.exits = [_short_cut(each, after, constants) for each in step.exits]


def _copies_after(step: _Step, before: Copies) -> Copies:
    written = step.writes
    after = {to: source for to, source in before.items() if to not in written}
    if step.is_move:
        after |= zip(written, (before.get(each, each) for each in step.reads), strict=False)
    return {to: source for to, source in after.items() if source not in written}


def _short_cut(step: _Step, copies: Copies, constants: Mapping[int, float]) -> _Step:
    """Where to go instead, for one who comes to a step knowing so much."""
    passed = set()
    while step not in passed:
        passed.add(step)
        source = copies.get(step.operands[0], step.operands[0])
        if step.op == m.JUMP:
            step = step.exits[0]
        elif step.op in (m.IF, m.UNLESS) and source in constants:
            step = step.exits[bool(constants[source]) == (step.op == m.IF)]
        elif step.op == m.MOVE and source != step.operands[0]:
            return replace(step, operands=[source, *step.operands[1:]], exits=[*step.exits])
    return step


def _drop_dead_moves(start: _Step, fields: range) -> None:
    steps = _reached(start)[::-1]
    live: dict[_Step, set[int]] = {step: set() for step in steps}
    is_settled = False
    while not is_settled:
        is_settled = True
        for step in steps:
            needed = set[int]().union(*map(live.__getitem__, step.exits))
            if _is_needed(step, needed, fields):
                needed = needed.difference(step.writes).union(step.reads)
            is_settled &= needed == live[step]
            live[step] = needed
    for step in steps:
        if step.exits and not _is_needed(step, live[step.exits[0]], fields):
            step.op = m.JUMP


def _is_needed(step: _Step, live: set[int], fields: range) -> bool:
    if step.is_move:
        return any(each in live or each in fields for each in step.writes)
    return step.op != m.JUMP


def _laid_out(start: _Step, entry: int) -> Code:
    for step in _reached(start):
        step.exits = [_short_cut(each, {}, {}) for each in step.exits]
    lines = list(_lines(_reached(start.exits[0])))
    places = {step: place for place, (step, _) in enumerate(lines, entry)}
    return [
        [step.op, places[target] if target else step.to, *step.operands] for step, target in lines
    ]


def _lines(steps: list[_Step]) -> Iterator[tuple[_Step, _Step | None]]:
    """Each instruction, with the one that it may jump to."""
    for step, below in zip(steps, [*steps[1:], None], strict=True):
        yield step, step.exits[-1] if step.op in m.JUMPS else None
        if step.exits and step.exits[0] is not below:
            yield _Step(m.JUMP, 0, [0] * (m.WIDTH - 2), []), step.exits[0]
