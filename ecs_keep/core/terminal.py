"""Prints what holds a game's names and texts, so that a terminal shows them and obeys none."""

import sys
from typing import TextIO

_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if code != ord("\t")}
_BUT_NEWLINES = _CONTROLS | {ord("\n"): "\n"}


def say(text: object, stream: TextIO | None = None) -> None:
    """`print`, with escapes for control characters and for any that the stream cannot encode."""
    stream = stream or sys.stdout
    encoding = getattr(stream, "encoding", None) or "utf-8"
    shown = str(text).translate(_BUT_NEWLINES).encode(encoding, "backslashreplace")
    print(shown.decode(encoding), file=stream)


def say_json(document: bytes) -> None:
    """JSON is UTF-8, whatever the terminal is."""
    sys.stdout.flush()
    sys.stdout.buffer.write(document + b"\n")
    sys.stdout.buffer.flush()


def as_line(name: str) -> str:
    """A name that cannot start a line of its own."""
    return name.translate(_CONTROLS)
