"""Finds the signals and actions that a game listens for, and that nothing seems to send."""

import ast
import contextlib
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ecs_keep.assets.cache import read_text
from ecs_keep.checking.game_code import Module, argument, last_name, string_in
from ecs_keep.checking.mentions import ASKING_INPUT, HEARING, SENDING, Mention, mentions_in
from ecs_keep.components import Button
from ecs_keep.core import LoadError, fields_of
from ecs_keep.core.errors import did_you_mean
from ecs_keep.core.inner import components_of
from ecs_keep.rgs_compiler.prescan import STRING
from ecs_keep.rgs_compiler.typed_tree import Function
from ecs_keep.systems.agents.records import OUTCOMES
from ecs_keep.world import World

BUILT_IN_SIGNALS = (
    *("animation:ended", "area:entered", "area:left", "fade:ended"),
    *(f"nav:{name}" for name in (*OUTCOMES[1:], "ended", "link_entered", "link_left")),
    *("path:ended", "path:looped", "path:point", "path:turned", "sight:entered", "sight:left"),
    *("sound:ended", "state:changed", "timer:fired", "ui:changed", "ui:pressed"),
)
_WARNINGS = {
    "heard": 'nothing seems to send the signal "{}".',
    "action": 'no key is bound to the action "{}", and nothing seems to press it.',
}


class _Listener(NamedTuple):
    subject: str
    name: str
    place: str


def unsent(world: World, functions: Sequence[Function], code: Sequence[Module]) -> Iterator[str]:
    """Where a sender's name is worked out in play, it is taken to be any string of the game's."""
    mentions = list(mentions_in(functions))
    strings = {*_python_strings(code), *_script_strings(functions, mentions), *_held_strings(world)}
    in_files = set(_strings_in_files(world, strings, functions))
    signals = [one.text for one in mentions if one.subject == "sent"] + list(_python_signals(code))
    actions = [action for action, keys in world.input.bindings.items() if keys]
    actions += [button.rebinds for _, button in world.query(Button)]
    sent = {
        "heard": _possible([*BUILT_IN_SIGNALS, *signals], strings) | in_files,
        "action": _possible([*actions, *_python_actions(code)], strings | in_files),
    }
    for subject, name, place in (*_script_listeners(mentions), *_python_listeners(code)):
        if not _is_among(name, sent[subject]):
            hint = did_you_mean(name, sorted(sent[subject]))
            yield f"{place}: warning: {_WARNINGS[subject].format(name)}{hint}"


def _possible(names: Collection[str | None], strings: set[str]) -> set[str]:
    """None stands for a name that is not written out."""
    return {*filter(None, names), *(strings if None in names else ())}


def _is_among(name: str, sent: Collection[str]) -> bool:
    """A string that ends in a separator, as in `"slot_" + text(n)`, may start a name."""
    return name in sent or any(one.endswith((*":_.- ",)) and name.startswith(one) for one in sent)


def _script_listeners(mentions: list[Mention]) -> Iterator[_Listener]:
    for subject, name, source, span in mentions:
        if subject in _WARNINGS and name:
            at = source.diagnostic(span, "")
            yield _Listener(subject, name, f"{at.file}:{at.line}:{at.column}")


def _python_listeners(code: Sequence[Module]) -> Iterator[_Listener]:
    for module in code:
        for subject, node in _listening(module) if module.has_run else ():
            if name := string_in(node):
                yield _Listener(subject, name, module.place(node))


def _listening(module: Module) -> Iterator[tuple[str, ast.expr]]:
    """The arguments that name what is listened for, to a method or else to a verb."""
    for call in module.calls(["connect", *HEARING, *ASKING_INPUT]):
        name, receiver = last_name(call.func), last_name(getattr(call.func, "value", call))
        if name == "connect":
            if receiver != "sqlite3" and argument(call, 1, "fn") and call.args:
                yield "heard", call.args[0]
        elif name in ASKING_INPUT and receiver == "input" and call.args:
            yield "action", call.args[0]
        elif receiver in ("", "verbs") and len(call.args) == 2:
            yield "action" if name in ASKING_INPUT else "heard", call.args[1]


def _python_signals(code: Sequence[Module]) -> Iterator[str | None]:
    for module in code:
        for call in module.calls(SENDING):
            is_method = last_name(getattr(call.func, "value", call)) not in ("", "verbs")
            index = int(last_name(call.func) == "emit_to") if is_method else 2
            yield string_in(argument(call, index, "name", "signal"))
        for node in module.nodes:
            if isinstance(node, ast.keyword) and node.arg == "signal":  # An animation's frame.
                yield string_in(node.value)


def _python_actions(code: Sequence[Module]) -> Iterator[str | None]:
    for module in code:
        yield from (
            string_in(argument(call, 0, "action")) for call in module.calls(["bind", "press"])
        )
        for node in module.nodes:
            if isinstance(node, ast.keyword) and node.arg == "rebinds":
                yield string_in(node.value)
            elif last_name(node) == "bindings" and isinstance(getattr(node, "ctx", 0), ast.Store):
                yield None


def _python_strings(code: Sequence[Module]) -> Iterator[str]:
    for module in code:
        listening = {node for _, node in _listening(module)}
        yield from filter(None, (string_in(node) for node in module.nodes if node not in listening))


def _script_strings(functions: Sequence[Function], mentions: list[Mention]) -> Iterator[str]:
    listening = {(one.source, one.span.start) for one in mentions if one.subject in _WARNINGS}
    for source in {function.source for function in functions}:
        for found in re.finditer(STRING, source.text):
            if (source, found.start()) not in listening:
                yield found[0][1:-1]


def _held_strings(world: World) -> Iterator[str]:
    """Those in components' fields, where a level or a world file may have put them."""
    for node in world.nodes:
        for kind, component in components_of(node).items():
            values = (getattr(component, name, None) for name in fields_of(kind))
            yield from (value for value in values if isinstance(value, str))


def _strings_in_files(
    world: World, names: Collection[str], functions: Sequence[Function]
) -> Iterator[str]:
    """Those in the animations that the game names, and in the scripts that it has yet to load."""
    loaded = {function.source.file for function in functions}
    for file in (world.assets / name for name in names if name.endswith((".anim", ".rgs"))):
        with contextlib.suppress(LoadError):
            text = "" if str(file) in loaded else read_text(file)
            yield from (quoted[1:-1] for quoted in re.findall(STRING, text))
