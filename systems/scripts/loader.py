"""The scripts that one world has loaded."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from ecs_keep.assets.cache import read_text
from ecs_keep.core import KeepError, Node, suggest
from ecs_keep.core.inner import components_of, reorder_components
from ecs_keep.rgs_compiler import Program, compile_program
from ecs_keep.rgs_compiler.types import Host, Shape, Signature
from ecs_keep.runtime import migration
from ecs_keep.runtime.losses import note_loss
from ecs_keep.runtime.state import Resource, State
from ecs_keep.systems.scripts.access import accessor, python_shapes
from ecs_keep.systems.scripts.behaviours import Behaviour, Linked
from ecs_keep.systems.scripts.bindings import Binding, built_in_offers, user_offer
from ecs_keep.systems.scripts.classes import Origin, ScriptComponent, component_class
from ecs_keep.systems.scripts.orders import Orders
from ecs_keep.systems.scripts.shortcuts import Shortcuts
from ecs_keep.systems.scripts.turns import HookTimer


class Script:
    """A loaded script: one attribute for each of its components, enums and structs."""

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


@dataclass(slots=True)
class Loaded:
    """One version of a script. `texts` are its own and those of the files that it uses."""

    origin: Origin
    texts: dict[str, str]
    linked: Linked
    behaviours: dict[type, Behaviour]
    added: dict[str, Binding]
    """The game's functions, as they were when it was linked."""

    def is_like(self, other: "Loaded") -> bool:
        return self.linked.program is other.linked.program and self.added == other.added


class Loader(Resource):
    lasting = True

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.scripts: dict[Origin, Loaded] = {}
        self.behaviours: dict[type, Behaviour] = {}
        self.orders = Orders()
        self.shortcuts = Shortcuts(state)
        self.timer: HookTimer | None = None
        self.version = 0
        """Goes up with each script that is installed."""
        self.epoch = 0
        """Goes up whenever the world may have changed under the scripts."""
        self.functions: dict[str, Callable[..., Any]] = {}
        self._added: dict[str, Binding] = {}
        self._timed: dict[Origin, dict[str, Any]] = {}
        """The names of each script that asks the time."""
        self._handles: dict[Origin, Script] = {}
        self._classes: dict[Origin, dict[type, None]] = {}
        """Every version of each script's classes that this world has met."""
        self._present: dict[Origin, dict[str, type]] = {}
        state.store.convert = partial(migration.carried, node=None)

    def copy_setup(self, clone: State, functions: list[Callable[..., Any]] | None = None) -> None:
        """The clone gets the versions that are in use here, whatever is on disk by now."""
        other = clone.resource(Loader)
        for function in functions or self.functions.values():
            other.add_function(function)
        for origin, loaded in self.scripts.items():
            other.take_on(origin, loaded, self._classes[origin])

    def take_on(self, origin: Origin, loaded: Loaded, classes: dict[type, None]) -> None:
        self._classes[origin] = classes.copy()
        self.install(self._link(origin, loaded.texts, loaded.linked.program))

    def add_function(self, function: Callable[..., Any]) -> None:
        signature, call = user_offer(function)

        def call_and_catch_up(*arguments: Any) -> Any:
            try:
                return call(*arguments)
            finally:
                self.catch_up()  # It may have spawned, though a question should not.

        is_question = signature.kind == "question"
        self.functions[signature.name] = function
        self._added[signature.name] = Binding(signature, call_and_catch_up if is_question else call)

    def host(self) -> Host:
        """What a script that is compiled now can reach."""
        verbs = tuple(offer.signature for offer in (built_in_offers() | self._added).values())
        read = partial(_text_of, known={})
        return Host(verbs, python_shapes(self.state), read, str(self.state.assets.folder))

    def load(self, origin: Origin) -> Script:
        """A script that nodes are running is left as it is, for only a reload may change it."""
        if not self._is_in_use(origin):
            loaded = self._compile(origin, self._texts_in_use())
            # A prefab may load its script for each node, which must not upset the others.
            if origin not in self.scripts or not loaded.is_like(self.scripts[origin]):
                self.install(loaded)
        return self._handles[origin]

    def adopt(self, cls: type[ScriptComponent]) -> None:
        """Take on a class that another world loaded."""
        origin = cls.__origin_script__
        if cls not in self._classes.setdefault(origin, {}):
            loaded = self.scripts.get(origin) or self._compile(origin, self._texts_in_use())
            self._classes[origin][cls] = None
            self.install(loaded)

    def recompile(self) -> list[Loaded]:
        """The new version of each script that has changed. Nothing is installed yet."""
        changed = []
        for origin, loaded in self.scripts.items():
            if self._is_in_use(origin) or not origin.path or origin.path.exists():
                texts = {} if origin.path else {origin.name: origin.source}
                if not _are_current(loaded.texts, texts):
                    changed.append(self._compile(origin, {}))
        return changed

    def install(self, loaded: Loaded) -> None:
        """Make this the version in use, and bring every node's components up to it."""
        origin, successors = loaded.origin, self.state.store.successors
        self.scripts[origin] = loaded
        self.version += 1
        self._timed.pop(origin, None)
        if "now" in loaded.linked.program.module.globals.given:
            self._timed[origin] = loaded.linked.names
        present = self._present.setdefault(origin, {})
        present.clear()
        present.update({cls.__name__: cls for cls in loaded.behaviours})
        types = {one.name: one.enum or one.struct for one in loaded.linked.program.script.types}
        self._handles.setdefault(origin, Script(origin.name)).__dict__ = types | present
        classes = self._classes.setdefault(origin, {})
        classes |= dict.fromkeys(loaded.behaviours)
        for cls in classes:
            self.behaviours.pop(cls, None)
            successors.pop(cls, None)
            if cls not in loaded.behaviours:
                self._retire(cls, migration.successor(cls.__name__, loaded.behaviours), origin)
        self.behaviours |= loaded.behaviours

    def catch_up(self) -> None:
        """Let generated code see the world as it is now."""
        self.epoch += 1
        self.shortcuts.catch_up()
        for names in self._timed.values():
            names["now"] = self.state.time

    def class_finder(self, origin: Origin, key: Hashable) -> Callable[[], type | None]:
        """For the key of a `Shape` that the script at `origin` names."""
        if isinstance(key, type):
            return lambda: key
        assert isinstance(key, tuple)
        file, name = key
        owner = origin if file == origin.name else Origin.of_file(Path(file))
        return partial(self._present.setdefault(owner, {}).get, name)

    def _is_in_use(self, origin: Origin) -> bool:
        loaded = self.scripts.get(origin)
        return loaded is not None and any(map(self.state.store.count, loaded.behaviours))

    def _texts_in_use(self) -> dict[str, str]:
        """A script that uses one of these files has to agree with what is running."""
        running = (origin for origin in self.scripts if origin.path and self._is_in_use(origin))
        return {origin.name: self.scripts[origin].texts[origin.name] for origin in running}

    def _compile(self, origin: Origin, known: dict[str, str]) -> Loaded:
        text = read_text(origin.path) if origin.path else origin.source
        host, known = self.host(), known | {origin.name: text}
        folder = "" if origin.path else host.folder
        cached = _cache(text, origin.name, host.verbs, host.components, folder)
        if not cached or not _are_current(cached[0][0], known):
            texts = {origin.name: text}

            def read(file: str) -> str:
                return texts.setdefault(file, _text_of(file, known))

            host = Host(host.verbs, host.components, read, folder)
            cached[:] = [(texts, compile_program(text, origin.name, host))]
        return self._link(origin, *cached[0])

    def _link(self, origin: Origin, texts: dict[str, str], program: Program) -> Loaded:
        ours, orders, shortcuts = built_in_offers(), self.orders, self.shortcuts.by_verb()
        names: dict[str, object] = {
            "give": orders.given.append,
            "promise": orders.promise,
        }
        for name, verb in program.module.globals.verbs.items():
            if verb.access:
                find_class = self.class_finder(origin, verb.access.shape.key)
                names[name] = accessor(verb.access, find_class, orders)
            elif verb.is_built_in:
                names[name] = shortcuts.get(verb.name, ours[verb.name].function)
            else:
                names[name] = self._added[verb.name].function
        declared = program.script.components
        classes = {one.name: component_class(origin, one) for one in declared}
        for name, (component, slot) in program.module.globals.setters.items():
            names[name] = getattr(classes[component], slot).__set__
        linked = Linked(program, program.module.link(names))
        behaviours: dict[type, Behaviour] = {
            classes[one.name]: Behaviour(one, linked) for one in declared
        }
        return Loaded(origin, texts, linked, behaviours, self._added.copy())

    def _retire(self, cls: type, successor: type | None, origin: Origin) -> None:
        store = self.state.store
        if successor:
            store.successors[cls] = successor
        node: Node
        old: ScriptComponent
        for node, old in store.all(cls):
            order = [successor if held is cls else held for held in components_of(node)]
            store.detach(node, cls)
            if successor and successor not in components_of(node):
                store.attach(node, migration.carried(old, successor, node))
                # A node's scripts run in the order that they were added.
                reorder_components(node, filter(None, order))
            else:
                note_loss(node, migration.lost_component(cls.__name__, Path(origin.name).name))


@lru_cache(maxsize=256)
def _cache(
    _text: str, _file: str, _verbs: tuple[Signature, ...], _shapes: tuple[Shape, ...], _folder: str
) -> list[tuple[dict[str, str], Program]]:
    """Room for the script's latest program, with the texts that it was made from."""
    return []


def _text_of(file: str, known: dict[str, str]) -> str:
    return known[file] if file in known else read_text(Path(file))


def _are_current(texts: dict[str, str], known: dict[str, str]) -> bool:
    with suppress(KeepError):  # Compiling will say what is wrong with the file.
        return all(_text_of(file, known) == text for file, text in texts.items())
    return False
