"""Finds a kernel's built code."""

import functools
import importlib
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from ecs_keep.native.registry import fingerprint
from ecs_keep.native.signatures import Array, Group, Kind, Signature

MODULE = "ecs_keep.native._kernels"
WIDE = "_avx2"
"""Ends the name of a kernel's second build."""

_CODES = {int: b"i", float: b"f", bool: b"b", type(None): b"n"}
_WRITABLE, _STRIDED, _CONTIGUOUS = 0x1, 0x18, 0x38


def built_kernel(signature: Signature, wide: bool) -> Callable[..., Any] | None:
    """None if it was not built, or its source has changed since."""
    if not is_built(signature):
        return None
    index, name = _built()[signature.name][0], signature.name.rpartition(".")[2]
    module = importlib.import_module(MODULE)
    if wide and signature.name + WIDE in _built() and module.HAS_AVX2:
        index, _ = _built()[signature.name + WIDE]
    objects: list[object] = []
    plan = _plan(signature.arguments, objects, False) + _plan(signature.result, objects, True)
    return module.bind(index, name, plan, tuple(objects), signature.check, np.empty, np.ndarray)  # type: ignore[no-any-return]


def is_built(signature: Signature) -> bool:
    _, built_from = _built().get(signature.name, (0, None))
    module = signature.name.rpartition(".")[0]
    return built_from is not None and (is_sealed() or built_from == fingerprint(module))


@functools.cache
def is_sealed() -> bool:
    """A wheel's code has no fingerprints, as nobody edits its source. A bundle has no source."""
    return hasattr(sys, "frozen") or any(not built_from for _, built_from in _built().values())


@functools.cache
def _built() -> dict[str, tuple[int, str]]:
    try:
        kernels = importlib.import_module(MODULE).KERNELS
    except ModuleNotFoundError:
        return {}
    return {name: (index, source) for index, (name, source) in enumerate(kernels)}


def _plan(kind: Kind, objects: list[object], is_result: bool) -> bytes:
    """As module.c reads it."""
    if isinstance(kind, Array):
        objects.append(kind.dtype)
        rank, strided, _, readonly = kind.layout
        flags = (_STRIDED if strided else _CONTIGUOUS) | (0 if readonly else _WRITABLE)
        return bytes([ord("a"), rank, flags])
    if isinstance(kind, Group):
        if is_result:
            objects.append(None if kind.cls is tuple else kind.cls)
        items = [_plan(item, objects, is_result) for item in kind.items]
        return b"".join([bytes([ord("("), len(items)]), *items])
    return _CODES[kind]
