"""Assembles a component's functions. What the machine cannot do becomes a handover."""

import math
from collections.abc import Callable, Hashable
from typing import Any

from ecs_keep.components.agents import NavAgent
from ecs_keep.core import Vec2, fields_of
from ecs_keep.core.columns import ColumnComponent
from ecs_keep.rgs_compiler import ir, typed_tree
from ecs_keep.rgs_compiler.types import ANY, F32, NODE, STR, VEC2, Access, Field, Signature
from ecs_keep.systems.scripts.behaviours import Linked
from ecs_keep.systems.scripts.classes import origin_of
from ecs_keep.systems.scripts.loader import Loader
from ecs_keep.systems.scripts.machine import records as m
from ecs_keep.systems.scripts.machine.assembly import Assembly, Handover, Plan, Procedure, Site
from ecs_keep.systems.scripts.machine.expressions import Expressions, Label, UnfitError
from ecs_keep.systems.scripts.machine.optimizer import optimized

MAX_DEPTH = 32

_NUMBERS = (float, int, bool, Vec2)
_MOVES = {"translate": m.TRANSLATE, "move_to": m.MOVE_TO, "set_rotation": m.SET_ROTATION}
# For each question: its instruction, and the operands. A number is the index of an argument's
# lane, with the default to use if that was left out.
_ITSELF = (-1, None)
_QUESTIONS: dict[str, tuple[int, *tuple[tuple[int, object], ...]]] = {
    "alive": (m.ALIVE, (0, None)),
    "position": (m.POSITION, _ITSELF),
    "position_of": (m.POSITION, (0, None)),
    "rotation": (m.ROTATION, _ITSELF),
    "rotation_of": (m.ROTATION, (0, None)),
    "nearest": (m.NEAREST, (0, None), (1, math.inf)),
    "nearest_seen": (m.NEAREST_SEEN, (0, None), (2, math.inf), (1, 1)),
    "within": (m.WITHIN, (0, None), (1, None)),
    "can_see": (m.CAN_SEE, (0, None), (1, None), (2, 1)),
    # Python takes the turn of an actor that hears anything, so here there is only silence.
    **dict.fromkeys(("heard", "heard_from", "heard_value"), (m.MOVE, (1, 0))),
    "heard_at": (m.POSITION, _ITSELF),
}


class Assembler:
    """For one class. `find_class` gives the class that a `Shape`'s key stands for."""

    def __init__(
        self, assembly: Assembly, plan: Plan, linked: Linked, find_class: Callable[[Hashable], Any]
    ) -> None:
        self.assembly, self.plan, self.linked, self.find_class = assembly, plan, linked, find_class
        self.open: list[typed_tree.Function] = []
        self.classes_read: list[type] = []

    def procedure(self, function: typed_tree.Function) -> Procedure:
        if function not in self.plan.procedures:
            if function in self.open or len(self.open) >= MAX_DEPTH:
                raise UnfitError("recursion")
            self.open.append(function)
            writer = _Writer(self, self.linked.program.graphs[function])
            self.plan.procedures[function] = writer.write()
            self.open.pop()
        return self.plan.procedures[function]

    def routine(self, hooks: list[typed_tree.Function]) -> int:
        """Its number, or `IDLE` if one of the hooks can never end in the machine."""
        procedures, assembly = [self.procedure(hook) for hook in hooks], self.assembly
        if not all(one.can_end for one in procedures):
            return m.IDLE
        writer, entry, plan = Expressions(assembly.code), len(assembly.code), self.plan
        assembly.routines.append([entry, plan.first, plan.size, 0])
        for procedure in procedures:
            for parameter in procedure.parameters:
                writer.emit(m.MOVE, parameter, m.DT)
            writer.emit(m.CALL, procedure.entry, procedure.link)
        writer.emit(m.END)
        fields = range(plan.first, plan.first + plan.size)
        if shorter := optimized(assembly.code, entry, fields, assembly.constants):
            assembly.code[entry:] = shorter
        return len(assembly.routines) - 1


def assembler_of(assembly: Assembly, library: Loader, cls: Any) -> Assembler:
    def find_class(key: Any) -> Any:
        return library.class_finder(cls.__origin_script__, key)()

    return Assembler(assembly, assembly.plan(cls), library.behaviours[cls].linked, find_class)


class _Writer(Expressions):
    """Its jumps count from the function's start, until `write` puts that in place."""

    def __init__(self, assembler: Assembler, graph: ir.Graph) -> None:
        super().__init__([])
        self._assembler, self._assembly, self._graph = assembler, assembler.assembly, graph
        self._locals: dict[int, int] = {}
        self._procedure = Procedure(self.new_register(), self.new_register(2))

    def new_register(self, count: int = 1) -> int:
        return self._assembly.new_register(count)

    def constant(self, value: Any) -> int:
        return self._assembly.constant(value)

    def local(self, local: ir.Local) -> int:
        if local.serial not in self._locals:
            self._locals[local.serial] = self.new_register()
        return self._locals[local.serial]

    def field(self, field: Field) -> int:
        plan = self._assembler.plan
        if field.name not in plan.offsets:
            raise UnfitError("a struct, or a list of lists")
        plan.used[field.name] = field
        return plan.first + plan.offsets[field.name]

    def write(self) -> Procedure:
        graph, procedure = self._graph, self._procedure
        self._pair_up()
        procedure.parameters = [self.local(one) for one in graph.parameters]
        labels = {block: Label() for block in graph.blocks}
        starts: dict[ir.Block, int] = {}
        pending = [graph.labels[0]]
        while pending:
            block: ir.Block | None = pending.pop()
            while block and block not in starts:
                starts[block] = len(self.code)
                following = self._block(block, labels)
                pending += following[1:]
                block = following[0] if following else None
                if block and block in starts:
                    self.emit(m.JUMP, labels[block])
        for block, start in starts.items():
            for jump in labels[block].jumps:
                jump[1] = start
        procedure.entry = len(self._assembly.code)
        for instruction in self.code:
            if instruction[0] in m.JUMPS:
                instruction[1] += procedure.entry
        self._assembly.code += self.code
        return procedure

    def _pair_up(self) -> None:
        """Give the lanes of each Vec2 registers that follow each other."""
        steps = (step for block in self._graph.blocks for step in block.code)
        for targets in (step.targets for step in steps if isinstance(step, ir.Assign | ir.Call)):
            if len(targets) == 2 and targets[0].serial not in self._locals:
                first = self.new_register(2)
                self._locals |= {targets[0].serial: first, targets[1].serial: first + 1}

    def _block(self, block: ir.Block, labels: dict[ir.Block, Label]) -> list[ir.Block]:
        """Gives the blocks that it leads to. It runs on into the first."""
        start, line = len(self.code), block.end.line
        try:
            for step in block.code:
                line = step.line
                self._instruction(step)
            line = block.end.line
            return self._end(block.end, labels)
        except UnfitError as unfit:
            del self.code[start:]
            self.emit(m.HAND_OVER)
            if unfit.args:
                place = self._graph.function.source.file, line
                self._procedure.handovers.append(Handover(place, unfit.args[0]))
            return []

    def _end(self, end: ir.End, labels: dict[ir.Block, Label]) -> list[ir.Block]:
        match end:
            case ir.Jump(target=target):
                return [target]
            case ir.Branch(_, test, yes, no):
                self.unless(test, labels[no])
                return [yes, no]
            case ir.Return(values=values):
                for index, value in enumerate(values):
                    self.assign(self._procedure.results + index, value)
                self.emit(m.RETURN, 0, self._procedure.link)
                self._procedure.can_end = True
                return []
        raise UnfitError("`goto`" if isinstance(end, ir.Goto) else "`await`")

    def _instruction(self, step: ir.Instruction) -> None:
        match step:
            case ir.Assign(_, [target], [value]):
                if target.type == ANY:
                    raise UnfitError("a struct, or a list that changes")
                self.assign(self.local(target), value)
            case ir.Assign(_, [x, _], [value]):
                self.pair(self.local(x), value)
            case ir.Assign(_, [x, _], values):
                self._assign_pair(self.local(x), values, is_safe=x not in ir.locals_in(step))
            case ir.Store(_, field, values):
                self._store(field, values)
            case ir.CountTurn():
                self.emit(m.COUNT)
            case ir.Call(callee=typed_tree.Function() as function):
                self._call_function(step, function)
            case ir.Call(callee=Signature(kind="order") as verb):
                self._order(step, verb)
            case ir.Call(callee=Signature() as verb):
                self._question(step, verb)

    def _assign_pair(self, first: int, values: ir.Lanes, *, is_safe: bool) -> None:
        if is_safe and all(isinstance(value, ir.Apply) for value in values):
            for index, value in enumerate(values):
                self.assign(first + index, value)
        else:
            self.emit(m.MOVE_PAIR, first, *self._registers(values))

    def _store(self, field: Field, values: ir.Lanes) -> None:
        if field.type.item:
            raise UnfitError("a list that changes")
        target = self.field(field)
        if field.type == VEC2:
            self._assign_pair(target, values, is_safe=True)
        elif field.type == NODE:
            self.emit(m.KEEP_NODE, target, *self._registers(values))
        else:
            self.assign(target, values[0])
        self._assembler.plan.written[field.name] = field

    def _registers(self, lanes: ir.Lanes) -> list[int]:
        return [self.value(lane).register for lane in lanes]

    def _arguments(self, call: ir.Call) -> list[int]:
        return self._registers([lane for lanes in call.arguments for lane in lanes])

    def _call_function(self, call: ir.Call, function: typed_tree.Function) -> None:
        given, callee, own = (
            self._arguments(call),
            self._assembler.procedure(function),
            self._procedure,
        )
        if callee.height >= MAX_DEPTH:
            raise UnfitError("calls that are nested deep")
        own.height = max(own.height, callee.height + 1)
        own.handovers = list(dict.fromkeys(own.handovers + callee.handovers))
        if not callee.can_end:
            raise UnfitError
        for parameter, argument in zip(callee.parameters, given, strict=True):
            self.emit(m.MOVE, parameter, argument)
        self.emit(m.COUNT)
        self.emit(m.CALL, callee.entry, callee.link)
        for index, target in enumerate(call.targets):
            self.emit(m.MOVE, self.local(target), callee.results + index)

    def _question(self, call: ir.Call, verb: Signature) -> None:
        if verb.kind == "wait":
            raise UnfitError("`await`")
        name = verb.name if verb.is_built_in else ""
        if not (verb.access or name in (*_QUESTIONS, "is_walking", "in_group")):
            raise UnfitError(f"`{verb.name}`")
        given, to = self._arguments(call), self.local(call.targets[0])
        if verb.access:
            self._access(verb.access, to, given[0])
        elif name == "is_walking":
            self.emit(m.VIEW, to, m.THIS, 0, self._assembly.view("column", NavAgent, "moving"))
        elif name == "in_group":
            if not isinstance(group := call.arguments[1][0], ir.Constant):
                raise UnfitError("`in_group` of a name that is not a constant")
            self.emit(m.VIEW, to, given[0], 0, self._assembly.view("group", group.value))
        else:
            op, *wanted = _QUESTIONS[name]
            lanes = dict(enumerate(given)) | {-1: m.THIS}
            operands = (lanes[at] if at in lanes else self.constant(usual) for at, usual in wanted)
            self.emit(op, to, *operands)
            self._assembly.uses_walls |= op in (m.CAN_SEE, m.NEAREST_SEEN)

    def _access(self, access: Access, to: int, other: int) -> None:
        cls, field, assembly = (
            self._assembler.find_class(access.shape.key),
            access.field,
            self._assembly,
        )
        if field is None:
            self.emit(m.VIEW, to, other, 0, assembly.view("has", cls))
            return
        axes = ("_x", "_y") if field.type == VEC2 else ("",)
        if cls is None:
            raise UnfitError(f"{access.shape.name}, whose script is not loaded")
        if origin_of(cls):
            plan = assembly.plan(cls)
            self._assembler.classes_read.append(cls)
            if field.name in plan.offsets and not field.type.item and field.type != STR:
                for lane in range(len(axes)):
                    self.emit(
                        m.FIELD, to + lane, other, 0, plan.number, plan.offsets[field.name] + lane
                    )
                return
        elif (
            issubclass(cls, ColumnComponent) and fields_of(cls)[field.name].schema.type in _NUMBERS
        ):
            for lane, axis in enumerate(axes):
                view = assembly.view("column", cls, field.name + axis)
                self.emit(m.VIEW, to + lane, other, 0, view)
            return
        raise UnfitError(f"`{access.shape.name}.{field.name}`, which is not a number in columns")

    def _order(self, call: ir.Call, verb: Signature) -> None:
        if call.targets:
            raise UnfitError(f"the result of `{verb.name}`")
        arguments, given, values = [], self._arguments(call), self._assembly.values
        lane = 0
        for parameter, lanes in zip(verb.parameters, call.arguments, strict=False):
            kind = parameter.type
            if kind == ANY or kind.item or kind.struct or len(given) > m.MAX_ARGUMENTS:
                raise UnfitError(f"`{verb.name}`")
            if kind == NODE:
                self.emit(m.NEED_ALIVE, 0, given[lane])
            for part in [F32] * len(lanes) if verb.takes_lanes else [kind]:
                arguments.append((values.decoder(part), m.ARGUMENTS + lane))
                lane += 1 + (part == VEC2)
        linked, sites = self._assembler.linked, self._assembly.sites
        place = self._graph.function.source.file, call.line
        sites.append(Site(linked.verb(verb), arguments, place))
        kind_of_order = _MOVES.get(verb.name, m.FIRST_OTHER) if verb.is_built_in else m.FIRST_OTHER
        self.emit(m.ORDER, (len(sites) - 1) << 2 | kind_of_order, *given, self.constant(0))
