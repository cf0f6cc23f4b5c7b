"""Reads a kernel's one signature from its annotations, and checks arguments against it."""

import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Annotated, Any, NamedTuple, TypeAlias, get_args, get_origin, get_type_hints

import numpy as np

_SCALARS: dict[type, tuple[type, ...]] = {
    int: (int, np.integer),
    float: (float, int, np.floating, np.integer),
    bool: (bool, np.bool_),
}


class Layout(NamedTuple):
    rank: int = 1
    strided: bool = False
    """It may be a view with gaps, such as one column of a table."""
    record: np.dtype[Any] | None = None
    """The structured dtype, for an `NDArray[np.void]`."""
    readonly: bool = False
    """The kernel only reads it, so it may be an array that cannot be written to."""


class Array(NamedTuple):
    dtype: np.dtype[Any]
    layout: Layout


class Group(NamedTuple):
    """A tuple, a NamedTuple, or a kernel's arguments."""

    cls: type
    names: tuple[str, ...]
    items: tuple["Kind", ...]


Kind: TypeAlias = type | Array | Group
"""A `type` is `int`, `float`, `bool`, or as a result, `NoneType`."""


class Signature(NamedTuple):
    name: str
    arguments: Group
    result: Kind

    def check(self, *arguments: object) -> None:
        """Raise a TypeError that names the first argument that does not fit."""
        if len(arguments) != len(self.arguments.items):
            count = len(self.arguments.items)
            raise TypeError(f"{self.name} takes {count} arguments, not {len(arguments)}.")
        for name, kind, value in zip(*self.arguments[1:], arguments, strict=True):
            for fault in _faults(name, kind, value):
                raise TypeError(f"{self.name}: {fault}.")


def signature_of(function: Callable[..., Any]) -> Signature:
    name = f"{function.__module__}.{function.__qualname__}"
    hints, code = inspect.get_annotations(function, eval_str=True), function.__code__
    names = code.co_varnames[: code.co_argcount]
    kinds = []
    for each in (*names, "return"):
        try:
            nothing = each == "return" and hints.get(each, ...) is None
            kinds.append(type(None) if nothing else _kind(hints.get(each)))
        except TypeError as error:
            raise TypeError(f"The annotation of `{each}` in {name}: {error}") from None
    if any(isinstance(leaf, Array) and leaf.layout.strided for leaf in leaves(kinds[-1])):
        raise TypeError(f"{name} returns a strided array. A result is a new array, with no gaps.")
    return Signature(name, Group(tuple, names, tuple(kinds[:-1])), kinds[-1])


def leaves(kind: Kind) -> Iterator[type | Array]:
    if isinstance(kind, Group):
        for item in kind.items:
            yield from leaves(item)
    else:
        yield kind


@functools.cache
def _kind(hint: Any) -> Kind:
    layout = Layout()
    if get_origin(hint) is Annotated:
        hint, *notes = get_args(hint)
        layout = next((note for note in reversed(notes) if isinstance(note, Layout)), layout)
    origin, arguments = get_origin(hint), get_args(hint)
    if hint in _SCALARS:
        return hint  # type: ignore[no-any-return]
    if origin is np.ndarray or getattr(origin, "__name__", "") == "NDArray":
        (scalar,) = get_args(arguments[-1]) or arguments
        if scalar is np.void and layout.record is not None:
            return Array(layout.record, layout)
        if scalar in np.sctypeDict.values() and np.dtype(scalar).kind in "biuf":
            return Array(np.dtype(scalar), layout)
        raise TypeError("name the array's dtype, or for np.void give Layout(record=...).")
    if origin is tuple and ... not in arguments:
        return Group(tuple, tuple(map(str, range(len(arguments)))), tuple(map(_kind, arguments)))
    if isinstance(hint, type) and hasattr(hint, "_fields"):
        return _named_tuple(hint)
    raise TypeError(f"{hint} is not an int, a float, a bool, an array or a tuple of those.")


@functools.cache
def _named_tuple(cls: type) -> Group:
    hints = get_type_hints(cls, include_extras=True)
    return Group(cls, tuple(hints), tuple(map(_kind, hints.values())))


def _faults(name: str, kind: Kind, value: Any) -> Iterator[str]:
    if isinstance(kind, Group):
        if not isinstance(value, tuple) or len(value) != len(kind.items):
            yield f"`{name}` must be a tuple of {len(kind.items)}, not {_describe(value)}"
        for field, item, part in zip(kind.names, kind.items, value, strict=True):
            yield from _faults(f"{name}.{field}", item, part)
    elif isinstance(kind, Array):
        dtype, layout = kind
        if not isinstance(value, np.ndarray) or (value.dtype, value.ndim) != (dtype, layout.rank):
            yield f"`{name}` must be a {layout.rank}-d array of {dtype}, not {_describe(value)}"
        if not (layout.strided or value.flags.c_contiguous):
            yield f"`{name}` has gaps. Copy it, or annotate it with Layout(strided=True)"
        if not (layout.readonly or value.flags.writeable):
            yield f"`{name}` is read-only. Copy it, or annotate it with Layout(readonly=True)"
    elif not isinstance(value, _SCALARS[kind]):
        yield f"`{name}` must be {kind.__name__}, not {_describe(value)}"
    elif kind is int and not -(2**63) <= int(value) < 2**63:  # type: ignore[call-overload]
        yield f"`{name}` is {value}, which does not fit in 64 bits"


def _describe(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"a {value.ndim}-d array of {value.dtype}"
    return f"a tuple of {len(value)}" if isinstance(value, tuple) else type(value).__name__
