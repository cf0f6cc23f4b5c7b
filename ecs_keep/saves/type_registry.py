"""Finds the component classes that a world file names."""

from pathlib import Path
from typing import Any

from ecs_keep.core import BadValueError, Component, Transform, fields_of
from ecs_keep.core.errors import KeepError, did_you_mean, suggest
from ecs_keep.core.names import PREFIX, yields_name
from ecs_keep.core.schema import Schema
from ecs_keep.runtime.state import State
from ecs_keep.saves.decoding import WorldDecoder
from ecs_keep.saves.format import BUILT_IN, PYTHON_PREFIX, ScriptEntry, WorldFile, layout_of
from ecs_keep.systems import scripts


class TypeRegistry:
    """It looks only among classes that the world knows, so a file can import nothing."""

    def __init__(self, state: State, file: WorldFile, assets: Path) -> None:
        self._state, self._file, self._assets = state, file, assets
        known = [cls for cls in state.store.indexes if cls not in (*BUILT_IN.values(), Transform)]
        # Of two with one name, the one in use comes last, and wins.
        known.sort(key=lambda cls: state.store.count(cls) > 0)
        users = {cls.__name__: cls for cls in known if not scripts.origin_of(cls)}
        recent = {name: cls for name, cls in BUILT_IN.items() if yields_name(cls)}
        self._python = users | {name: cls for name, cls in BUILT_IN.items() if name not in recent}
        if file.files is None:  # Written by hand. In a save, the bare name is always the game's.
            self._python = recent | self._python
        self._classes: dict[str, type | None] = {
            **self._python,
            **{PYTHON_PREFIX + name: cls for name, cls in users.items()},
            **{PREFIX + name: cls for name, cls in recent.items()},
        }

    def find(self, key: str) -> type | None:
        """None for a component that its script has dropped since the save."""
        if key not in self._classes:
            script, _, name = key.rpartition(":")
            if not script or key.startswith((PYTHON_PREFIX, PREFIX)):
                raise KeepError(
                    f'there is no component "{name}".{did_you_mean(name, self._python)} A Python '
                    f'class needs world.register first, and a script\'s is "FILE.rgs:{name}".'
                )
            self._classes[key] = self._scripted(script, name)
        return self._classes[key]

    def carry_over(self, decoder: WorldDecoder, key: str, fields: Any) -> Any:
        """Keep the saved fields that the script still has, by name and type, as a reload does."""
        script, _, name = key.rpartition(":")
        cls, entry = self._classes[key], self._file.scripts.get(script)
        if cls is None or entry is None or not isinstance(fields, dict):
            return fields
        then, now = entry.layouts.get(name, {}), layout_of(cls)
        return {
            field: scripts.within_range(cls, field, raw) if field in then else raw
            for field, raw in fields.items()
            if field not in then
            or (then[field] == now.get(field) and _still_fits(decoder, cls, field, raw))
        }

    def _scripted(self, script: str, name: str) -> type | None:
        entry = self._file.scripts.get(script, ScriptEntry())
        if entry.source is not None:
            loaded = scripts.compile_script(self._state, entry.source, entry.name or script)
        else:
            loaded = scripts.load_script(self._state, self._assets / script)
        declared = {
            each: cls
            for each, cls in vars(loaded).items()
            if isinstance(cls, type) and issubclass(cls, Component)
        }
        if name not in declared and name not in entry.layouts:
            raise KeepError(f'{script} has no component "{name}".{suggest(name, declared)}')
        return declared.get(name)


def _still_fits(decoder: WorldDecoder, cls: type, field: str, raw: Any) -> bool:
    """False for an enum's variant that is gone. Any other mistake is left to be reported."""
    schema = fields_of(cls)[field].schema
    if not _holds_enum(schema):
        return True
    try:
        decoder.build(raw, schema)
    except BadValueError:
        return False
    return True


def _holds_enum(schema: Schema) -> bool:
    return schema.is_enum or any(map(_holds_enum, schema.parts))
