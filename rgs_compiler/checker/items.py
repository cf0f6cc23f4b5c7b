"""Checks one thing that a file declares: an enum, a struct, or a function's heading."""

from collections.abc import Iterable

from ecs_keep.rgs_compiler import syntax, typed_tree
from ecs_keep.rgs_compiler.checker.fields import check_field, former_names
from ecs_keep.rgs_compiler.checker.scope import Scope
from ecs_keep.rgs_compiler.prescan import MAX_NESTING, Scanned
from ecs_keep.rgs_compiler.python_types import enum_class, struct_class
from ecs_keep.rgs_compiler.types import BUILT_IN_TYPES, NOTHING, UNKNOWN, Type, enum_type


def check_enum(scope: Scope, scanned: Scanned, item: syntax.Enum) -> Type:
    attributes = item.variant_attributes or [[] for _ in item.variants]
    values = zip(item.variants, (former_names(scope, some) for some in attributes), strict=True)
    kind = enum_of(scope, item.name.text, "an enum's value", values, scanned.doc(item.span))
    for variant in item.variants:
        scope.declare(variant, kind.members.get(variant.text))
    if not item.variants:
        scope.mistake(item.name.span, "an enum needs at least one value")
    return scope.declare(item.name, kind) if _is_free(scope, item.name, "enum") else UNKNOWN


def enum_of(
    scope: Scope,
    name: str,
    what: str,
    values: Iterable[tuple[syntax.Name, tuple[str, ...]]],
    doc: str = "",
) -> Type:
    """Each value comes with its former names."""
    written, sound = [], {}
    for value, was in values:
        written.append(value)
        if value.text.startswith("_") or value.text == "mro":
            message = f"{what} cannot be called `{value.text}`"
            scope.mistake(value.span, message, "start it with a capital letter")
        else:
            sound[value.text] = was
    scope.refuse_repeats(written)
    return enum_type(enum_class(scope.source.file, name, *sound.items()), doc) if sound else UNKNOWN


def check_struct(scope: Scope, scanned: Scanned, item: syntax.Struct) -> Type:
    mistakes, name, doc = len(scope.source.mistakes), item.name.text, scanned.doc(item.span)
    scope.refuse_repeats(field.name for field in item.fields)
    fields = [check_field(scope, field, scanned.doc(field.span)) for field in item.fields]
    for field, written in zip(fields, item.fields, strict=True):
        if field.range:
            hint = "clamp it where it is assigned"
            scope.mistake(written.span, "a struct's field cannot have a range", hint)
    if not fields:
        scope.mistake(item.name.span, "a struct needs at least one field")
    depth = 1 + max((field.type.depth for field in fields), default=0)
    if depth > MAX_NESTING:
        scope.mistake(item.name.span, f"structs are nested deeper than the limit of {MAX_NESTING}")
    is_free = _is_free(scope, item.name, "struct")
    is_sound = len(scope.source.mistakes) == mistakes
    if not (is_free and is_sound) or any(field.type == UNKNOWN for field in fields):
        return UNKNOWN
    cls = struct_class(scope.source.file, name, doc, *fields)
    members = {field.name: field for field in fields}
    return scope.declare(item.name, Type(name, struct=cls, members=members, doc=doc, depth=depth))


def check_heading(
    scope: Scope, scanned: Scanned, written: syntax.Function, prefix: str
) -> typed_tree.Function:
    """The function, as yet without its body."""
    scope.refuse_repeats(name for name, _ in written.parameters)
    parameters = [
        scope.declare(name, typed_tree.Variable(name.text, scope.type_named(kind)))
        for name, kind in written.parameters
    ]
    function = typed_tree.Function(
        scope.source,
        written.name.span,
        prefix + written.name.text,
        parameters,
        scope.type_named(written.result) if written.result else NOTHING,
        is_async=written.is_async,
        wording=scanned.wording(written.span),
        doc=scanned.doc(written.span.to(written.name.span)),
        component=scope.component.name if scope.component else "",
    )
    return scope.declare(written.name, function)


def _is_free(scope: Scope, name: syntax.Name, what: str) -> bool:
    if name.text in BUILT_IN_TYPES:
        scope.mistake(name.span, f"`{name.text}` is a built-in type", f"rename the {what}")
    return name.text not in BUILT_IN_TYPES
