"""The compiler's passes, put together."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ecs_keep.core import CompileError, ScriptError
from ecs_keep.core.gc_pause import collection_paused
from ecs_keep.rgs_compiler import ir, syntax, typed_tree
from ecs_keep.rgs_compiler.checker.expressions import check_as
from ecs_keep.rgs_compiler.checker.files import check_files
from ecs_keep.rgs_compiler.checker.scope import Scope
from ecs_keep.rgs_compiler.codegen import Module, generate
from ecs_keep.rgs_compiler.diagnostics import Source
from ecs_keep.rgs_compiler.lowering import lower
from ecs_keep.rgs_compiler.prescan import Scanned, scan
from ecs_keep.rgs_compiler.runtime import explain
from ecs_keep.rgs_compiler.types import BOOL, F32, Host


@dataclass(frozen=True, slots=True, eq=False)
class Program:
    """A compiled script. It holds nothing of any world, so worlds can share it."""

    source: Source
    used: list[Source]
    """The files that it uses, and those that they do."""
    script: typed_tree.Script
    graphs: dict[typed_tree.Function, ir.Graph]
    """Of its hooks, and of every function that they can lead to, in whichever file."""
    module: Module


@collection_paused()
def compile_program(text: str, file: str, host: Host) -> Program:
    """Compile a script, or raise `CompileError`."""
    files = check_files(Source(text, file), host, _parse)
    mistakes = [
        mistake
        for one in files
        for mistake in sorted(one.source.mistakes, key=lambda found: (found.line, found.column))
    ]
    if mistakes:
        raise CompileError("\n\n".join(map(str, mistakes)), mistakes)
    script = files[0].script
    hooks = [hook for component in script.components for hook in component.all_hooks()]
    graphs = {function: lower(function) for function in typed_tree.reached_from(hooks)}
    called = {call.callee for function in graphs for call in function.calls}
    functions = [graph for function, graph in graphs.items() if function in called]
    module = generate([graphs[hook] for hook in hooks], functions)
    return Program(files[0].source, [one.source for one in files[1:]], script, graphs, module)


def _parse(source: Source) -> tuple[Scanned, Sequence[syntax.Item]]:
    return _parsed(source.text, source.file)


@lru_cache(maxsize=32)
def _parsed(text: str, file: str) -> tuple[Scanned, Sequence[syntax.Item]]:
    """Cached, since a file is read again for each that uses it."""
    from ecs_keep.rgs_compiler.parser import parse_script

    source = Source(text, file)
    scanned = scan(source)
    return scanned, parse_script(source, scanned.code)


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
    function = typed_tree.Function(source, test.span, "when", used, BOOL)
    function.body = [typed_tree.Return(test.span, test)]
    module = generate([], [lower(function)])
    run = module.link({})[module.globals.function(function)]
    keys = [variable.name for variable in used]

    def holds(values: Mapping[str, bool | float]) -> bool:
        try:
            if len(keys) == 1:  # As most have. Unpacking would double the cost.
                return bool(run(None, None, 0, values[keys[0]]))
            return bool(run(None, None, 0, *map(values.__getitem__, keys)))
        except (ArithmeticError, ValueError) as error:
            raise ScriptError(f"{name}: {explain(error)} in `{text}`") from None

    return holds
