"""Finds the component classes that a world file names."""

from pathlib import Path

from ecs_keep.core import Transform
from ecs_keep.core.errors import KeepError, did_you_mean, suggest
from ecs_keep.core.names import PREFIX, yields_name
from ecs_keep.runtime.migration import former_names, successor
from ecs_keep.runtime.state import State
from ecs_keep.saves.format import BUILT_IN, PYTHON_PREFIX, ScriptEntry, WorldFile
from ecs_keep.systems import scripts


class TypeRegistry:
    """It looks only among classes that the world knows, so a file can import nothing."""

    def __init__(self, state: State, file: WorldFile, assets: Path) -> None:
        self._state, self._file, self._assets = state, file, assets
        known = [cls for cls in state.store.indexes if cls not in (*BUILT_IN.values(), Transform)]
        # Of two with one name, the one in use comes last, and wins.
        known.sort(key=lambda cls: state.store.count(cls) > 0)
        known = [cls for cls in known if not scripts.origin_of(cls)]
        users = {name: cls for cls in known for name in former_names(cls)}
        users |= {cls.__name__: cls for cls in known}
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

    def _scripted(self, script: str, name: str) -> type | None:
        entry = self._file.scripts.get(script, ScriptEntry())
        path = self._assets / script if entry.source is None else None
        declared = script_components(self._state, path, entry.name or script, entry.source or "")
        if (cls := successor(name, declared)) is None and name not in entry.layouts:
            hint = suggest(name, (each.__name__ for each in declared))
            raise KeepError(f'{script} has no component "{name}".{hint}')
        return cls


def script_components(state: State, path: Path | None, name: str, source: str) -> list[type]:
    """The classes of a script as this world has it: of a file, or else of a text."""
    loaded = (
        scripts.load_script(state, path) if path else scripts.compile_script(state, source, name)
    )
    return [
        cls for cls in vars(loaded).values() if isinstance(cls, type) and scripts.origin_of(cls)
    ]
