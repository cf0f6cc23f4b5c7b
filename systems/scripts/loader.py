"""The scripts that one world has loaded."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from ecs_keep.assets.cache import read_text
from ecs_keep.core import Node, suggest
from ecs_keep.core.inner import components_of, reorder_components
from ecs_keep.rgs_compiler import Program, compile_program, typed_tree
from ecs_keep.rgs_compiler.codegen.writer import Await, verb_name
from ecs_keep.runtime.state import Resource, State
from ecs_keep.systems.scripts.bindings import Binding, built_in_offers, user_offer
from ecs_keep.systems.scripts.classes import Origin, ScriptComponent, component_class, converted
from ecs_keep.systems.scripts.intrinsics import present_names
from ecs_keep.systems.spatial.groups import StillGroups

# The verb and its arguments, the node first; then the component and the line that gave it.
Order: TypeAlias = tuple[Callable[..., object], tuple[Any, ...], ScriptComponent, int]
HookTimer: TypeAlias = Callable[[str, float, int], object]

_compiled = lru_cache(maxsize=256)(compile_program)


class Script:
    """A loaded script: one attribute for each of its components and enums."""

    __slots__ = ("__dict__", "__file__")

    def __init__(self, file: str) -> None:
        self.__file__ = file

    def __repr__(self) -> str:
        return f"<Script {self.__file__}: {', '.join(vars(self))}>"

    def __getattr__(self, name: str) -> Any:
        file = object.__getattribute__(self, "__file__")
        raise AttributeError(
            f'{file} has no component or enum "{name}".{suggest(name, vars(self))}'
        )


class Hook(NamedTuple):
    """`fingerprint` changes with its code, and with nothing else that a waiting run can ignore."""

    name: str
    function: Callable[..., Any]
    awaits: list[Await]
    fingerprint: str


class Behaviour(NamedTuple):
    """The code of one component class. `fingerprint` is that of its whole file."""

    declared: typed_tree.Component
    hooks: dict[str, Hook]
    program: Program
    fingerprint: str


@dataclass(slots=True)
class Loaded:
    """One version of a script, linked to this world."""

    origin: Origin
    text: str
    program: Program
    names: dict[str, Any]
    behaviours: dict[type, Behaviour]


class Loader(Resource):
    lasting = True

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.scripts: dict[Origin, Loaded] = {}
        self.behaviours: dict[type, Behaviour] = {}
        self.orders: list[Order] = []
        self.census = StillGroups(state)
        self.timer: HookTimer | None = None
        self._added: dict[str, Binding] = {}
        self._handles: dict[Origin, Script] = {}
        self._classes: dict[Origin, dict[type, None]] = {}
        """Every version of each script's classes that this world has met."""
        state.store.convert = converted

    def add_function(self, function: Callable[..., Any]) -> None:
        signature, call = user_offer(function)

        def call_and_catch_up(*arguments: Any) -> Any:
            try:
                return call(*arguments)
            finally:
                self.catch_up()  # It may have spawned, though a question should not.

        is_question = signature.kind == "question"
        self._added[signature.name] = Binding(signature, call_and_catch_up if is_question else call)

    def load(self, origin: Origin) -> Script:
        """A script that nodes are running is left as it is, for only a reload may change it."""
        if not self._is_in_use(origin):
            self.install(self._linked(origin, _text_of(origin)))
        return self._handles[origin]

    def adopt(self, cls: type[ScriptComponent]) -> None:
        """Take on a class that another world loaded."""
        origin = cls.__origin_script__
        if cls not in self._classes.setdefault(origin, {}):
            loaded = self.scripts.get(origin) or self._linked(origin, _text_of(origin))
            self._classes[origin][cls] = None
            self.install(loaded)

    def recompile(self) -> list[Loaded]:
        """The new version of each script that has changed. Nothing is installed yet."""
        changed = []
        for origin, loaded in self.scripts.items():
            if origin.path and (self._is_in_use(origin) or origin.path.exists()):
                text = _text_of(origin)
                if text != loaded.text:
                    changed.append(self._linked(origin, text))
        return changed

    def install(self, loaded: Loaded) -> None:
        """Make this the version in use, and bring every node's components up to it."""
        origin, successors = loaded.origin, self.state.store.successors
        self.scripts[origin] = loaded
        present = {cls.__name__: cls for cls in loaded.behaviours}
        enums = {enum.name: enum.enum for enum in loaded.program.script.enums}
        self._handles.setdefault(origin, Script(origin.name)).__dict__ = present | enums
        classes = self._classes.setdefault(origin, {})
        classes |= dict.fromkeys(loaded.behaviours)
        for cls in classes:
            self.behaviours.pop(cls, None)
            successors.pop(cls, None)
            if cls not in loaded.behaviours:
                self._retire(cls, present.get(cls.__name__))
        self.behaviours |= loaded.behaviours

    def catch_up(self) -> None:
        """Let generated code see the world as it is now."""
        self.census.clear()
        names = present_names(self.state)
        for loaded in self.scripts.values():
            loaded.names.update(names)

    def _is_in_use(self, origin: Origin) -> bool:
        loaded = self.scripts.get(origin)
        return loaded is not None and any(map(self.state.store.count, loaded.behaviours))

    def _linked(self, origin: Origin, text: str) -> Loaded:
        offers = built_in_offers() | self._added
        program = _compiled(text, origin.name, tuple(offer.signature for offer in offers.values()))
        verbs = {verb_name(name): offer.function for name, offer in offers.items()}
        names = program.module.link(verbs | {"give": self.orders.append, "census": self.census})
        fingerprint = _fingerprint(program.source.text)
        behaviours: dict[type, Behaviour] = {}
        for declared in program.script.components:
            cls = component_class(origin, declared.name, declared.doc, *declared.fields)
            hooks = {name: _hook(hook, program, names) for name, hook in declared.hooks.items()}
            behaviours[cls] = Behaviour(declared, hooks, program, fingerprint)
        return Loaded(origin, text, program, names, behaviours)

    def _retire(self, cls: type, successor: type | None) -> None:
        store = self.state.store
        if successor:
            store.successors[cls] = successor
        node: Node
        old: ScriptComponent
        for node, old in store.all(cls):
            order = [successor if held is cls else held for held in components_of(node)]
            store.detach(node, cls)
            if successor:
                store.attach(node, converted(old, successor))
                # A node's scripts run in the order that they were added.
                reorder_components(node, filter(None, order))


def _text_of(origin: Origin) -> str:
    return read_text(origin.path) if origin.path else origin.source


def _hook(declared: typed_tree.Function, program: Program, names: dict[str, Any]) -> Hook:
    awaits = program.module.awaits[declared.name]
    layout = [[local.type.name for local in point.saved] for point in awaits]
    fingerprint = _fingerprint(f"{declared.wording} {layout}")
    return Hook(declared.name, names[declared.name], awaits, fingerprint)


def _fingerprint(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
