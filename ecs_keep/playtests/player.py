"""The process that plays: it reads runs from its input, and writes what they came to.

A run that hangs or crashes takes only this process with it, and never a worker of the executor.
"""

import faulthandler
import gc
import mmap
import os
import pickle
import signal
import struct
import sys
import time
from pathlib import Path
from typing import IO, Any

from ecs_keep.core import KeepError
from ecs_keep.playtests.match import play
from ecs_keep.playtests.parcel import Parcel, packed
from ecs_keep.playtests.plan import Plan
from ecs_keep.scenes import reading

STEP = struct.Struct("<q")
"""The status file starts with the step under way, or 0. Anything after that tells of a hang."""


class Watchdog:
    """Ends the process when a step takes too long, even inside a kernel."""

    def __init__(self, status: IO[bytes], timeout: float) -> None:
        self._status, self._timeout = status, timeout
        self._step = mmap.mmap(status.fileno(), STEP.size)
        self._wound = 0.0
        status.seek(STEP.size)

    def __call__(self, step: int) -> None:
        STEP.pack_into(self._step, 0, step)
        # Winding it starts a thread, which is too slow for every step.
        if (now := time.monotonic()) > self._wound + self._timeout / 10:
            faulthandler.dump_traceback_later(self._timeout * 1.1, file=self._status, exit=True)
            self._wound = now

    def rest(self) -> None:
        faulthandler.cancel_dump_traceback_later()
        self._wound = 0.0


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for whoever started the playtest.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # What the game prints must not be taken for an answer.

    def answer(value: Any) -> None:
        pickle.dump(value, answers)
        answers.flush()

    parcel, roots, status_file = pickle.load(requests)
    try:
        plan = _unwrapped(parcel, roots)
    except (Exception, SystemExit) as error:
        answer(f"{type(error).__name__}: {error}")
        return
    answer(None)
    gc.freeze()  # Or each full collection would walk the libraries.
    with Path(status_file).open("r+b") as status:
        watchdog = Watchdog(status, plan.timeout)
        while requests.peek(1):
            run, fatal = pickle.load(requests)
            watchdog(0)
            outcome = play(plan, pickle.loads(run), watchdog, fatal)
            watchdog.rest()
            outcome.row.params = {}  # The sender has them.
            try:
                answer(packed(outcome, "what measure gave"))
            except KeepError as error:
                outcome.row.measures, outcome.row.error = {}, str(error)
                answer(packed(outcome, "the row"))


def _unwrapped(parcel: Parcel, roots: tuple[str, ...]) -> Plan:
    sys.path[:] = [*roots, *sys.path] if parcel.is_copied else [*parcel.path, *roots]
    with reading():  # A `play` at the top of a module is for `python game.py` alone.
        plan: Plan = pickle.loads(parcel.plan)
    if parcel.folder:
        plan = plan._replace(folder=Path(roots[parcel.folder[0]], parcel.folder[1]))
    folders = sorted({*parcel.roots, *roots}, key=len, reverse=True)
    return plan._replace(other_folders=(*plan.other_folders, *map(Path, folders)))
