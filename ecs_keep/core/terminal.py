"""Prints what holds a game's names and texts, so that a terminal shows them and obeys none."""

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import TextIO

_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if code != ord("\t")}
_BUT_NEWLINES = _CONTROLS | {ord("\n"): "\n"}


def say(text: object, stream: TextIO | None = None) -> None:
    """`print`, with escapes for control characters and for any that the stream cannot encode."""
    stream = stream or sys.stdout
    encoding = getattr(stream, "encoding", None) or "utf-8"
    shown = str(text).translate(_BUT_NEWLINES).encode(encoding, "backslashreplace")
    with _reader_may_leave(stream):
        print(shown.decode(encoding), file=stream, flush=True)


def say_json(document: bytes) -> None:
    """JSON is UTF-8, whatever the terminal is."""
    with _reader_may_leave(sys.stdout):
        sys.stdout.flush()
        sys.stdout.buffer.write(document + b"\n")
        sys.stdout.buffer.flush()


@contextlib.contextmanager
def _reader_may_leave(stream: TextIO) -> Iterator[None]:
    """As `| head` does. The command goes on in silence, for it may have files to write."""
    try:
        yield
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def as_line(name: str) -> str:
    """A name that cannot start a line of its own."""
    return name.translate(_CONTROLS)
