"""A world's art, for code that has to go on when some of it is missing."""

from collections.abc import Callable, Hashable
from typing import TypeVar

from ecs_keep.assets.cache import Assets
from ecs_keep.core import KeepError
from ecs_keep.runtime.state import Resource, State

T = TypeVar("T")


class Art(Resource):
    """Remembers what failed to load, so that a mistake costs one try and one error."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._failed: set[Hashable] = set()
        self._reported: set[str] = set()

    def attempt(self, load: Callable[..., T], *names: Hashable) -> T | None:
        """`load(assets, *names)`, or None if that fails."""
        assets: Assets = self.state.assets
        if self._failed and (load, assets.folder, names) in self._failed:
            return None
        try:
            return load(assets, *names)
        except KeepError:
            self._failed.add((load, assets.folder, names))
            return None

    def report(self, error: KeepError) -> None:
        """Have an error raised when the step ends, unless it has been before."""
        if str(error) not in self._reported:
            self._reported.add(str(error))
            self.state.faults.append(error)
