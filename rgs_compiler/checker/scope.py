"""What the names mean at one place in a script."""

from collections import ChainMap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from ecs_keep.rgs_compiler import hints, syntax, typed_tree
from ecs_keep.rgs_compiler.diagnostics import Source, Span, near_name
from ecs_keep.rgs_compiler.types import BUILT_IN_TYPES, UNKNOWN, Shape, Signature, Type, list_of

T = TypeVar("T")


@dataclass(slots=True)
class Scope:
    source: Source
    types: dict[str, Type] = field(default_factory=BUILT_IN_TYPES.copy)
    values: ChainMap[str, typed_tree.Variable | typed_tree.Field | typed_tree.Constant] = field(
        default_factory=ChainMap
    )
    functions: ChainMap[str, typed_tree.Function | Signature] = field(default_factory=ChainMap)
    waits: Mapping[str, Signature] = field(default_factory=dict)
    components: dict[str, Shape] = field(default_factory=dict)
    component: typed_tree.Component | None = None
    function: typed_tree.Function | None = None
    in_loop: bool = False
    cannot_wait: str = ""
    """What this code is, if it is a part of a hook that may not wait."""
    is_replayed: bool = False
    """It is worked out while its function waits, so it may not change that function's variables."""

    def look_up(self, name: syntax.Name, table: Mapping[str, T]) -> T | None:
        return self.source.names.look_up(name, table)

    def declare(self, name: syntax.Name, meaning: T) -> T:
        self.source.names.declare(name, meaning)
        return meaning

    def new_variable(self, name: syntax.Name, kind: Type) -> typed_tree.Variable:
        variable = self.values[name.text] = typed_tree.Variable(name.text, kind)
        return self.declare(name, variable)

    def refuse_repeats(self, names: Iterable[syntax.Name]) -> None:
        first: dict[str, syntax.Name] = {}
        for name in names:
            if first.setdefault(name.text, name) is not name:
                hint = f"the first is on line {self.source.line_of(first[name.text].span)}"
                self.mistake(name.span, f"`{name.text}` is declared twice", hint)

    def inner(self) -> "Scope":
        return replace(self, values=self.values.new_child())

    def mistake(self, span: Span, message: str, hint: str = "") -> typed_tree.Constant:
        """Report it, and give a value to go on with."""
        self.source.report(span, message, hint)
        return unknown(span)

    def type_named(self, name: syntax.TypeName) -> Type:
        if isinstance(name, syntax.ListType):
            return list_of(self.type_named(name.item))
        if self.look_up(name, self.types) is None:
            hint = near_name(hints.TYPES.get(name.text, name.text), self.types)
            if name.text in self.components:
                hint = "a component is not a value: hold the `Node` that carries it"
            self.source.report(name.span, f"unknown type `{name.text}`", hint)
        return self.types.get(name.text, UNKNOWN)


def kept(value: typed_tree.Expression, name: str = "") -> tuple[typed_tree.Assign, typed_tree.Read]:
    """A statement that works the value out once, and a way to read it afterwards.

    A name lets a waiting run find the value again after its script has been edited.
    """
    variable = typed_tree.Variable(name, value.type)
    read = typed_tree.Read(value.span, value.type, variable)
    return typed_tree.Assign(value.span, variable, value), read


def only(kind: type[T], items: Iterable[object]) -> list[T]:
    return [item for item in items if isinstance(item, kind)]


def unknown(span: Span) -> typed_tree.Constant:
    return typed_tree.Constant(span, UNKNOWN, None)
