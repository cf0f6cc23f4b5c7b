"""Finds the line and column of a place in a JSON file."""

import ast
import contextlib
import json
import re
from collections.abc import Iterator
from pathlib import Path

from ecs_keep.assets.cache import read_text

_STEP = re.compile(r"""\.(\w+)|\[(\d+|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")\]""")
_BYTE = re.compile(r" \(byte (\d+)\)")
_GAP = re.compile(r"[\s,:]*")


def locate(path: Path, place: str) -> str:
    """`file:line:column` for a place, such as `.clips['walk'].frames[2]`, in a valid file."""
    text = read_text(path)
    at = _past_gap(text, 0)
    # Where Python's reader gives up, the place found so far is near enough.
    with contextlib.suppress(KeyError, ValueError, RecursionError):
        for field, key in _STEP.findall(place):
            at = dict(_members(text, at))[field or ast.literal_eval(key)]
    line, column = _line_and_column(text[:at])
    return f"{path}:{line}:{column}"


def place_of_error(data: bytes, error: Exception) -> tuple[int, int]:
    """The line and column at which msgspec found the text not to be JSON."""
    byte = _BYTE.search(str(error))
    return _line_and_column(data[: int(byte[1]) if byte else None].decode(errors="ignore"))


def not_json(error: Exception) -> str:
    reason = _BYTE.sub("", str(error)).removeprefix("JSON is malformed: ")
    return f"this is not valid JSON: {reason.replace('Input data was truncated', 'it ends early')}."


def _line_and_column(before: str) -> tuple[int, int]:
    return before.count("\n") + 1, len(before) - before.rfind("\n")


def _members(text: str, start: int) -> Iterator[tuple[str | int, int]]:
    """The key or index of each value in the object or list at `start`, and where it begins."""
    read = json.JSONDecoder().raw_decode
    index, at = 0, _past_gap(text, start + 1)
    while text[start] in "[{" and text[at] not in "]}":
        key: str | int = index
        if text[start] == "{":
            key, end = read(text, at)
            at = _past_gap(text, end)
        yield key, at
        index, at = index + 1, _past_gap(text, read(text, at)[1])


def _past_gap(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at
