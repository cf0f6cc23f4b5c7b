"""Says what a name means: its kind, its heading as a script would write it, and its doc."""

import enum
from collections.abc import Sequence
from typing import Any, NamedTuple

from ecs_keep.lsp.analysis import Analysis
from ecs_keep.lsp.built_ins import PRIMITIVES
from ecs_keep.rgs_compiler.diagnostics import Source, Span
from ecs_keep.rgs_compiler.primitives import Primitive
from ecs_keep.rgs_compiler.runtime import text
from ecs_keep.rgs_compiler.typed_tree import Constant, Function, State, Variable
from ecs_keep.rgs_compiler.types import (
    NOTHING,
    STR,
    UNKNOWN,
    Field,
    Parameter,
    Shape,
    Signature,
    Type,
    describe,
)

_LONGEST_VALUE = 60


class Kind(enum.Enum):
    """Each one's value is the protocol's name for its colour."""

    Class = "class"
    Constant = "macro"
    Enum = "enum"
    EnumMember = "enumMember"
    Field = "property"
    File = "string"
    Function = "function"
    Keyword = "keyword"
    Struct = "struct"
    TypeParameter = "type"
    Variable = "variable"


class Form(NamedTuple):
    """One way to call something."""

    parameters: Sequence[Parameter]
    result: Type


def kind_of(meaning: object) -> Kind:
    match meaning:
        case Variable():
            return Kind.Variable
        case Field() | Primitive():
            return Kind.Field
        case Function() | Signature() | list():
            return Kind.Function
        case Constant():
            return Kind.Constant
        case Shape():
            return Kind.Class
        case Source():
            return Kind.File
        case Type():
            return (
                Kind.Enum if meaning.enum else Kind.Struct if meaning.struct else Kind.TypeParameter
            )
    return Kind.EnumMember


def forms_of(name: str, meaning: object, *, is_method: bool = False) -> list[Form]:
    """None if it cannot be called."""
    match meaning:
        case Signature(parameters=parameters, result=result):
            return [Form(parameters, result)]
        case Function(parameters=variables, result=result):
            return [Form([Parameter(one.name, one.type) for one in variables], result)]
        case State(parameters=fields):
            start = len(f"{name}__")
            return [Form([Parameter(one.name[start:], one.type) for one in fields], NOTHING)]
        case list():
            return [_form(name, primitive, is_method) for primitive in meaning]
    return []


def heading_of(name: str, meaning: object, *, is_method: bool = False) -> str:
    forms = forms_of(name, meaning, is_method=is_method)
    calls = [describe(name, *form) for form in forms]
    match meaning:
        case Signature(kind="wait") | Function(is_async=True):
            return f"async fn {calls[0]}"
        case State():
            return f"state {calls[0].removesuffix('()')}"
        case Variable(type=kind):
            return f"let {name}: {kind}"
        case Field(type=kind) | Primitive(result=kind):
            return f"{name}: {kind}"
        case Constant(type=kind, value=value):
            return f"const {name}: {kind} = {_written(value, kind)}"
        case Shape():
            return f"component {name}"
        case Type(members=members) if meaning.enum:
            return f"enum {name} {{ {', '.join(members)} }}"
        case Type(members=members) if meaning.struct:
            fields = (f"{one}: {field.type}" for one, field in members.items())
            return f"struct {name} {{ {', '.join(fields)} }}"
        case Source(file=file):
            return f'use "{file}";'
        case enum.Enum():
            return f"{type(meaning).__name__}.{name}"
    return "\n".join(f"fn {call}" for call in calls) or name


def doc_of(analysis: Analysis, name: str, meaning: object) -> str:
    if isinstance(meaning, list):
        return PRIMITIVES[name][1]
    if isinstance(meaning, Constant | enum.Enum) and (place := analysis.place_of(meaning)):
        scanned, (start, end) = analysis.file_named(place.file).scanned, place.span
        if isinstance(meaning, Constant):
            start = scanned.code.rindex("const", 0, start)
        return scanned.doc(Span(start, end))
    doc = "" if isinstance(meaning, enum.Enum) else getattr(meaning, "doc", "")
    if isinstance(meaning, Signature) and meaning.kind == "order":
        return f"{doc}\n\nAn order: it takes effect once every script has run.".lstrip()
    if isinstance(meaning, Field) and meaning.suffix:
        return f"{doc}\n\nIn {meaning.suffix}.".lstrip()
    return doc


def _form(name: str, primitive: Primitive, is_method: bool) -> Form:
    operands, result = list(primitive.operands), primitive.result
    if result.item:  # To the compiler a change gives the new list, and takes any item.
        operands[1:] = [result.item] if name == "push" else operands[1:]
        result = result.item if name in ("pop", "remove_at") else NOTHING
    named = zip(PRIMITIVES[name][0].split(), operands, strict=False)
    return Form([Parameter(*pair) for pair in named][is_method:], result)


def _written(value: Any, kind: Type) -> str:
    if kind == UNKNOWN:
        return "?"
    shown = f'"{value}"' if kind == STR else text(value)
    return shown if len(shown) <= _LONGEST_VALUE else shown[:_LONGEST_VALUE] + "..."
