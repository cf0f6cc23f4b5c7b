"""Checks structs, and the components of other nodes."""

from collections.abc import Mapping

from ecs_keep.rgs_compiler import primitives, syntax, typed_tree
from ecs_keep.rgs_compiler.checker.scope import Scope, unknown
from ecs_keep.rgs_compiler.checker.values import fitted, operation
from ecs_keep.rgs_compiler.diagnostics import Span, listed, near_name
from ecs_keep.rgs_compiler.typed_tree import Constant, Expression
from ecs_keep.rgs_compiler.types import (
    ANY,
    BOOL,
    NODE,
    NOTHING,
    STR,
    UNKNOWN,
    Access,
    Field,
    Parameter,
    Shape,
    Signature,
    Type,
)

_COMPONENT = Type("Component")
NODE_METHODS = {
    "has": Signature(
        "has",
        (Parameter("component", _COMPONENT),),
        BOOL,
        "question",
        doc="Whether that node is alive, and has the component.",
    )
}


class ComponentOf(Expression):
    """`other.Guard`, which is no value until a field's name follows."""

    node: Expression
    shape: Shape


def state_field(state: str, name: str) -> str:
    """What the component calls a field or parameter of its state."""
    return f"{state}__{name}"


def as_value(scope: Scope, value: Expression) -> Expression:
    if not isinstance(value, ComponentOf):
        return value
    name, field = value.shape.name, next(iter(value.shape.members), "field")
    hint = f"name a field, as in `.{name}.{field}`, or ask `.has({name})`"
    return scope.mistake(value.span, "a component is not a value", hint)


def component_of(scope: Scope, node: Expression, name: syntax.Name) -> Expression:
    if shape := scope.look_up(name, scope.components):
        return ComponentOf(node.span.to(name.span), _COMPONENT, node, shape)
    if name.text[0].isupper():
        return _unknown_component(scope, name)
    hint = "ask about another node with a verb, such as `position_of(n)`, or `n.Component.field`"
    owners = [one for one, shape in scope.components.items() if name.text in shape.members]
    if owners and f"{name.text}_of" not in scope.functions:
        hint = f"name its component too, as in `.{owners[-1]}.{name.text}`"
    return scope.mistake(name.span, f"Node has no part `{name.text}`", hint)


def field_of(scope: Scope, component: ComponentOf, name: syntax.Name) -> Expression:
    shape = component.shape
    field = scope.look_up(name, shape.members)
    if field is None:
        return _unknown_field(scope, shape.name, shape.members, name)
    if field.type == NOTHING:
        hint = "scripts know numbers, flags, text, Vec2s, nodes, enums, and lists of those"
        return scope.mistake(
            name.span, f"a script has no type for `{shape.name}.{name.text}`", hint
        )
    span = component.span.to(name.span)
    return accessing(scope, span, Access(shape, field), field.type, [component.node])


def has(scope: Scope, node: Expression, call: syntax.Call) -> Expression:
    match call.arguments:
        case [syntax.Name() as name]:
            if shape := scope.look_up(name, scope.components):
                return accessing(scope, node.span.to(call.span), Access(shape), BOOL, [node])
            return _unknown_component(scope, name)
    return scope.mistake(call.span, "`has` takes a component's name", "write it like `.has(Timer)`")


def accessing(
    scope: Scope, span: Span, access: Access, result: Type, operands: list[Expression]
) -> Expression:
    """To the rest of the compiler it is one more verb, which the host makes to measure."""
    name = access.shape.name + (f".{access.field.name}" if access.field else "")
    parameters = (Parameter("other", NODE), *(Parameter("", one.type) for one in operands[1:]))
    verb = Signature(
        name, parameters, result, "order" if access.change else "question", access=access
    )
    call = typed_tree.Call(span, result, verb, operands)
    if scope.function:
        scope.function.calls.append(call)
    return call


def struct_field(scope: Scope, struct: Expression, name: syntax.Name) -> Expression:
    field = scope.look_up(name, struct.type.members)
    if field is None:
        return _unknown_field(scope, struct.type.name, struct.type.members, name)
    operands = [struct, Constant(name.span, STR, name.text)]
    primitive = primitives.struct_field(struct.type, field.type)
    return operation(scope, struct.span.to(name.span), primitive, operands)


def struct_of(scope: Scope, written: syntax.StructOf, given: list[Expression]) -> Expression:
    """A field that is left out takes its default."""
    span, struct = written.span, scope.type_named(written.name)
    if struct == UNKNOWN:
        return unknown(span)
    if not struct.struct:
        return scope.mistake(written.name.span, f"`{struct}` is not a struct")
    values: dict[str, Expression] = {}
    for (name, _), value in zip(written.fields, given, strict=True):
        if (field := scope.look_up(name, struct.members)) is None:
            values[name.text] = _unknown_field(scope, struct.name, struct.members, name)
        elif name.text in values:
            scope.mistake(name.span, f"`{name.text}` is given twice")
        else:
            values[name.text] = fitted(scope, value, field.type)
    if any(value.type == UNKNOWN for value in values.values()):
        return unknown(span)
    constants = tuple(value.value for value in values.values() if isinstance(value, Constant))
    operands = [
        Constant(span, ANY, struct.struct),
        Constant(span, ANY, tuple(values)),
        Constant(span, ANY, constants)
        if len(constants) == len(values)
        else typed_tree.ListOf(span, ANY, list(values.values())),
    ]
    return operation(scope, span, primitives.struct_of(struct), operands)


def _unknown_component(scope: Scope, name: syntax.Name) -> Constant:
    hint = near_name(name.text, scope.components)
    way_out = "`use` its script, or pass its class to `world.register` before loading this one"
    message = f"unknown component `{name.text}`"
    return scope.mistake(name.span, message, f"{hint} Or {way_out}" if hint else way_out)


def _unknown_field(
    scope: Scope, owner: str, fields: Mapping[str, Field], name: syntax.Name
) -> Constant:
    shown = [one for one, field in fields.items() if not field.hidden][:20]
    hint = near_name(name.text, fields) or (f"its fields are {listed(shown)}" if shown else "")
    return scope.mistake(name.span, f"`{owner}` has no field `{name.text}`", hint)
