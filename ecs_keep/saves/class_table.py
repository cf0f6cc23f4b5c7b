"""How a snapshot names classes. It can import nothing: each is one that this process has met."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, WeakValueDictionary

from ecs_keep.core import LoadError, Transform, fields_of
from ecs_keep.core.fields import BuiltIn, is_built_in
from ecs_keep.core.schema import Schema
from ecs_keep.core.validation import is_record, members_of
from ecs_keep.runtime.migration import successor
from ecs_keep.runtime.state import State
from ecs_keep.saves.format import BUILT_IN
from ecs_keep.saves.type_registry import script_components
from ecs_keep.systems.scripts import Origin, origin_of
from ecs_keep.systems.scripts.loader import Loader

# A class has a random token, which no other process, and no class that is made later, will know.
_tokens: WeakKeyDictionary[type, bytes] = WeakKeyDictionary()
_by_token: WeakValueDictionary[bytes, type] = WeakValueDictionary()


class Entry(NamedTuple):
    token: bytes
    name: str
    is_ours: bool
    script: tuple[str, str, str] | None
    """Its path if it has a file, its name and its source."""


def entry_of(cls: type) -> Entry:
    if cls not in _tokens:
        _tokens[cls] = os.urandom(8)
        _by_token[_tokens[cls]] = cls
    origin = origin_of(cls)
    script = origin and (str(origin.path or ""), origin.name, origin.source)
    return Entry(_tokens[cls], cls.__name__, is_built_in(cls), script)


def original(entry: Entry) -> type | None:
    return _by_token.get(entry.token)


def component_class(state: State, entry: Entry) -> type | None:
    """This world's class for a component. None for one that its script has dropped."""
    if entry.script is not None:
        path, name, source = entry.script
        origin = Origin(Path(path) if path else None, name, source)
        # The version that the world has, whatever is on disk by now.
        loaded = state.resource(Loader).scripts.get(origin)
        classes = loaded.behaviours if loaded else script_components(state, *origin)
        return successor(entry.name, classes)
    store = state.store
    known = sorted(store.indexes, key=lambda cls: not store.count(cls))
    return _choose(entry, [Transform, *BUILT_IN.values(), *(c for c in known if not origin_of(c))])


def held_class(entry: Entry, holder: type) -> type:
    """The class for a value somewhere inside a `holder`, which may have been reloaded since."""
    known = original(entry)
    if entry.is_ours:
        return known or _choose(entry, [*_declared(holder, {}), *BuiltIn.__subclasses__()])
    return _choose(entry, _declared(holder, {}))


def _choose(entry: Entry, classes: Iterable[type]) -> type:
    fitting = [cls for cls in classes if is_built_in(cls) == entry.is_ours]
    known = original(entry)
    found = known if known in fitting else successor(entry.name, fitting) or known
    if found is None:
        raise LoadError(
            f'The snapshot holds a "{entry.name}", which this world does not know. Pass a '
            "component's class to world.register, and name any other in its field's annotation."
        )
    return found


def _declared(cls: Any, found: dict[type, None]) -> dict[type, None]:
    """A class, and all that its annotations name, and theirs."""
    if isinstance(cls, type) and cls not in found:
        found[cls] = None
        schemas: list[Schema] = list(members_of(cls))
        if is_record(cls):
            schemas = [field.schema for field in fields_of(cls).values()]
        for schema in schemas:
            schemas.extend(schema.parts)
            _declared(schema.type, found)
    return found
