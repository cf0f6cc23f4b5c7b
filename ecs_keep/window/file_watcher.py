"""Notices when files are saved."""

import queue
import threading
from collections.abc import Iterable
from pathlib import Path

import watchfiles


class FileWatcher:
    """Watches folders and not the files in them, because many editors save by renaming."""

    def __init__(self) -> None:
        self._files: dict[Path, Path] = {}
        self._touched: queue.SimpleQueue[set[Path]] = queue.SimpleQueue()
        self._stop = threading.Event()
        self._threads: dict[Path, threading.Thread] = {}

    def watch(self, files: Iterable[Path]) -> None:
        for file in set(files).difference(self._files.values()):
            real = file.resolve()
            self._files[real] = file
            if real.parent not in self._threads and real.parent.is_dir():
                self._start(real.parent)

    def saved(self) -> set[Path]:
        """Those that were saved since the last call."""
        touched: set[Path] = set()
        while not self._touched.empty():
            touched |= self._touched.get()
        return {self._files[path] for path in touched & self._files.keys() if path.exists()}

    def close(self) -> None:
        self._stop.set()
        for thread in self._threads.values():
            thread.join()

    def _start(self, folder: Path) -> None:
        listening = threading.Event()
        self._threads[folder] = threading.Thread(
            target=self._watch, args=(folder, listening), daemon=True
        )
        self._threads[folder].start()
        listening.wait(1)

    def _watch(self, folder: Path, listening: threading.Event) -> None:
        for changes in watchfiles.watch(
            folder,
            watch_filter=None,
            debounce=300,
            stop_event=self._stop,
            recursive=False,
            rust_timeout=50,
            yield_on_timeout=True,
        ):
            listening.set()
            if changes:
                self._touched.put({Path(path) for _, path in changes})
