"""What an executor runs: it hands runs to a player process, and starts another if that dies."""

import atexit
import contextlib
import io
import pickle
import subprocess
import sys
import tempfile
import threading
import time
import weakref
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ecs_keep.core import KeepError
from ecs_keep.playtests.match import Fatal, Outcome
from ecs_keep.playtests.parcel import Parcel, release
from ecs_keep.playtests.player import STEP
from ecs_keep.playtests.rows import PlaytestRow

_START = f"from {__package__}.player import main; main()"
_GAMES_KEPT = 2
_GONE = EOFError, OSError, ValueError, pickle.UnpicklingError


class Batch(NamedTuple):
    ticket: str
    """Names the playtest, whose players serve no other."""
    parcel: Parcel
    runs: list[bytes]
    files: bytes | None = None


class Answer(NamedTuple):
    outcomes: list[bytes]
    seconds: float


def run_batch(batch: Batch) -> Answer | None:
    """None asks for the batch again, with the game's files."""
    if batch.parcel.release != release():
        raise KeepError(
            f"playtest: a worker has {release()}, and this is {batch.parcel.release}. "
            "Install the same on both, or their runs would differ."
        )
    with _lock:
        if batch.ticket not in _games:
            if batch.parcel.is_copied and batch.files is None:
                return None
            _games[batch.ticket] = Game(batch.parcel, batch.files)
            for ticket in [each for each in _games if not _games[each].busy][:-_GAMES_KEPT]:
                _games.pop(ticket).close()
        game = _games[batch.ticket]
        game.busy += 1
    try:
        with game.player() as player:
            began = time.perf_counter()
            return Answer([player.play(run) for run in batch.runs], time.perf_counter() - began)
    finally:
        with _lock:
            game.busy -= 1


def forget(ticket: str) -> None:
    """End the players that this process has for a playtest, in mid-run too."""
    with _lock:
        if ticket in _games:
            _games.pop(ticket).close()


class Game:
    """A playtest's files and players, on one worker."""

    def __init__(self, parcel: Parcel, files: bytes | None) -> None:
        self.parcel, self.roots = parcel, parcel.roots
        self.busy, self.is_closed = 0, False
        self.scratch = tempfile.TemporaryDirectory(prefix="ecs-keep-", ignore_cleanup_errors=True)
        self._idle: list[Player] = []
        self._players: weakref.WeakSet[Player] = weakref.WeakSet()
        if files is not None:
            zipfile.ZipFile(io.BytesIO(files)).extractall(self.scratch.name)
            self.roots = tuple(str(Path(self.scratch.name, str(n))) for n in range(len(self.roots)))

    @contextlib.contextmanager
    def player(self) -> Iterator["Player"]:
        with _lock:
            player = self._idle.pop() if self._idle else Player(self)
            self._players.add(player)
        player.start()
        yield player
        self._idle.append(player)

    def close(self) -> None:
        self.is_closed = True
        for player in list(self._players):
            player.stop()
        self.scratch.cleanup()


class Player:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._status = Path(game.scratch.name, f"status {id(self)}")
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        if self._process is not None:
            return
        game = self._game
        with _lock:
            if game.is_closed:
                raise KeepError("playtest: it has been stopped.")
            self._status.write_bytes(STEP.pack(0))
            command = [sys.executable, "-P", "-c", _START]
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        try:
            refusal = self._ask((game.parcel, game.roots, str(self._status)))
        except _GONE:
            refusal = "its process ended"
        if refusal:
            self.stop()
            raise KeepError(
                f"playtest: a worker cannot load the game ({refusal}). It needs the same packages, "
                "and functions that importing their module makes."
            )

    def play(self, run: bytes, fatal: Fatal | None = None) -> bytes:
        self.start()
        try:
            outcome: bytes = self._ask((run, fatal))
        except _GONE:
            died = self._cause_of_death()
            if died.step and fatal is None:
                return self.play(run, died)
            steps, error = fatal or died
            row = PlaytestRow(seed=0, params={}, steps=steps, error=error)
            return pickle.dumps(Outcome(row))
        return outcome

    def stop(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            process.kill()
            process.wait()

    def _ask(self, request: object) -> Any:
        process = self._process
        if process is None or process.stdin is None or process.stdout is None:
            raise EOFError
        pickle.dump(request, process.stdin)
        process.stdin.flush()
        return pickle.load(process.stdout)

    def _cause_of_death(self) -> Fatal:
        process, self._process = self._process, None
        if process is None:
            raise KeepError("playtest: it has been stopped.")
        process.communicate()
        status = self._status.read_bytes()
        (step,) = STEP.unpack_from(status)
        when = f"in step {step}" if step else "while it was being built or measured"
        if status[STEP.size :]:
            return Fatal(step, f"The run hung {when}, and was stopped at its timeout.")
        return Fatal(step, f"The run killed its process {when}, with status {process.returncode}.")


_lock = threading.RLock()
_games: dict[str, Game] = {}


@atexit.register
def _forget_all() -> None:
    for ticket in list(_games):
        forget(ticket)
