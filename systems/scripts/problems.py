"""Finds scripts that need a component that their node lacks, or whose hooks are misnamed."""

from collections.abc import Iterator
from difflib import get_close_matches

from ecs_keep.core.inner import components_of
from ecs_keep.rgs_compiler import hints, typed_tree
from ecs_keep.rgs_compiler.checker.components import HOOKS, STATE_HOOKS
from ecs_keep.runtime.problem import Problem, problem
from ecs_keep.runtime.state import State
from ecs_keep.systems.scripts.behaviours import Behaviour
from ecs_keep.systems.scripts.classes import ScriptComponent
from ecs_keep.systems.scripts.loader import Loader
from ecs_keep.systems.scripts.reflection import is_named

VERBS_OF = {
    "NavAgent": (
        *("arrived", "can_reach", "distance_left", "is_walking", "road_distance"),
        *("route_left", "stop_walking", "walk", "walk_to"),
    ),
    "CharacterBody": ("set_velocity",),
    "Collider": ("overlapping",),
    "Label": ("set_text",),
    "Particles": ("burst_particles",),
    "Sight": ("in_sight", "seen"),
    "StateMachine": ("in_state", "set_param_flag", "set_param_number"),
    "Timer": ("start_timer", "stop_timer", "time_left"),
}
_NEEDED_BY = {verb: component for component, verbs in VERBS_OF.items() for verb in verbs}
_OWN_STATE = " To ask for the script's own state, compare `current_state`."
_NAMES_ITS_NEED = ("flag", "number", "set_flag", "set_number")


def problems(state: State) -> Iterator[Problem]:
    library, store = state.resource(Loader), state.store
    for cls in [cls for cls in store.indexes if issubclass(cls, ScriptComponent)]:
        if cls not in library.behaviours or not store.count(cls):
            continue
        needs = _needs(library.behaviours[cls])
        more = {"StateMachine": _OWN_STATE} if library.behaviours[cls].stages else {}
        for message in _misnamed_hooks(library.behaviours[cls]):
            yield problem(next(iter(store.all(cls)))[0], message)
        for node, _ in store.all(cls):
            for needed, use in needs.items():
                if not any(is_named(held, needed) for held in components_of(node)):
                    yield problem(
                        node,
                        f"its script {cls.__name__} calls {use}, and will stop there, "
                        f"because the node has no {needed}. Add one.{more.get(needed, '')}",
                    )


def _needs(behaviour: Behaviour) -> dict[str, str]:
    """Each component that it needs, with the first call that does."""
    needs = {}
    for source, call in sorted(behaviour.declared.verb_calls(), key=lambda pair: pair[1].span):
        name = call.callee.name if getattr(call.callee, "is_built_in", False) else ""
        needed = _NEEDED_BY.get(name)
        if name in _NAMES_ITS_NEED and isinstance(call.operands[0], typed_tree.Constant):
            needed = str(call.operands[0].value).removesuffix("Component")
        if needed and needed not in needs:
            needs[needed] = f"{name} at {source.file}:{source.line_of(call.span)}"
    return needs


def _misnamed_hooks(behaviour: Behaviour) -> Iterator[str]:
    """Functions that nothing calls, and that look meant for a hook that the component lacks."""
    program, declared = behaviour.linked.program, behaviour.declared
    source, functions = program.source, program.script.functions
    owners = {f"{declared.name}.{name}": state.hooks for name, state in declared.states.items()}
    owners |= {"": declared.hooks, declared.name: declared.hooks}
    called = {call.callee for function in functions for call in function.calls}
    for function in functions:
        owner, _, name = function.name.rpartition(".")
        if function.is_hook or function in called or owner not in owners:
            continue
        name = name.lower().lstrip("_")
        hooks, where = (STATE_HOOKS, "state") if "." in owner else (HOOKS, "component")
        name = "on_enter" if where == "state" and name == "enter" else name
        for hook in get_close_matches(hints.HOOKS.get(name, name), hooks, 1, cutoff=0.8):
            if hook not in owners[owner] and (owner or not declared.all_hooks()):
                yield (
                    f"{function.name} at {source.file}:{source.line_of(function.span)} never "
                    f"runs, because it is not a hook. Make it `fn {hook}` in the {where}."
                )
