"""Keeps up with an editor's files, and tells it their mistakes."""

import asyncio
import os
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path

from ecs_keep.checking.discovery import file_named, scripts_in
from ecs_keep.checking.references import surroundings_of
from ecs_keep.checking.scenes import build_scene
from ecs_keep.lsp.analysis import Analysis, Project, span_of
from ecs_keep.lsp.positions import Positions
from ecs_keep.rgs_compiler.diagnostics import Diagnostic
from ecs_keep.world import World

# Edits that piled up during one analysis are read in this time, and answered by one more.
_GATHERING_SECONDS = 0.003


class ScriptServer(LanguageServer):
    def __init__(self, scene: str | None = None) -> None:
        # Whole texts, as pygls would misplace a partial change after a form feed or a U+2028.
        super().__init__(
            "ecs-keep", version("ecs-keep"), text_document_sync_kind=types.TextDocumentSyncKind.Full
        )
        self.scene = scene
        self.project = Project(surroundings_of(World()))
        self._uris: dict[str, str] = {}
        self._reads: dict[str, set[str]] = {}
        """For each open file, those that its last analysis read."""
        self._stale: dict[str, None] = {}
        self._scene_stamp: object = None

    def uri_of(self, path: str) -> str:
        return self._uris.get(path) or from_fs_path(path) or path

    def positions(self, path: str) -> Positions:
        return Positions(self.project.text_of(path), self.workspace.position_codec)

    def scripts(self, beside: str) -> list[str]:
        """Those that are open, those in the editor's folders, and those beside this one."""
        uris = [*self.workspace.folders, *filter(None, [self.workspace.root_uri])]
        found = [file for uri in dict.fromkeys(uris) for file in scripts_in(Path(path_of(uri)))]
        return [*self.project.open, *map(str, [*found, *Path(beside).parent.glob("*.rgs")])]

    def diagnostic(self, analysis: Analysis, at: Positions, one: Diagnostic) -> types.Diagnostic:
        return types.Diagnostic(
            range=at.range(span_of(analysis.source, one)),
            message=f"{one.message}\nhint: {one.hint}" if one.hint else one.message,
            severity=types.DiagnosticSeverity.Error,
            source="ecs-keep",
        )

    def edited(self, uri: str) -> None:
        path = path_of(uri)
        if path.endswith(".py"):  # Some editors send every file of the project.
            return
        self._uris[path] = uri
        self.project.open[path] = self.workspace.get_text_document(uri).source
        self._check_soon([path, *(other for other, read in self._reads.items() if path in read)])

    def closed(self, uri: str) -> None:
        for table in (self._uris, self._reads, self.project.open):
            table.pop(path_of(uri), None)
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
        self._check_soon(list(self.project.open))

    def look_at_disk(self) -> None:
        """Take up changes to the files that are not open, and to the scene."""
        if self.scene:
            self._learn_scene(self.scene)
        self._check_soon(list(self.project.open))

    def _learn_scene(self, scene: str) -> None:
        """Run it, unless it was built whole and the Python beside it is as it was."""
        file = file_named(scene)
        stamp = {one: one.stat().st_mtime_ns for one in file.parent.glob("*.py") if one.is_file()}
        if stamp == self._scene_stamp:
            return
        built = build_scene(scene, file)
        self.project.surroundings = surroundings_of(built.world, built.code)
        self._scene_stamp = stamp if built.code is not None else None
        if built.code is None and ".rgs:" not in built.mistakes[0].partition(": ")[0]:
            message = f"The scene could not be built. {built.mistakes[0]}"
            self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))

    def _check_soon(self, paths: list[str]) -> None:
        self.project.forget()
        if paths and not self._stale:
            asyncio.get_running_loop().call_later(_GATHERING_SECONDS, self._check)
        self._stale |= dict.fromkeys(paths)

    def _check(self) -> None:
        paths, self._stale = self._stale, {}
        for path in filter(self.project.open.__contains__, paths):
            analysis, at, uri = self.project.analysis(path), self.positions(path), self._uris[path]
            self._reads[path] = {file.source.file for file in analysis.files} or {
                *self.project.open
            }
            found = [self.diagnostic(analysis, at, mistake) for mistake in analysis.mistakes]
            number = self.workspace.get_text_document(uri).version
            self.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(uri, found, number)
            )


def path_of(uri: str) -> str:
    """As the compiler writes a path. A file that was never saved goes by its URI."""
    path = to_fs_path(uri)
    return os.path.abspath(path) if path else uri  # noqa: PTH100 (`resolve` would follow links)
