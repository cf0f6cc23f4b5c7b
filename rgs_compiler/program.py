"""The compiler's passes, put together."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ecs_keep.core import ScriptError
from ecs_keep.rgs_compiler import typed_tree
from ecs_keep.rgs_compiler.checker.expressions import check_as
from ecs_keep.rgs_compiler.checker.items import check_script
from ecs_keep.rgs_compiler.checker.scope import Scope
from ecs_keep.rgs_compiler.codegen import Module, generate
from ecs_keep.rgs_compiler.codegen.writer import function_name
from ecs_keep.rgs_compiler.diagnostics import Source
from ecs_keep.rgs_compiler.prescan import scan
from ecs_keep.rgs_compiler.runtime import explain
from ecs_keep.rgs_compiler.types import BOOL, F32, Signature


@dataclass(frozen=True, slots=True, eq=False)
class Program:
    """A compiled script. It holds nothing of any world, so worlds can share it."""

    source: Source
    script: typed_tree.Script
    module: Module


def compile_program(text: str, file: str, verbs: Sequence[Signature]) -> Program:
    """Compile a script that may call these verbs, or raise `CompileError`."""
    from ecs_keep.rgs_compiler.parser import parse_script

    source = Source(text, file)
    scanned = scan(source)
    script = check_script(source, scanned, parse_script(source, scanned.code), verbs)
    source.raise_mistakes()
    hooks = [hook for component in script.components for hook in component.hooks.values()]
    called = {call.callee for function in script.functions for call in function.calls}
    functions = [function for function in script.functions if function in called]
    return Program(source, script, generate(source, hooks, functions))


def compile_condition(
    text: str, parameters: Mapping[str, type], name: str
) -> Callable[[Mapping[str, bool | float]], bool]:
    """Compile a test over `bool` and `float` parameters, or raise `CompileError`.

    A fault in the test, such as a division by zero, raises `ScriptError`.
    """
    return _condition(text, tuple(parameters.items()), name)


@lru_cache(maxsize=1024)
def _condition(
    text: str, parameters: tuple[tuple[str, type], ...], name: str
) -> Callable[[Mapping[str, bool | float]], bool]:
    from ecs_keep.rgs_compiler.parser import parse_condition

    source = Source(text, name)
    scope = Scope(source)
    variables = [
        typed_tree.Variable(key, BOOL if kind is bool else F32) for key, kind in parameters
    ]
    scope.values.update({variable.name: variable for variable in variables})
    test = check_as(scope, parse_condition(source, scan(source).code), BOOL)
    source.raise_mistakes()
    read = {part.place for part in typed_tree.walk(test) if isinstance(part, typed_tree.Read)}
    used = [variable for variable in variables if variable in read]
    function = typed_tree.Function(test.span, "when", used, BOOL)
    function.body = [typed_tree.Return(test.span, test)]
    run = generate(source, [], [function]).link({})[function_name(function)]
    keys = [variable.name for variable in used]

    def holds(values: Mapping[str, bool | float]) -> bool:
        try:
            return bool(run(None, None, 0, *map(values.__getitem__, keys)))
        except (ArithmeticError, ValueError) as error:
            raise ScriptError(f"{name}: {explain(error)} in `{text}`") from None

    return holds
