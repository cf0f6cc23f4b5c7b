"""Finds assignments such as `world.pause = True`, which Python takes and nothing ever reads."""

import ast
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from ecs_keep.checking.game_code import Module, last_name, string_in
from ecs_keep.runtime.input import Input
from ecs_keep.world import World

_TAKE_A_FUNCTION_OF_THE_WORLD = ("add_drawer", "add_prefab", "add_system", "change_scene", "play")


def near_misses(code: Sequence[Module]) -> Iterator[str]:
    """An attribute that the game reads anywhere is its own, whatever it is called."""
    read = {name for module in code for name in _read_in(module)}
    for module in code:
        worlds = {"world", *_names_of_worlds(module)}
        for node in module.nodes if module.has_run else ():
            if not isinstance(node, ast.Attribute) or not isinstance(node.ctx, ast.Store):
                continue
            owner = _class_of(node.value, worlds)
            if owner is None or node.attr in read or hasattr(owner, node.attr):
                continue
            settable = [name for name, one in vars(owner).items() if getattr(one, "fset", None)]
            for meant in get_close_matches(node.attr.lower(), settable, n=1, cutoff=0.8):
                yield (
                    f'{module.place(node)}: {owner.__name__} has no "{node.attr}", and nothing '
                    f'reads it. Did you mean "{meant}"?'
                )


def _class_of(value: ast.expr, worlds: set[str]) -> type | None:
    if isinstance(value, ast.Attribute) and value.attr == "input":
        return Input if last_name(value.value) in worlds else None
    return World if last_name(value) in worlds else None


def _read_in(module: Module) -> Iterator[str]:
    """Reading it only to set it again, as a toggle does, does not count."""
    in_toggles = {
        part
        for node in module.nodes
        if isinstance(node, ast.Assign)
        for part in ast.walk(node.value)
        if last_name(part) == last_name(node.targets[0])
    }
    for node in module.nodes:
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
            yield from [node.attr] * (node not in in_toggles)
    for call in module.calls(["getattr", "hasattr"]):
        yield from filter(None, map(string_in, call.args[1:2]))


def _names_of_worlds(module: Module) -> Iterator[str]:
    calls = module.calls(_TAKE_A_FUNCTION_OF_THE_WORLD)
    given_one = {"build", *(last_name(argument) for call in calls for argument in call.args)}
    for node in module.nodes:
        match node:
            case ast.arg(arg=name, annotation=ast.expr() as kind) if last_name(kind) == "World":
                yield name
            case ast.Assign([target], ast.Call(func=made)) if last_name(made) == "World":
                yield last_name(target) or "world"
            case ast.FunctionDef(name, ast.arguments(args=[first, *_])) if name in given_one:
                yield first.arg if first.arg != "self" else "world"
