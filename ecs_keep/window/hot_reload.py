"""Brings saved scripts and scene files into a game in play."""

from pathlib import Path

from ecs_keep.core import CompileError
from ecs_keep.systems.scripts import script_files
from ecs_keep.window.file_watcher import FileWatcher
from ecs_keep.window.session import Session
from ecs_keep.world import state_in


class Reloader:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._watcher = FileWatcher()
        self._scene_is_stale = False
        """The scene's file has changed, and has not yet been built without an error."""
        if session.survives:
            session.survives = (Exception,)
        self.look()

    def look(self) -> str:
        """Take up whatever has been saved. Gives what was done, in a few words."""
        session, scene = self._session, self._session.scene
        self._watcher.watch(script_files(state_in(session.world)))
        if scene and scene.file and scene.read_again:
            self._watcher.watch([scene.file])
        saved = self._watcher.saved()
        if not saved:
            return ""
        try:
            # A scene may have failed only for a script that is now mended.
            if scene and scene.read_again and (self._scene_is_stale or scene.file in saved):
                self._scene_is_stale = True
                session.restart(scene.read_again())
                self._scene_is_stale = False
                return "Restarted"
            session.world.reload_scripts()
        except Exception as error:  # The user's Python may raise anything.
            if isinstance(error, CompileError):  # It may be a script that the old scene lacks.
                self._watcher.watch(Path(mistake.file) for mistake in error.diagnostics)
            session.report(error)
            return ""
        session.forget_error()
        return "Reloaded " + ", ".join(sorted(file.name for file in saved))

    def close(self) -> None:
        self._watcher.close()
