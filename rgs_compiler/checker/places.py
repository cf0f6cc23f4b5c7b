"""Checks changes: to a variable, a field, another node's field, or a part of one of those."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ecs_keep.rgs_compiler import primitives, syntax, typed_tree
from ecs_keep.rgs_compiler.checker.calls import wrong_count
from ecs_keep.rgs_compiler.checker.data import accessing
from ecs_keep.rgs_compiler.checker.scope import Scope, kept, unknown
from ecs_keep.rgs_compiler.checker.values import choose, fitted, operation
from ecs_keep.rgs_compiler.primitives import Primitive
from ecs_keep.rgs_compiler.typed_tree import Block, Constant, Expression, Operation, Read
from ecs_keep.rgs_compiler.types import ANY, NOTHING, UNKNOWN, Access, Field, Signature


@dataclass(slots=True)
class Place:
    """`path` leads from `root` to the part, and `prepare` works out its indexes once."""

    root: Read | typed_tree.Call
    path: list[Operation]
    prepare: Block

    def read(self) -> Expression:
        return self.path[-1] if self.path else self.root

    def assigned(self, scope: Scope, value: Expression, operator: str = "=") -> Block:
        """With any other operator than `=`, the value is that operation on `read()`."""
        root = self.root
        if value.type == UNKNOWN:
            return []
        if isinstance(root, typed_tree.Call):
            if operator == "=":
                return self.ordered(scope, None, [value], operator)
            assert isinstance(value, Operation)
            return self.ordered(scope, value.primitive, value.operands[1:], operator)
        if not self.path:
            return [typed_tree.Assign(root.span, root.place, _in_range(scope, root, value))]
        # The other parts are read last, as working out the value may change them.
        keep, value = kept(value)
        for step in reversed(self.path):
            whole, *keys = step.operands
            assert step.primitive.setter
            operands = [self._own(whole), *keys, value]
            value = operation(scope, root.span, step.primitive.setter, operands)
        return [*self.prepare, keep, typed_tree.Assign(root.span, root.place, value)]

    def changed(self, scope: Scope, change: Primitive, operands: list[Expression]) -> Block:
        """For a list. Its operands, like the indexes, must be worked out already."""
        items = self._own(self.read())
        changed = Operation(items.span, items.type, change, [items, *operands])
        return replace(self, prepare=[]).assigned(scope, changed)

    def ordered(
        self, scope: Scope, change: Primitive | None, operands: list[Expression], operator: str = ""
    ) -> Block:
        """The order that changes another node's field."""
        assert isinstance(self.root, typed_tree.Call)
        access = _access(self.root)
        assert access
        steps = tuple(step.primitive for step in self.path)
        operator = "" if steps else operator
        access = replace(access, change=partial(_changed, steps, change), operator=operator)
        keys = [key for step in self.path for key in step.operands[1:]]
        order = accessing(
            scope, self.root.span, access, NOTHING, [*self.root.operands, *keys, *operands]
        )
        return [*self.prepare, typed_tree.Evaluate(order)]

    def _own(self, whole: Expression) -> Expression:
        if whole is not self.root or not isinstance(whole, Read) or not whole.type.item:
            return whole
        whole.place.grows = True
        return Read(whole.span, whole.type, whole.place, to_change=True)


def place_of(scope: Scope, target: Expression, written: syntax.Expression | None) -> Place | None:
    """What the expression reads, if that can be changed. It is a mistake if not."""
    root, path = target, []
    while isinstance(root, Operation) and root.primitive.setter:
        path.append(root)
        root = root.operands[0]
    path.reverse()
    if target.type == UNKNOWN:
        return None
    access = _access(root)
    field = access.field if access else root.place if isinstance(root, Read) else None
    if field is None:
        is_const = isinstance(root, Constant) and isinstance(
            getattr(written, "first", written), syntax.Name
        )
        verb = "assigned to" if written else "changed"
        hint = "a variable, a field, or a part of one can"
        scope.mistake(target.span, f"{'a const' if is_const else 'this'} cannot be {verb}", hint)
        return None
    if isinstance(field, Field) and not field.is_assignable:
        scope.mistake(target.span, f"`{field.name}` is read-only", "change state with `goto`")
        return None
    if scope.is_replayed and isinstance(field, typed_tree.Variable):
        hint = "do it before the `await`"
        scope.mistake(target.span, f"`{field.name}` cannot change in {scope.cannot_wait}", hint)
    prepare: Block = []
    for step in path if not access else ():
        for index, key in enumerate(step.operands[1:], 1):
            if not isinstance(key, Constant):
                keep, step.operands[index] = kept(key)
                prepare.append(keep)
    assert isinstance(root, Read | typed_tree.Call)
    return Place(root, path, prepare)


def list_change(
    scope: Scope, items: Expression, call: syntax.Call, given: list[Expression]
) -> Expression:
    """`push`, `pop`, `remove_at` or `clear`."""
    name, span, item = call.name.text, items.span.to(call.span), items.type.item
    change = primitives.changes(items.type)[name]
    scope.look_up(call.name, {name: [change]})
    assert item
    wanted = [item if kind == ANY else kind for kind in change.operands[1:]]
    if len(given) != len(wanted):
        hint = f"it is `{name}({', '.join(map(str, wanted))})`"
        return scope.mistake(span, wrong_count(name, [len(wanted)], len(given)), hint)
    operands = [fitted(scope, *pair) for pair in zip(given, wanted, strict=True)]
    place = place_of(scope, items, None)
    if place is None or any(operand.type == UNKNOWN for operand in operands):
        return unknown(span)
    if not isinstance(place.root, Read):
        return typed_tree.Effect(span, NOTHING, place.ordered(scope, change, operands), [])
    body = place.prepare.copy()
    for index, operand in enumerate(operands):
        keep, operands[index] = kept(operand)
        body.append(keep)
    results: list[Expression] = []
    if name in ("pop", "remove_at"):
        taking = primitives.last_item if name == "pop" else primitives.indexing
        keep, taken = kept(Operation(span, item, taking(items.type, item), [items, *operands]))
        body.append(keep)
        results.append(taken)
    body += place.changed(scope, change, operands)
    return typed_tree.Effect(span, item if results else NOTHING, body, results)


def _access(root: Expression) -> Access | None:
    match root:
        case typed_tree.Call(callee=Signature(access=access)):
            return access
    return None


def _in_range(scope: Scope, target: Read, value: Expression) -> Expression:
    if not isinstance(target.place, Field) or not target.place.range:
        return value
    ends = [Constant(value.span, target.type, end) for end in target.place.range]
    return choose(scope, value.span, primitives.FUNCTIONS["clamp"], [value, *ends]) or value


def _changed(
    steps: Sequence[Primitive], change: Callable[..., object] | None, old: object, *given: object
) -> object:
    """A field's new value. `given` is the path's indexes and names, and then the operands."""
    if not steps:
        return change(old, *given) if change else given[0]
    count, setter = len(steps[0].operands) - 1, steps[0].setter
    assert setter
    part = _changed(steps[1:], change, steps[0](old, *given[:count]), *given[count:])
    return setter(old, *given[:count], part)
