"""Lowers expressions. Calls become instructions, and the lanes that are given have no effects."""

from msgspec.structs import replace

from ecs_keep.core import Vec2
from ecs_keep.rgs_compiler import ir, typed_tree
from ecs_keep.rgs_compiler.lowering import formulas
from ecs_keep.rgs_compiler.lowering.builder import Builder
from ecs_keep.rgs_compiler.lowering.formulas import apply, boxed, joined
from ecs_keep.rgs_compiler.primitives import lane_names
from ecs_keep.rgs_compiler.typed_tree import Expression
from ecs_keep.rgs_compiler.types import ANY, BOOL, F32, VEC2, Signature, Type

# Python's compiler recurses into an expression, so a larger one is cut into statements.
MAX_PIECES = 60
# A frame saves these verbs' arguments too, as it did in release 1.0.
HOLD_ARGUMENTS = ("alive", "nearest", "position_of", "within")

OUTCOME = ir.Given("outcome")


class Expressions(Builder):
    def lower_statement(self, statement: typed_tree.Statement) -> None:
        raise NotImplementedError

    def lower(self, expression: Expression) -> ir.Lanes:
        chain: list[typed_tree.Operation] = []
        while isinstance(expression, typed_tree.Operation) and expression.operands:
            chain.append(expression)
            expression = expression.operands[0]
        if isinstance(expression, typed_tree.Read):
            lanes = self._read(expression, chain[-1] if chain else None)
        else:
            lanes = self._innermost(expression)
        for operation in reversed(chain):
            lanes = self._operation(
                operation, self.in_order(operation, operation.operands, [lanes])
            )
        return lanes

    def test(self, condition: Expression) -> ir.Value:
        """What it needed is not kept for the code that it guards."""
        alive = len(self.alive)
        [test] = self.lower(condition)
        del self.alive[alive:]
        return test

    def in_order(
        self,
        whole: Expression | typed_tree.Goto,
        operands: list[Expression],
        values: list[ir.Lanes],
    ) -> list[ir.Lanes]:
        """Lower the operands that follow `values`, so that none sees the effects of a later one."""
        held = 0
        for operand in operands[len(values) :]:
            kinds = _kinds_in(operand) if values else set()
            if changes := typed_tree.Effect in kinds:
                held = 0
            if changes or typed_tree.Call in kinds:
                for index in range(held, len(values)):
                    values[index] = self.hold(
                        operands[index].type, values[index], locals_too=changes
                    )
                held = len(values)
            values.append(self.lower(operand))
        self.at(whole.span)
        return values

    def call(self, call: typed_tree.Call, result: Type) -> ir.Lanes:
        callee, values = call.callee, self.in_order(call, call.operands, [])
        if isinstance(callee, Signature) and callee.is_built_in:
            if callee.given:
                return [ir.Given(callee.given)]
            if callee.name in HOLD_ARGUMENTS:
                values = [
                    self.hold(one.type, lanes)
                    for one, lanes in zip(call.operands, values, strict=True)
                ]
        targets = self.new_locals(result)
        self.add(ir.Call(self.line, targets, callee, values))
        self.alive += targets
        return [*targets]

    def suspend(self, awaitable: Expression) -> None:
        """What follows is reached with the `outcome`."""
        awaited, request = self._awaited(awaitable)
        self.graph.awaits.append(ir.Await(awaited, self.alive.copy()))
        self.end(ir.Suspend(self.line, len(self.graph.awaits), request))
        self.label(self.block, len(self.graph.awaits))
        self.cuts += 1

    def _innermost(self, expression: Expression) -> ir.Lanes:
        self.at(expression.span)
        match expression:
            case typed_tree.Constant(value=value):
                return [
                    ir.Constant(lane) for lane in (value if isinstance(value, Vec2) else [value])
                ]
            case typed_tree.ListOf(operands=operands):
                items = self.in_order(expression, operands, [])
                return [joined(self.line, ",", [boxed(self.line, item) for item in items])]
            case typed_tree.Logic():
                return [self._logic(expression)]
            case typed_tree.Choice():
                return self._choice(expression)
            case typed_tree.Call():
                return self.call(expression, expression.type)
            case typed_tree.Await(operands=[awaitable]):
                self.suspend(awaitable)
                return self.temporary(expression.type, [OUTCOME])
            case typed_tree.Effect(body=body, operands=results):
                for statement in body:
                    self.lower_statement(statement)
                return self.lower(results[0]) if results else []
        raise AssertionError(expression)

    def _read(self, read: typed_tree.Read, reader: typed_tree.Operation | None) -> ir.Lanes:
        line, place = self.at(read.span), read.place
        if isinstance(place, typed_tree.Variable):
            lanes: ir.Lanes = [*self.variables[place]]
        else:
            lanes = (
                self.temporary(VEC2, [ir.Load(place)]) if place.type == VEC2 else [ir.Load(place)]
            )
        if read.to_change:
            return [apply(line, "own(a)", a=lanes[0])]
        if place.grows and not (reader and _only_looks(reader, place)):
            return [apply(line, "tuple(a)", a=lanes[0])]
        return lanes

    def _operation(self, operation: typed_tree.Operation, values: list[ir.Lanes]) -> ir.Lanes:
        primitive, line = operation.primitive, self.line
        lanes: list[tuple[Type, ir.Value]] = []
        for wanted, operand, value in zip(
            primitive.operands, operation.operands, values, strict=True
        ):
            if wanted == VEC2:
                lanes += [(F32, lane) for lane in value]
            else:
                lanes.append((operand.type, boxed(line, value) if wanted == ANY else value[0]))
        formula = formulas.read(primitive.formula, is_pair=operation.type == VEC2)
        given: dict[str, ir.Value] = {}
        for name, (kind, lane) in zip(lane_names(primitive.operands), lanes, strict=True):
            runs_once = formula.is_plain and formula.names[name] == 1
            is_small = formulas.size_of(lane) <= MAX_PIECES
            given[name] = lane if runs_once and is_small else self._held_lane(kind, lane)
        for name, step in formula.steps:
            [given[name]] = self.temporary(F32, [formulas.applied(line, step, given)])
        results = [formulas.applied(line, result, given) for result in formula.results]
        is_boxed = operation.type == VEC2 and len(results) == 1
        return self.temporary(VEC2, results) if is_boxed else results

    def _held_lane(self, kind: Type, lane: ir.Value) -> ir.Value:
        if kind != VEC2:
            return self.hold(kind, [lane])[0]
        [whole] = self.new_locals(ANY)  # It is used at once, so no frame has to save it.
        self.assign([whole], [lane])
        return whole

    def _logic(self, logic: typed_tree.Logic) -> ir.Value:
        first, *others = logic.operands
        [value] = self.lower(first)
        if not others:
            return value
        branches = []
        for operand in others:
            cuts = self.cuts
            with self.apart() as start:
                [test] = self.lower(operand)
                branches.append((start, self.block, test, self.cuts != cuts))
        if not any(start.code or start is not last for start, last, _, _ in branches):
            tests = [value, *(test for _, _, test, _ in branches)]
            return joined(self.line, "and" if logic.operator == "&&" else "or", tests)
        [result] = self.new_locals(BOOL)
        self.assign([result], [value])
        undecided = apply(self.line, "a" if logic.operator == "&&" else "not a", a=result)
        for start, last, test, is_cut in branches:
            with self.meeting() as join:
                self.end(ir.Branch(self.line, undecided, start, join, join), last)
                self.assign([result], [test])
                self.cuts += is_cut
        self.alive.append(result)
        return result

    def _choice(self, choice: typed_tree.Choice) -> ir.Lanes:
        """The flag is tested before each arm, and set after any `await` in it."""
        results, [undecided] = self.new_locals(choice.type), self.new_locals(BOOL)
        self.assign([undecided], [ir.Constant(True)])
        *arms, otherwise = choice.operands
        for condition, value in zip(arms[::2], arms[1::2], strict=True):
            with self.only_if(undecided):
                test = self.test(condition)
                self.assign([undecided], [ir.Constant(True)])
                with self.only_if(test):
                    self.assign(results, self.lower(value))
                    self.assign([undecided], [ir.Constant(False)])
        with self.only_if(undecided):
            self.assign(results, self.lower(otherwise))
        self.alive += results
        return [*results]

    def _awaited(self, awaitable: Expression) -> tuple[ir.Awaited, ir.Value]:
        """Its description, and the request that starts it."""
        match awaitable:
            case typed_tree.Call(callee=Signature() as verb, operands=operands):
                values, request = self.in_order(awaitable, operands, []), self.new_locals(ANY)
                self.add(ir.Call(self.line, request, verb, values))
                return ir.Awaited("verb", verb.name, self.line), request[0]
            case typed_tree.Call(callee=typed_tree.Function() as function, operands=operands):
                lanes = [lane for value in self.in_order(awaitable, operands, []) for lane in value]
                name = function.name.rpartition(".")[2].rpartition(":")[2]
                called = ir.Awaited("call", name, self.line, callee=function)
                return called, joined(self.line, ",", lanes)
            case typed_tree.Until(operands=[condition, timer]):
                timed, request_of_timer = self._awaited(timer)
                with self.apart() as start:
                    self._answer(self.lower(condition))
                return replace(timed, kind="until", test=self.label(start)), request_of_timer
            case typed_tree.Fork(name=name, operands=operands):
                arms = tuple(self._arm(operand) for operand in operands)
                fork = ir.Awaited(
                    "race" if name == "race" else "all", name, self.at(awaitable.span), arms=arms
                )
                return fork, ir.Constant(None)
        raise AssertionError(awaitable)

    def _arm(self, awaitable: Expression) -> ir.Awaited:
        """Its arguments are worked out only when it starts."""
        with self.apart() as start:
            awaited, request = self._awaited(awaitable)
            self._answer([request])
        return replace(awaited, start=self.label(start), gives_flag=awaitable.type == BOOL)

    def _answer(self, lanes: ir.Lanes) -> None:
        self.block.end = ir.Return(self.line, lanes)


def _kinds_in(expression: Expression) -> set[type]:
    return {type(part) for part in typed_tree.walk(expression)}


def _only_looks(
    reader: typed_tree.Operation, place: typed_tree.Variable | typed_tree.Field
) -> bool:
    """Whether it is done with the list before anything could change that."""
    if not reader.primitive.only_looks:
        return False
    parts = [part for operand in reader.operands[1:] for part in typed_tree.walk(operand)]
    if any(isinstance(part, typed_tree.Effect | typed_tree.Await) for part in parts):
        return False
    callees = (part.callee for part in parts if isinstance(part, typed_tree.Call))
    return isinstance(place, typed_tree.Variable) or all(
        isinstance(one, Signature) for one in callees
    )
