"""Sets that a loop goes through in one order: in every run, and after a restore.

Python's own follow addresses, a seed drawn for each process, and their history.
"""

import enum
import numbers
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import msgspec


class NoOrderError(Exception):
    """A member has nothing but its address to be sorted by."""


def in_order(members: Iterable[Any]) -> list[Any]:
    """Nodes in spawn order, and values from the least."""
    listed = list(members)
    if set(map(type, listed)) in ({int}, {str}):
        return sorted(listed)
    return sorted(listed, key=_rank)


def _rank(value: Any) -> tuple[Any, ...]:
    if (entity := getattr(value, "_entity", None)) is not None:
        return 0, entity
    if isinstance(value, tuple):
        return 1, tuple(map(_rank, value))
    if isinstance(value, int | float | numbers.Real):
        return 2, value
    if isinstance(value, str):
        return 3, value
    if value is None:
        return (4,)
    if isinstance(value, enum.Enum):
        return (
            5,
            type(value).__name__,
            _rank(value.value if isinstance(value, enum.Flag) else value.name),
        )
    if isinstance(value, frozenset):
        return 6, tuple(sorted(map(_rank, value)))
    if goes_by_identity(value):
        raise NoOrderError
    if isinstance(value, msgspec.Struct):
        return 7, type(value).__name__, _rank(msgspec.structs.astuple(value))
    if (names := getattr(value, "__dataclass_fields__", None)) is None:
        raise NoOrderError
    return 7, type(value).__name__, _rank(tuple(getattr(value, name) for name in names))


def goes_by_identity(value: object) -> bool:
    hasher: object = type(value).__hash__
    return hasher is object.__hash__


def _looped(members: Iterator[Any]) -> Iterator[Any]:
    listed = list(members)
    try:
        return iter(in_order(listed))
    except NoOrderError:  # `problems` reports it.
        return iter(listed)


class SortedSet(set[Any]):
    __slots__ = ()

    def __iter__(self) -> Iterator[Any]:
        return _looped(set.__iter__(self))

    def __repr__(self) -> str:
        return f"{{{', '.join(map(repr, self))}}}" if self else "set()"

    def pop(self) -> Any:
        if not self:
            raise KeyError("pop from an empty set")
        self.remove(first := next(iter(self)))
        return first


class SortedFrozenSet(frozenset[Any]):
    __slots__ = ()

    def __iter__(self) -> Iterator[Any]:
        return _looped(frozenset.__iter__(self))

    def __repr__(self) -> str:
        return f"frozenset({SortedSet(self) or ''})"


SORTED: dict[type, type] = {set: SortedSet, frozenset: SortedFrozenSet}


def _keeping_its_type(method: Callable[..., Any]) -> Callable[..., Any]:
    def combined(self: Any, *others: Any) -> Any:
        result = method(self, *others)
        return result if result is NotImplemented else type(self)(result)

    return combined


for _plain, _sorted in SORTED.items():
    for _name in (
        *("__and__", "__or__", "__sub__", "__xor__", "__rand__", "__ror__", "__rsub__", "__rxor__"),
        *("copy", "difference", "intersection", "symmetric_difference", "union"),
    ):
        setattr(_sorted, _name, _keeping_its_type(getattr(_plain, _name)))
