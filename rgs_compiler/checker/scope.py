"""What the names mean at one place in a script."""

from collections import ChainMap
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from ecs_keep.rgs_compiler import hints, syntax, typed_tree
from ecs_keep.rgs_compiler.diagnostics import Source, Span, near_name
from ecs_keep.rgs_compiler.types import BUILT_IN_TYPES, UNKNOWN, Signature, Type, list_of


@dataclass(slots=True)
class Scope:
    source: Source
    types: dict[str, Type] = field(default_factory=BUILT_IN_TYPES.copy)
    values: ChainMap[str, typed_tree.Variable | typed_tree.Field | typed_tree.Constant] = field(
        default_factory=ChainMap
    )
    functions: ChainMap[str, typed_tree.Function | Signature] = field(default_factory=ChainMap)
    waits: Mapping[str, Signature] = field(default_factory=dict)
    components: Collection[str] = ()
    function: typed_tree.Function | None = None
    in_loop: bool = False

    def inner(self) -> "Scope":
        return replace(self, values=self.values.new_child())

    def mistake(self, span: Span, message: str, hint: str = "") -> typed_tree.Constant:
        """Report it, and give a value to go on with."""
        self.source.report(span, message, hint)
        return unknown(span)

    def type_named(self, name: syntax.TypeName) -> Type:
        if isinstance(name, syntax.ListType):
            return list_of(self.type_named(name.item))
        if name.text not in self.types:
            hint = near_name(hints.TYPES.get(name.text, name.text), self.types)
            if name.text in self.components:
                hint = "a component is not a value: hold the `Node` that carries it"
            self.source.report(name.span, f"unknown type `{name.text}`", hint)
        return self.types.get(name.text, UNKNOWN)


def unknown(span: Span) -> typed_tree.Constant:
    return typed_tree.Constant(span, UNKNOWN, None)
