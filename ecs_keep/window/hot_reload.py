"""Brings saved scripts, art and Python into a game in play."""

import importlib
import sys
import sysconfig
import traceback
from importlib.util import cache_from_source
from pathlib import Path

from ecs_keep.core import CompileError
from ecs_keep.render.renderer import Renderer
from ecs_keep.runtime.state import State
from ecs_keep.scenes import Scene
from ecs_keep.systems.animation.art import Art
from ecs_keep.systems.scripts import script_files
from ecs_keep.systems.ui.layout import LayoutCache
from ecs_keep.systems.ui.text import MissingFonts
from ecs_keep.window.file_watcher import FileWatcher
from ecs_keep.window.session import Session
from ecs_keep.world import state_in

_ONLY_SEEN = frozenset((".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".tga", ".ttf", ".otf"))
"""Pictures and fonts, which are swapped in with no restart."""


class Reloader:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._watcher = FileWatcher()
        self._scene_is_stale = False
        """Its files have changed, and it has not yet been built without an error."""
        self._module_count = 0
        if session.survives:
            session.survives = (Exception,)
        self.look()

    def look(self) -> str:
        """Take up whatever has been saved. Gives what was done, in a few words."""
        session, state = self._session, state_in(self._session.world)
        scripts = set(script_files(state))
        self._watcher.watch(scripts | state.assets.asked)
        self._watch_scene(session.scene)
        saved = self._watcher.saved()
        if not saved:
            return ""
        art = {file for file in saved if file.suffix.lower() in _ONLY_SEEN}
        try:
            # A scene may have failed only for a script that is now mended.
            if session.scene and (self._scene_is_stale or saved - scripts - art):
                self._restart(session.scene, saved)
                return "Restarted"
            if art:
                _forget_art(state)
            if saved - art:
                session.world.reload_scripts()
                session.note_edit()
        except Exception as error:  # The user's Python may raise anything.
            self._watcher.watch(_files_blamed(error))  # The old scene may lack them.
            session.report(error)
            return ""
        session.forget_error()
        return "Reloaded " + ", ".join(sorted(file.name for file in saved))

    def close(self) -> None:
        self._watcher.close()

    def _watch_scene(self, scene: Scene | None) -> None:
        if scene and scene.file and scene.read_again and len(sys.modules) != self._module_count:
            self._module_count = len(sys.modules)
            self._watcher.watch([scene.file, *_own_modules(scene).values()])

    def _restart(self, scene: Scene, saved: set[Path]) -> None:
        self._scene_is_stale, self._module_count = True, 0
        # All of them, since one that has not changed may hold what it took from one that has.
        for name in _own_modules(scene):
            del sys.modules[name]
        for file in saved:
            if file.suffix == ".py":  # Its bytecode would miss a second save within a second.
                Path(cache_from_source(str(file))).unlink(missing_ok=True)
        importlib.invalidate_caches()
        self._session.restart(scene.read_again() if scene.read_again else scene)
        self._scene_is_stale = False


def _own_modules(scene: Scene | None) -> dict[str, Path]:
    """The game's: those in its scene's folder and below, but for any that are installed there."""
    if not (scene and scene.file and scene.read_again):
        return {}
    installed = [Path(sysconfig.get_path(kind)) for kind in ("stdlib", "purelib", "platlib")]
    files = {
        name: Path(file)
        for name, module in list(sys.modules.items())
        if name.partition(".")[0] not in ("ecs_keep", "__main__")
        and str(file := getattr(module, "__dict__", {}).get("__file__") or "").endswith(".py")
    }
    return {
        name: file
        for name, file in files.items()
        if file.is_relative_to(scene.file.parent) and not any(map(file.is_relative_to, installed))
    }


def _files_blamed(error: Exception) -> list[Path]:
    if isinstance(error, CompileError):
        return [Path(mistake.file) for mistake in error.diagnostics]
    if isinstance(error, SyntaxError) and error.filename:
        return [Path(error.filename)]
    calls = traceback.extract_tb(error.__traceback__)
    return [Path(call.filename) for call in calls if call.name == "<module>"]


def _forget_art(state: State) -> None:
    state.assets.forget()
    for cache in (Renderer, Art, MissingFonts, LayoutCache):
        if cache in state.resources:
            state.resources.pop(cache).close()
