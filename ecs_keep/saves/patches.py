"""The game's own version, and what mends a save that an older version made."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ecs_keep.core import KeepError, LoadError, as_whole
from ecs_keep.runtime.state import Resource, State


class Patches(Resource):
    lasting = True

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.version: int | None = None
        """None in a game that has never said."""
        self._read = 0
        self._migrations: dict[int, Callable[[Any], object]] = {}

    def set_version(self, version: int | None) -> None:
        if version is not None and not 0 <= as_whole(version, "game_version") <= 2**53:
            raise KeepError(f"game_version must be a whole number from 0, not {version}.")
        self.version = version and int(version)

    def add(self, version: int, fn: Callable[[Any], object]) -> None:
        version = as_whole(version, "add_migration: the version")
        if not callable(fn):
            raise KeepError(f"add_migration({version}) needs a function of the world, not {fn!r}.")
        if not 0 < version <= (self.version or 0):
            raise KeepError(
                f"add_migration({version}) would never run: its version must be from 1 up to the "
                f"game's own, which is {self.version or 0}. Set world.game_version first."
            )
        self._migrations[version] = fn

    def refuse_newer(self, path: Path, saved: int) -> None:
        if self.version is not None and saved > self.version:
            raise LoadError(
                f"{path}: version {saved} of the game saved it, and this is version "
                f"{self.version}. Update the game to open it."
            )

    def mend(self, path: Path, saved: int) -> None:
        """Run the migrations that a restored game has not had."""
        for version, fn in sorted(self._migrations.items()):
            if version > saved:
                try:
                    fn(self.state.store.world)
                except Exception as error:
                    raise LoadError(
                        f"{path}: the migration to version {version} of the game failed: {error!r}"
                    ) from error

    def adopt(self, saved: int) -> None:
        """A world with no version of its own writes back the one that it read."""
        self._read = saved

    @property
    def version_to_save(self) -> int:
        return self._read if self.version is None else self.version

    def copy_setup(self, clone: State) -> None:
        vars(clone.resource(Patches)).update(
            version=self.version, _read=self._read, _migrations=dict(self._migrations)
        )
