"""Finds a script's strings that name a field, a prefab or a sound that is not there."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from ecs_keep.assets.cache import Assets
from ecs_keep.assets.sounds import read_duration
from ecs_keep.checking.game_code import Module, argument, string_in
from ecs_keep.checking.mentions import mentions_in, text_of, verb_calls
from ecs_keep.core import LoadError, fields_of
from ecs_keep.core.fields import is_built_in
from ecs_keep.rgs_compiler.diagnostics import Diagnostic, listed, near_name
from ecs_keep.rgs_compiler.typed_tree import Function
from ecs_keep.rgs_compiler.types import BOOL, F32, I32, NOTHING, UNKNOWN, VEC2, Host, Shape
from ecs_keep.systems import scripts
from ecs_keep.world import World, state_in


class Surroundings(NamedTuple):
    """What a script can name. Without a scene, its prefabs and assets are not known."""

    host: Host
    shapes: list[Shape]
    """Of the components in the scripts that are loaded."""
    actions: Collection[str]
    prefabs: Collection[str] | None
    assets: Assets | None


def surroundings_of(world: World, code: Sequence[Module] | None = None) -> Surroundings:
    """`code` is that of the world's scene, if it was built whole."""
    state = state_in(world)
    shapes = [one.shape for each in scripts.programs(state) for one in each.script.components]
    known = Surroundings(scripts.host(state), shapes, list(world.input.bindings), None, None)
    if code is None:
        return known
    calls = (call for module in code for call in module.calls(["add_prefab"]))
    later = filter(None, (string_in(argument(call, 0, "name")) for call in calls))
    return known._replace(prefabs={*state.prefabs, *later}, assets=state.assets)


def broken_references(
    functions: Sequence[Function], known: Surroundings, shapes: Iterable[Shape] = ()
) -> Iterator[Diagnostic]:
    """`shapes` are those that the script declares or uses, which may be newer than the known."""
    by_key = {shape.key: shape for shape in (*known.host.components, *known.shapes, *shapes)}
    yield from _missing_fields(functions, by_key.values())
    for subject, name, source, span in mentions_in(functions):
        if name and subject == "prefab" and known.prefabs is not None and name not in known.prefabs:
            hint = near_name(name, sorted(known.prefabs)) or "add it with `world.add_prefab`"
            yield source.diagnostic(span, f'there is no prefab "{name}"', hint)
        elif name and subject == "sound" and known.assets:
            try:
                known.assets.load(name, read_duration)
            except LoadError as error:
                yield source.diagnostic(span, f"this sound cannot play: {error}")


def _missing_fields(
    functions: Sequence[Function], shapes: Collection[Shape]
) -> Iterator[Diagnostic]:
    """For `number` and its like, of which the compiler checks only the built-in components."""
    for source, verb, call in verb_calls(functions):
        given = dict(zip((one.name for one in verb.parameters), call.operands, strict=False))
        if not {"component", "field"} <= given.keys():
            continue
        component, field = text_of(given["component"]), text_of(given["field"])
        kind = "flag" if "flag" in verb.name else "number"
        named = [shape for shape in shapes if _plain(shape.name) == _plain(component or "")]
        slots = [slot for shape in named for slot in _slots(shape, kind)]
        if not all(map(_is_built_in, named)) and field is not None and field not in slots:
            hint = near_name(field, slots) or (f"it has {listed(slots[:20])}" if slots else "")
            yield source.diagnostic(
                given["field"].span, f'{component} has no {kind} "{field}"', hint
            )


def _is_built_in(shape: Shape) -> bool:
    return isinstance(shape.key, type) and is_built_in(shape.key)


def _plain(component: str) -> str:
    return component.removesuffix("Component")


def _slots(shape: Shape, kind: str) -> Iterator[str]:
    """A field that is hidden, or of a type that scripts lack, gets the benefit of the doubt."""
    types = dict.fromkeys(fields_of(shape.key), NOTHING) if isinstance(shape.key, type) else {}
    for name, held in (types | {name: one.type for name, one in shape.members.items()}).items():
        if held in (NOTHING, UNKNOWN, *([BOOL] if kind == "flag" else [F32, I32])):
            yield name
            if name.endswith(("_x", "_y")):
                yield f"{name[:-2]}.{name[-1]}"
        if held in (NOTHING, VEC2) and kind == "number":
            yield from (f"{name}.x", f"{name}.y")
