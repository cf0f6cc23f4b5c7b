"""Checks a script with the files that it uses.

Items come in any order and files may use each other, so each pass goes over every file: enums,
then consts and structs, then fields and headings, and last of all code.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Any, TypeAlias

from ecs_keep.core import KeepError
from ecs_keep.rgs_compiler import syntax, typed_tree
from ecs_keep.rgs_compiler.checker.components import ComponentChecker
from ecs_keep.rgs_compiler.checker.fields import constant
from ecs_keep.rgs_compiler.checker.items import check_enum, check_heading, check_struct
from ecs_keep.rgs_compiler.checker.scope import Scope, only, unknown
from ecs_keep.rgs_compiler.checker.statements import check_body
from ecs_keep.rgs_compiler.checker.waits import ALL
from ecs_keep.rgs_compiler.diagnostics import Source
from ecs_keep.rgs_compiler.prescan import Scanned
from ecs_keep.rgs_compiler.types import BUILT_IN_TYPES, UNKNOWN, Host

Parse: TypeAlias = Callable[[Source], tuple[Scanned, Sequence[syntax.Item]]]

_NAMESPACES: dict[type, str] = {syntax.Const: "value", syntax.Function: "function"}


@dataclass(slots=True, eq=False)
class CheckedFile:
    source: Source
    scanned: Scanned
    items: Sequence[syntax.Item]
    scope: Scope
    script: typed_tree.Script = field(default_factory=typed_tree.Script)
    uses: dict["CheckedFile", syntax.Use] = field(default_factory=dict)
    users: list["CheckedFile"] = field(default_factory=list)
    visible: dict[tuple[str, str], "_Declared"] = field(default_factory=dict)
    """By namespace and name: its own items, and those of the files that it uses."""


@dataclass(slots=True, eq=False)
class _Declared:
    file: CheckedFile
    item: Any

    @property
    def key(self) -> tuple[str, str]:
        return _NAMESPACES.get(type(self.item), "type"), self.item.name.text

    @property
    def place(self) -> str:
        return f"{self.file.source.file}:{self.file.source.line_of(self.item.name.span)}"

    def scopes(self) -> Iterator[Scope]:
        """Those in which its name means it."""
        files = (self.file, *self.file.users)
        return (file.scope for file in files if file.visible[self.key] is self)


def check_files(source: Source, host: Host, parse: Parse) -> list[CheckedFile]:
    """The script, and then each file that it leads to. Mistakes are left in their sources."""
    files = _read_all(source, host, parse)
    declared = _declare_all(files)
    components = [one for one in declared if isinstance(one.item, syntax.Component)]
    checkers = [ComponentChecker(one.file.scope, one.file.scanned, one.item) for one in components]
    for one, checker in zip(components, checkers, strict=True):
        _publish_component(one, checker)
    for one in declared:
        if isinstance(one.item, syntax.Enum):
            _publish_type(one, check_enum(one.file.scope, one.file.scanned, one.item))
    _consts_and_structs(
        [one for one in declared if isinstance(one.item, syntax.Const | syntax.Struct)]
    )
    for checker in checkers:
        checker.check_fields()
    written = [one for one in declared if isinstance(one.item, syntax.Function)]
    functions = [_heading(one, files[0]) for one in written]
    for one, function in zip(written, functions, strict=True):
        check_body(one.file.scope, one.item, function)
    for checker in checkers:
        if checker.component in files[0].script.components:
            files[0].script.functions += checker.check_code()
    for call in (call for function in files[0].script.functions for call in function.calls):
        if (
            isinstance(call.callee, typed_tree.Function)
            and call.callee.is_hook
            and call.callee.waits
        ):
            hint = "move what they share into an `async fn`"
            files[0].scope.mistake(call.span, "a hook that waits cannot be called", hint)
    return files


def _read_all(source: Source, host: Host, parse: Parse) -> list[CheckedFile]:
    files = [CheckedFile(source, *parse(source), _outermost(source, host))]
    by_path = {source.file: files[0]}
    for file in files:
        for use in only(syntax.Use, file.items):
            path = os.path.join(host.folder, os.path.dirname(file.source.file), use.path)  # noqa: PTH118, PTH120
            path = os.path.abspath(path)  # noqa: PTH100 (`resolve` would follow links)
            if path not in by_path:
                try:
                    used = Source(host.read(path), path)
                except (KeepError, OSError, ValueError) as error:
                    hint = "the path is relative to this file"
                    file.scope.mistake(use.path_span, f"cannot use this file: {error}", hint)
                    continue
                by_path[path] = CheckedFile(used, *parse(used), _outermost(used, host))
                files.append(by_path[path])
            file.source.names.used[use.path_span] = by_path[path].source
            if by_path[path] is not file and by_path[path] not in file.uses:
                file.uses[by_path[path]] = use
                by_path[path].users.append(file)
    return files


def _outermost(source: Source, host: Host) -> Scope:
    """What the host offers. Anything that a script declares hides these."""
    waits = {verb.name: verb for verb in (*host.verbs, ALL) if verb.kind == "wait"}
    scope = Scope(source, waits=waits, components={one.name: one for one in host.components})
    scope.functions.update({verb.name: verb for verb in host.verbs if verb.kind != "wait"})
    for verb in host.verbs:
        for used in (verb.result, *(parameter.type for parameter in verb.parameters)):
            if used.innermost.enum:
                scope.types[used.innermost.name] = used.innermost
    return scope


def _declare_all(files: list[CheckedFile]) -> list[_Declared]:
    own = {
        file: [_Declared(file, item) for item in file.items if not isinstance(item, syntax.Use)]
        for file in files
    }
    for file in files:
        for space in ("type", *_NAMESPACES.values()):
            file.scope.refuse_repeats(one.item.name for one in own[file] if one.key[0] == space)
        for one in own[file]:
            file.visible.setdefault(one.key, one)
        for used, use in file.uses.items():
            for one in own[used]:
                first = file.visible.setdefault(one.key, one)
                if first.file is not used:
                    span = first.item.name.span if first.file is file else use.path_span
                    message = f"`{one.key[1]}` is declared at both {first.place} and {one.place}"
                    file.scope.mistake(span, message, "rename one of them")
    return [one for file in files for one in own[file]]


def _publish_component(one: _Declared, checker: ComponentChecker) -> None:
    script, states = one.file.script, checker.state_type
    script.components.append(checker.component)
    for scope in one.scopes():
        scope.components[one.key[1]] = checker.component.shape
        if states.enum:
            scope.types[states.name] = states
    if states.enum and ("type", states.name) not in one.file.visible:
        script.types.append(states)


def _publish_type(one: _Declared, kind: Any) -> None:
    if kind != UNKNOWN:
        one.file.script.types.append(kind)
    for scope in one.scopes() if one.key[1] not in BUILT_IN_TYPES else ():
        scope.types[one.key[1]] = kind


def _heading(one: _Declared, root: CheckedFile) -> typed_tree.Function:
    prefix = "" if one.file is root else f"{os.path.basename(one.file.source.file)}:"  # noqa: PTH119
    function = check_heading(one.file.scope, one.file.scanned, one.item, prefix)
    one.file.script.functions.append(function)
    for scope in one.scopes():
        scope.functions[one.key[1]] = function
    return function


def _consts_and_structs(declared: list[_Declared]) -> None:
    """Each after those that it is made of."""
    needs: dict[_Declared, list[_Declared]] = {one: [] for one in declared}
    for one in declared:
        named = (one.file.visible.get(key) for key in _names_in(one.item))
        needs[one] += [other for other in named if other and other in needs]
        if isinstance(one.item, syntax.Struct):
            _publish_type(one, UNKNOWN)
        else:
            _publish_const(one, unknown(one.item.name.span))
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        one, order = error.args[1][0], declared
        name = one.item.name
        if isinstance(one.item, syntax.Struct):
            hint = "hold a `Node`, or an index into a list, instead"
            one.file.scope.mistake(name.span, f"`{name.text}` holds itself", hint)
        else:
            one.file.scope.mistake(name.span, f"the value of `{name.text}` depends on itself")
    for one in order:
        scope, item = one.file.scope, one.item
        if isinstance(item, syntax.Struct):
            _publish_type(one, check_struct(scope, one.file.scanned, item))
        else:
            value = constant(scope, item.value, scope.type_named(item.type))
            _publish_const(one, scope.declare(item.name, value))


def _publish_const(one: _Declared, value: typed_tree.Constant) -> None:
    for scope in one.scopes():
        scope.values[one.key[1]] = value


def _names_in(item: syntax.Const | syntax.Struct) -> Iterator[tuple[str, str]]:
    """The names that it uses, each with its namespace."""
    pending: list[tuple[str, Any]] = [("value", item)]
    while pending:
        space, piece = pending.pop()
        if isinstance(piece, syntax.Name):
            yield space, piece.text
        elif isinstance(piece, syntax.StructOf):
            pending += [("type", piece.name), *((space, value) for _, value in piece.fields)]
        elif isinstance(piece, list | tuple):
            pending += ((space, part) for part in piece)
        elif isinstance(piece, syntax.Node):
            parts = (part for part in piece.__struct_fields__ if part not in ("name", "span"))
            pending += (
                ("type" if part == "type" else space, getattr(piece, part)) for part in parts
            )
