"""Reads a JSON file that people write by hand, and gives each mistake its line and column."""

import ast
import contextlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

from ecs_keep.components.checks import BadValueError
from ecs_keep.components.errors import LoadError
from ecs_keep.systems.assets import read_text
from ecs_keep.systems.json_files import Decoder, MisfitError, read_json

T = TypeVar("T")

_STEP = re.compile(r"""\.(\w+)|\[(\d+|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")\]""")
_GAP = re.compile(r"[\s,:]*")


@contextlib.contextmanager
def json_file(path: Path, cls: type[T]) -> Iterator[T]:
    """The file as a Struct. A `misfit` raised in the block is told like a mistake in reading."""
    try:
        yield Decoder(path).build(read_json(path), cls)
    except BadValueError as error:
        where = locate(path, error.path)
        error.path = error.path.removeprefix(".") or "the file"
        raise LoadError(error.explain(f"{where}: ")) from None


def misfit(place: str, complaint: str) -> BadValueError:
    """A mistake at a place such as `.clips['walk'].frames[2]`."""
    return MisfitError(complaint).inside(place)


def locate(path: Path, place: str) -> str:
    """`file:line:column` for a place in a valid JSON file."""
    text = read_text(path)
    at = _past_gap(text, 0)
    # Where Python's reader gives up, the place found so far is near enough.
    with contextlib.suppress(KeyError, ValueError, RecursionError):
        for field, key in _STEP.findall(place):
            at = dict(_members(text, at))[field or ast.literal_eval(key)]
    line, column = text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at)
    return f"{path}:{line}:{column}"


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
