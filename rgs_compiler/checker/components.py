"""Checks a component and its states: first their fields, and in a later pass their code."""

from dataclasses import replace

from ecs_keep.rgs_compiler import syntax, typed_tree
from ecs_keep.rgs_compiler.checker.data import state_field
from ecs_keep.rgs_compiler.checker.fields import check_field, former_names
from ecs_keep.rgs_compiler.checker.items import check_heading, enum_of
from ecs_keep.rgs_compiler.checker.scope import Scope, only
from ecs_keep.rgs_compiler.checker.statements import check_body, check_when
from ecs_keep.rgs_compiler.prescan import Scanned
from ecs_keep.rgs_compiler.typed_tree import Component, Function, State
from ecs_keep.rgs_compiler.types import CURRENT_STATE, F32, NOTHING, UNKNOWN, Field, Shape, Type

HOOKS: dict[str, list[list[Type]]] = {"on_create": [[]], "on_signal": [[]], "loop": [[], [F32]]}
STATE_HOOKS = {name: HOOKS.get(name, [[]]) for name in ("on_enter", "on_signal", "loop", "on_exit")}


class ComponentChecker:
    def __init__(self, scope: Scope, scanned: Scanned, item: syntax.Component) -> None:
        self._scope, self._scanned, self._item = scope, scanned, item
        name, doc = item.name.text, scanned.doc(item.span)
        shape = scope.declare(item.name, Shape(name, (scope.source.file, name), doc=doc))
        self.component = Component(name, doc, former_names(scope, item.attributes), shape)
        self._states = [
            (one, State(one.name.text, scanned.doc(one.span), former_names(scope, one.attributes)))
            for one in only(syntax.State, item.members)
        ]
        for written, state in self._states:
            self.component.states.setdefault(state.name, scope.declare(written.name, state))
        values = ((written.name, state.was) for written, state in self._states)
        self.state_type = enum_of(scope, f"{name}State", "a state", values)
        """The enum of its states' names; unknown if it has none."""
        if self.state_type.enum:
            named = {key: self.component.states[key] for key in self.state_type.members}
            self.state_type = replace(self.state_type, members=named)

    def check_fields(self) -> None:
        scope, component = self._scope, self.component
        written = only(syntax.Field, self._item.members)
        component.fields = self._fields(written)
        if self._states:
            for clash in (field for field in written if field.name.text == CURRENT_STATE):
                message = f"a component with states has `{CURRENT_STATE}` already"
                scope.mistake(clash.name.span, message, "rename this field")
            kind, doc = self.state_type, "The state that it is in."
            current = Field(CURRENT_STATE, kind, kind.zero, doc, readonly=True, is_assignable=False)
            component.fields.append(current)
            first = self._states[0][0]
            if first.parameters:
                message = "the first state is where the component starts, so it takes no parameters"
                scope.mistake(first.parameters[0][0].span, message, "put another state first")
        component.shape.members = {field.name: field for field in component.fields}
        for one, state in self._states:
            self._check_state_fields(one, state)

    def check_code(self) -> list[Function]:
        component = self.component
        scope = replace(self._scope.inner(), component=component)
        scope.values.update(component.shape.members)
        functions = self._members(scope, self._item, component, f"{component.name}.")
        for written, state in self._states:
            inner, start = scope.inner(), len(state_field(state.name, ""))
            inner.values.update({field.name[start:]: field for field in state.fields})
            functions += self._members(inner, written, state, f"{component.name}.{state.name}.")
        for _, state in self._states:
            if on_exit := state.hooks.get("on_exit"):
                _refuse_gotos(scope, on_exit)
        return functions

    def _fields(self, written: list[syntax.Field]) -> list[Field]:
        self._scope.refuse_repeats(field.name for field in written)
        return [check_field(self._scope, one, self._scanned.doc(one.span)) for one in written]

    def _check_state_fields(self, written: syntax.State, state: State) -> None:
        """They are kept as hidden fields of the component, and so saved like any other."""
        given = [syntax.Field(name.span, [], name, kind, None) for name, kind in written.parameters]
        declared = given + only(syntax.Field, written.members)
        state.fields = self._fields(declared)
        state.parameters = state.fields[: len(given)]
        for field, one in zip(state.fields, declared, strict=True):
            names = (
                state_field(owner, name)
                for owner in (state.name, *state.was)
                for name in (field.name, *field.was)
            )
            field.name, *was = names
            field.was, field.hidden = tuple(was), True
            if field.name in self.component.shape.members:
                message = f"this is kept under the name `{field.name}`, which a field has"
                self._scope.mistake(one.name.span, message, "rename one of them")
        self.component.fields += state.fields

    def _members(
        self,
        scope: Scope,
        written: syntax.Component | syntax.State,
        owner: Component | State,
        prefix: str,
    ) -> list[Function]:
        """Its functions hide outer ones, and verbs, of the same name."""
        bodies = only(syntax.Function, written.members)
        scope.refuse_repeats(body.name for body in bodies)
        functions = [check_heading(scope, self._scanned, body, prefix) for body in bodies]
        pairs = list(zip(bodies, functions, strict=True))
        scope.functions = scope.functions.new_child({body.name.text: one for body, one in pairs})
        hooks = STATE_HOOKS if isinstance(owner, State) else HOOKS
        for body, function in pairs:
            if body.name.text in hooks:
                owner.hooks[body.name.text] = _as_hook(scope, body.name, function, hooks)
            elif body.name.text == "on_create":
                hint = "write `fn on_enter()`, or move it out into the component"
                scope.mistake(body.name.span, "a state has no `on_create`", hint)
                function.is_hook = True
        for body, function in pairs:
            is_exit = function is owner.hooks.get("on_exit")
            check_body(replace(scope, cannot_wait="`on_exit`" * is_exit), body, function)
        for number, clause in enumerate(only(syntax.When, written.members), 1):
            function = Function(scope.source, clause.span, f"{prefix}when {number}", [], NOTHING)
            function.is_hook, function.component = True, self.component.name
            check_when(scope, clause, function)
            owner.whens.append(function)
        return functions + owner.whens


def _as_hook(
    scope: Scope, name: syntax.Name, function: Function, hooks: dict[str, list[list[Type]]]
) -> Function:
    function.is_hook, function.is_async = True, False
    types = [parameter.type for parameter in function.parameters]
    if UNKNOWN not in types and (types not in hooks[name.text] or function.result != NOTHING):
        forms = (
            "`fn loop()` or `fn loop(dt: f32)`" if name.text == "loop" else f"`fn {name.text}()`"
        )
        scope.mistake(name.span, f"the hook `{name.text}` has the wrong heading", f"write {forms}")
    return function


def _refuse_gotos(scope: Scope, on_exit: Function) -> None:
    hint = "the next state is chosen already; `goto` on from its `on_enter`"
    for goto in on_exit.gotos:
        scope.mistake(goto.span, "`on_exit` cannot `goto`", hint)
    for call in on_exit.calls:
        reached = typed_tree.reached_from(only(Function, [call.callee]))
        if gotos := [goto for function in reached for goto in function.gotos]:
            line = scope.source.line_of(gotos[0].span)
            message = f"`on_exit` cannot call this, which leads to the `goto` on line {line}"
            scope.mistake(call.span, message, hint)
