"""Fields' values as text, and back."""

import ast
import contextlib
import enum
import itertools
import reprlib
from collections.abc import Iterator, Mapping
from typing import Any

from ecs_keep.core import BadValueError, KeepError, Node, hierarchy
from ecs_keep.core.fields import Field
from ecs_keep.world import World, state_in

_MOST_ITEMS = 16


def shown(value: object, depth: int = 3) -> str:
    """Short enough to read at a glance."""
    match value:
        case _ if not depth:
            return "…"
        case enum.Enum() | Node():
            return str(value.name)
        case float():
            return f"{round(value, 2) + 0.0:.2f}".rstrip("0").rstrip(".")
        case str():
            return f'"{value[:200]}"'.replace("\n", "\\n")
        case tuple() | list():
            return "(" + ", ".join(shown(item, depth - 1) for item in value[:_MOST_ITEMS]) + ")"
        case Mapping():
            pairs = itertools.islice(value.items(), _MOST_ITEMS)
            return "{" + ", ".join(f"{key}: {shown(item, depth - 1)}" for key, item in pairs) + "}"
    return reprlib.repr(value)


def as_typed(value: object) -> str | None:
    """Text that gives exactly this value back, or None if it cannot be typed."""
    if isinstance(value, Node):
        return hierarchy.path_of(value)
    if isinstance(value, str) and value.isprintable():
        return value
    try:
        return repr(_plain(value))
    except (TypeError, RecursionError):
        return None


def _plain(value: object) -> object:
    match value:
        case None | bool() | int() | float() | str():
            return value
        case tuple():
            return tuple(map(_plain, value))
        case list():
            return list(map(_plain, value))
        case Mapping():
            return {_plain(key): _plain(item) for key, item in value.items()}
    raise TypeError


def choices(field: Field, value: object) -> tuple[Any, ...]:
    """The values that a click steps through, for a field that has only a few."""
    if isinstance(value, bool):
        return False, True
    if isinstance(value, enum.Enum):
        return tuple(type(value))
    return field.schema.choices


def parse(text: str, field: Field, world: World) -> Any:
    """The first reading of a text that suits a field. Nothing in it is ever run."""
    errors = []
    for reading in _readings(text, world):
        try:
            return field.check(reading)
        except BadValueError as error:
            errors.append(error)
    raise KeepError(errors[0].explain(field.name))


def _readings(text: str, world: World) -> Iterator[object]:
    with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        yield ast.literal_eval(text.strip())
    with contextlib.suppress(ValueError):
        yield float(text)  # For "inf".
    yield text
    if (node := state_in(world).store.find(text.strip())) is not None:
        yield node
